/* Hints, copies, a pause, and a function on every worker: a checkpoint is taken, and rolled back to. */
#include "must.h"

#include <stdatomic.h>

enum { COUNT = 1024 };

static _Thread_local bool is_set_up;
static atomic_int workers_set_up, steps_taken;

/* Where a program would start a library that keeps state for each thread. */
static int set_up(const rill_call *call)
{
	(void)call;
	is_set_up = true;
	workers_set_up++;
	return 0;
}

static int step_cpu(const rill_call *call)
{
	if (!is_set_up)
		return rill_fail(-EINVAL, "worker %d is not set up", call->worker);
	int *state = call->data[0].ptr;
	for (size_t i = 0; i < call->data[0].shape[0]; i++)
		state[i]++;
	steps_taken++;
	return 0;
}

static const rill_codelet step = { .name = "step", .cpu = step_cpu };

static void submit_steps(rill_data *state, int count)
{
	for (int i = 0; i < count; i++)
		must(rill_submit(&(rill_task){ .codelet = &step, .uses = { { state, RILL_RW } } }));
}

int main(void)
{
	static int values[COUNT];
	rill_data *state = NULL, *checkpoint = NULL;
	must(rill_init(NULL));
	must(rill_run_on_workers((rill_place){ RILL_ANYWHERE, 0 }, set_up, NULL));
	confirm(workers_set_up == rill_worker_count(), "every worker is set up once");
	must(rill_register(&state, rill_vector(values, COUNT, sizeof *values)));
	must(rill_register(&checkpoint, rill_vector(NULL, COUNT, sizeof *values)));

	must(rill_pause());
	submit_steps(state, 3);
	must(rill_copy(checkpoint, state, NULL));
	must(rill_wont_use(checkpoint));
	submit_steps(state, 4);
	must(rill_prefetch(checkpoint, RILL_HOST, RILL_R));
	must(rill_copy(state, checkpoint, NULL));
	must(rill_invalidate(checkpoint));
	submit_steps(state, 2);
	confirm(steps_taken == 0, "no step is taken during the pause");
	must(rill_resume());

	confirm(rill_copy(state, checkpoint, NULL) == -ENODATA, "the invalidated checkpoint cannot be read");
	must(rill_shutdown());
	confirm(steps_taken == 9 && values[0] == 5 && values[COUNT - 1] == 5,
		"4 of 9 steps were rolled back");
	return 0;
}
