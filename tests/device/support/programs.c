#include "programs.h"

#include <pthread.h>
#include <stdlib.h>

void submit_relay(rill_data *data)
{
	/* Held, so that the second task is there before the first can finish. */
	assert_ok(rill_acquire(data, RILL_RW, NULL));
	submit_update(ON_GPU(0), data, NULL, ADD_SLOWLY(5));
	submit_update(ON_GPU(1), data, NULL, ADD(-3));
	assert_ok(rill_release(data));
}

void run_relay(bool pinned)
{
	int *values = alloc_ints(RELAY_INTS, pinned);
	rill_data *data = register_ints(values, RELAY_INTS);

	submit_relay(data);
	assert_ok(rill_unregister(data));
	assert_ints(values, RELAY_INTS, 2, 0);
	free_ints(values, pinned);
}

void run_all_to_all(void)
{
	enum { INTS = 256, ROUNDS = 3, MAX_WORKERS = 64 };
	rill_node_info first = node_info(1);
	int gpus = rill_node_count() - 1;
	int workers = gpus * first.worker_count;
	int *values = alloc_ints((size_t)workers * INTS, true);
	rill_data *data[MAX_WORKERS];

	ck_assert_int_le(workers, MAX_WORKERS);
	for (int i = 0; i < workers; i++)
		data[i] = register_ints(values + (size_t)i * INTS, INTS);
	for (int hop = 0; hop < ROUNDS * (gpus + 1); hop++) {
		int gpu_hop = hop % (gpus + 1);

		for (int i = 0; i < workers; i++) {
			int worker = first.first_worker + (i + gpu_hop * first.worker_count) % workers;

			submit_update(gpu_hop == gpus ? ON_CPU : ON_WORKER(worker), data[i], NULL,
				      ((struct step){ .keep = 1, .add = i, .ramp = 1, .microseconds = 50 }));
		}
	}
	for (int i = 0; i < workers; i++) {
		assert_ok(rill_unregister(data[i]));
		assert_ints(values + (size_t)i * INTS, INTS, i * ROUNDS * (gpus + 1), ROUNDS * (gpus + 1));
	}
	free_ints(values, true);
}

enum { JOB_INTS = 4 };

/* `arg` is this thread's jobs. It waits for some itself, and leaves the rest to rill_wait_all(). */
static void *push_jobs(void *arg)
{
	int(*jobs)[JOB_INTS] = arg;

	for (int job = 0; job < JOBS_PER_THREAD; job++) {
		rill_data *data = register_ints(jobs[job], JOB_INTS);

		submit_update(ON_GPU(0), data, NULL, ADD(1));
		assert_ok(job % 16 == 0 ? rill_unregister(data) : rill_unregister_async(data));
	}
	return NULL;
}

void run_many_threads(void)
{
	const size_t ints_per_thread = (size_t)JOBS_PER_THREAD * JOB_INTS;
	const size_t count = HOST_THREADS * ints_per_thread;
	int *values = alloc_ints(count, true);
	pthread_t threads[HOST_THREADS];

	for (size_t i = 0; i < count; i++)
		values[i] = (int)i;
	for (size_t i = 0; i < HOST_THREADS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, push_jobs, values + i * ints_per_thread),
				 0);
	for (size_t i = 0; i < HOST_THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_ok(rill_wait_all());
	assert_ints(values, count, 1, 1);
	free_ints(values, true);
}
