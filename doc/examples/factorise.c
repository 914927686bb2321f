/* The tiled Cholesky factorisation: the sequential loops, with a task in place of each call. */
#include "factorise.h"
#include "codelets.h"
#include <stdlib.h>

struct job {
	int tiles;
	rill_data **handles;
	rill_place place;
	unsigned help;
	int status; /* the first error; after one, the helpers below do nothing */
};

static rill_data *add(struct job *job, rill_layout layout)
{
	rill_data *data = NULL;
	if (!job->status)
		job->status = rill_register(&data, layout);
	return data;
}

/* The data goes home as soon as its tasks are done, while later ones run. */
static void finish(struct job *job, rill_data *data)
{
	if (!job->status)
		job->status = rill_unregister_async(data);
}

/* Says that a tile's last task is submitted, so that its memory on a GPU can serve another. */
static void hint_done(struct job *job, rill_data *tile)
{
	if (!(job->help & WITH_HINTS))
		return;
	if (!job->status)
		job->status = rill_wont_use(tile);
	finish(job, tile);
}

/* Submits a task that updates tile (i, j). Those near the top left are needed soonest. */
static void submit(struct job *job, int i, int j, rill_task task)
{
	task.place = job->place;
	task.priority = job->help & WITH_PRIORITIES ? 2 * job->tiles - i - j : 0;
	if (!job->status)
		job->status = rill_submit(&task);
}

#define A(i, j) job->handles[(i)*job->tiles + (j)]
#define TASK(step, ...) ((rill_task){ .codelet = &step##_codelet, .uses = { __VA_ARGS__ } })

/* Turns column k into that of the factor. */
static void solve_column(struct job *job, int k, int *info)
{
	/* A GPU codelet returns before its kernels have a verdict, so the verdict is data too. */
	rill_data *verdict = add(job, rill_scalar(info, sizeof *info));
	submit(job, k, k, TASK(potrf, { A(k, k), RILL_RW }, { verdict, RILL_W }));
	finish(job, verdict);
	for (int i = k + 1; i < job->tiles; i++)
		submit(job, i, k, TASK(trsm, { A(k, k), RILL_R }, { A(i, k), RILL_RW }));
	hint_done(job, A(k, k));
}

/* Takes column k's share out of every column to its right. */
static void update_rest(struct job *job, int k)
{
	for (int j = k + 1; j < job->tiles; j++) {
		submit(job, j, j, TASK(syrk, { A(j, k), RILL_R }, { A(j, j), RILL_RW }));
		for (int i = j + 1; i < job->tiles; i++)
			submit(job, i, j,
			       TASK(gemm, { A(i, k), RILL_R }, { A(j, k), RILL_R }, { A(i, j), RILL_RW }));
		hint_done(job, A(j, k));
	}
}

static int run(struct job *job, struct matrix *matrix)
{
	for (int i = 0; i < job->tiles; i++)
		for (int j = 0; j <= i; j++)
			A(i, j) = add(job, matrix_tile(matrix, i, j));
	for (int k = 0; k < job->tiles; k++) {
		solve_column(job, k, &matrix->info[k]);
		update_rest(job, k);
	}
	if (!job->status)
		job->status = rill_wait_all();
	for (int i = 0; i < job->tiles && !(job->help & WITH_HINTS); i++)
		for (int j = 0; j <= i; j++)
			finish(job, A(i, j));
	return job->status ? job->status : rill_wait_all();
}

int factorise(struct matrix *matrix, rill_place place, unsigned help)
{
	struct job job = { .tiles = matrix->tiles, .place = place, .help = help };
	job.handles = calloc((size_t)job.tiles * (size_t)job.tiles, sizeof(rill_data *));
	if (!job.handles)
		return rill_fail(-ENOMEM, "out of memory for the tiles' handles");
	int status = run(&job, matrix);
	free(job.handles);

	for (int k = 0; k < matrix->tiles && !status; k++)
		if (matrix->info[k] != 0)
			status = rill_fail(-EDOM, "the leading minor of order %d is not positive definite",
					   k * matrix->tile + matrix->info[k]);
	return status;
}
