/* The Cholesky example, timed from registration to unregistration: from host memory to host memory. */
#include "codelets.h"
#include "commands.h"
#include "factorise.h"
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 3 };

enum where { ON_CUDA, ON_CPU, ON_BOTH };

static const char *const where_names[] = { [ON_CUDA] = "cuda", [ON_CPU] = "cpu", [ON_BOTH] = "both", NULL };

static const rill_place places[] = {
	[ON_CUDA] = { RILL_ON_KIND, RILL_CUDA },
	[ON_CPU] = { RILL_ON_KIND, RILL_CPU },
	[ON_BOTH] = { RILL_ANYWHERE, 0 },
};

struct cholesky_options cholesky_options;

struct problem {
	struct matrix matrix;
	rill_place place;
};

static void refill(void *arg)
{
	struct problem *problem = arg;
	matrix_fill(&problem->matrix);
}

static void solve(void *arg)
{
	struct problem *problem = arg;
	require(factorise(&problem->matrix, problem->place, !cholesky_options.no_priorities));
}

static void start(enum where where)
{
	if (where != ON_CPU && !gemm_codelet.cuda)
		give_up(EXIT_UNAVAILABLE, "cholesky: this build has no cuBLAS and cuSOLVER");
	if (where != ON_CUDA && !gemm_codelet.cpu)
		give_up(EXIT_UNAVAILABLE, "cholesky: this build has no OpenBLAS and LAPACKE");
	if (where == ON_CPU)
		require(rill_init(NULL));
	else
		start_with_gpu();
}

static void measure(struct problem *problem, const char *name)
{
	require(codelets_prepare());
	double seconds = median_seconds(&(struct trial){ name, ROUNDS, refill, solve, problem });
	double residual = 0, order = problem->matrix.order;
	require(matrix_residual(&problem->matrix, &residual));
	if (residual > MATRIX_MAX_RESIDUAL)
		give_up(EXIT_FAILURE, "%s: the factor is wrong: its residual is %.1e", name, residual);
	if (show_details)
		report_part(name, "residual", residual, "relative");
	report(name, 1e-12 * order * order * order / 3 / seconds, "TFLOP/s");
}

void bench_cholesky(struct operands *operands)
{
	enum where where = ON_CUDA;
	if (cholesky_options.on)
		where = (enum where)find_choice("--on", cholesky_options.on, where_names);
	int order = take_count(operands, "N", 1, MATRIX_MAX_ORDER, where == ON_CPU ? 4096 : 32768);
	int tile = take_count(operands, "TILE", 1, MATRIX_MAX_ORDER, where == ON_CPU ? 256 : 2048);
	refuse_the_rest(operands);

	start(where);
	struct problem problem = { .place = places[where] };
	require(matrix_create(&problem.matrix, order, tile));
	char name[NAME_SIZE];
	snprintf(name, sizeof name, "cholesky.%s.%d.%d%s", where_names[where], order, problem.matrix.tile,
		 cholesky_options.no_priorities ? ".no_priorities" : "");
	measure(&problem, name);
	matrix_destroy(&problem.matrix);
	require(rill_shutdown());
}
