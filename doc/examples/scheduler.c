/* A scheduler of one's own: the job with the most data runs first, on a device if one can run it. */
#include "must.h"
#include <rill_sched.h>

static rill_shared_queue queues[64]; /* one for each memory node */

static void push(void *state, rill_job *job, int worker)
{
	(void)state, (void)worker;
	job->priority = (int)(rill_job_bytes(job) >> 10 & 0x7FFFFFFF);
	rill_shared_queue_push(&queues[63 - __builtin_clzll(job->nodes)], job);
}

static rill_job *pop(void *state, int worker)
{
	(void)state;
	rill_worker_info info = { 0 };
	rill_get_worker(worker, &info);
	return rill_shared_queue_pop(&queues[info.node], UINT64_C(1) << info.node);
}

static const rill_scheduler largest_first = { .name = "largest first", .push = push, .pop = pop };

/* ---- A program that checks the order, on one worker ---- */

static int expect_smaller_cpu(const rill_call *call)
{
	static size_t previous = SIZE_MAX;
	size_t size = call->data[0].shape[0];
	printf("%zu KiB\n", size);
	if (size > previous)
		return rill_fail(-EDOM, "%zu KiB came after %zu", size, previous);
	previous = size;
	return 0;
}

int main(void)
{
	static const rill_codelet expect_smaller = { .name = "expect smaller", .cpu = expect_smaller_cpu };
	must(rill_init(&(rill_config){ .ncpu = 1, .ncuda = RILL_NONE, .scheduler = &largest_first }));
	must(rill_pause()); /* until all of the tasks are ready */
	for (size_t i = 0; i < 7; i++) {
		rill_data *block = NULL;
		must(rill_register(&block, rill_vector(NULL, 1 + i * 3 % 7, 1024)));
		must(rill_submit(&(rill_task){ &expect_smaller, .uses = { { block, RILL_SCRATCH } } }));
	}
	must(rill_shutdown());
	return 0;
}
