/* A tiled Cholesky factorisation on whatever hardware is there.
 *
 * usage: cholesky [N [TILE]]
 *
 * factorise.c submits the tasks, codelets.c holds what they run, and matrix.c makes and checks the matrix. */
#include "codelets.h"
#include "factorise.h"
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool parse_size(const char *text, int *size)
{
	char *end = NULL;
	long value = strtol(text, &end, 10);
	*size = (int)value;
	return *end == '\0' && value >= 1 && value <= MATRIX_MAX_ORDER;
}

/* From host memory to host memory. The first round pays for loading the kernels, so the second is timed. */
static int time_factorisation(struct matrix *matrix, rill_place place, double *seconds)
{
	int status = codelets_prepare();
	for (int round = 0; round < 2 && !status; round++) {
		matrix_fill(matrix);
		double start = now();
		status = factorise(matrix, place, WITH_PRIORITIES | WITH_HINTS);
		*seconds = now() - start;
	}
	return status;
}

static int run(struct matrix *matrix, int order, int tile)
{
	/* Where there is a GPU, keep the tasks there: it would stand idle while a core finished one tile. */
	bool on_gpu = gemm_codelet.cuda && rill_node_count() > 1;
	if (!on_gpu && !gemm_codelet.cpu)
		return rill_fail(-ENODEV,
				 "there is no GPU to use, and no OpenBLAS and LAPACKE in this build");
	rill_place place = { RILL_ON_KIND, on_gpu ? RILL_CUDA : RILL_CPU };
	if (order == 0)
		order = on_gpu ? 8192 : 4096;
	if (tile == 0)
		tile = on_gpu ? 1024 : 256;

	double seconds = 0, residual = 0;
	int status = matrix_create(matrix, order, tile);
	if (!status)
		status = time_factorisation(matrix, place, &seconds);
	if (!status)
		status = matrix_residual(matrix, &residual);
	if (status)
		return status;
	if (residual > MATRIX_MAX_RESIDUAL)
		return rill_fail(-EDOM, "the factor is wrong: its residual is %.1e", residual);

	printf("Cholesky of order %d in tiles of %d on %s: %.3g s, %.1f GFLOP/s, residual %.1e\n", order,
	       matrix->tile, on_gpu ? "GPUs" : "CPUs", seconds, 1e-9 * order * order * order / 3 / seconds,
	       residual);
	return 0;
}

static int report(int status)
{
	if (status)
		fprintf(stderr, "cholesky: %s\n", rill_last_error());
	return status;
}

int main(int argc, char **argv)
{
	int order = 0, tile = 0;
	if (argc > 3 || (argc > 1 && !parse_size(argv[1], &order)) ||
	    (argc > 2 && !parse_size(argv[2], &tile))) {
		fprintf(stderr, "usage: cholesky [N [TILE]], with whole numbers from 1 to %d\n",
			MATRIX_MAX_ORDER);
		return 2;
	}
	if (report(rill_init(NULL)))
		return 1;

	struct matrix matrix = { 0 };
	int status = report(run(&matrix, order, tile));
	int shutdown_status =
		report(rill_shutdown()); /* first: after an error, tasks may still use the matrix */
	matrix_destroy(&matrix);
	return status || shutdown_status ? 1 : 0;
}
