/* rill_queue and rill_shared_queue, which need no running rill. */
#include "support/test.h"
#include "support/threads.h"

#include <limits.h>
#include <rill_sched.h>
#include <stdlib.h>

TEST(a_queue_of_zeros_is_empty)
{
	rill_queue queue = { 0 };
	ck_assert_ptr_null(rill_queue_peek(&queue));
	ck_assert_ptr_null(rill_queue_pop(&queue));
}

TEST(jobs_leave_by_priority_then_by_age)
{
	static const int priorities[] = { 0, -1, INT_MAX, 0, 5, INT_MIN, 5, -1, 0 };
	static const int expected[] = { 2, 4, 6, 0, 3, 8, 1, 7, 5 };
	rill_job jobs[LENGTH(priorities)];
	rill_queue queue = { 0 };
	for (int i = 0; i < LENGTH(jobs); i++) {
		/* The links hold whatever their last user left. */
		jobs[i] = (rill_job){ .next = jobs, .child = jobs, .order = i, .priority = priorities[i] };
		rill_queue_push(&queue, &jobs[i]);
	}
	for (int i = 0; i < LENGTH(jobs); i++) {
		ck_assert_ptr_eq(rill_queue_peek(&queue), &jobs[expected[i]]);
		ck_assert_ptr_eq(rill_queue_pop(&queue), &jobs[expected[i]]);
	}
	ck_assert_ptr_null(rill_queue_pop(&queue));
}

enum { SLOTS = 64 };

/* The answer by plain search. A slot whose order is 0 is free. */
static rill_job *best_of(rill_job *slots)
{
	rill_job *best = NULL;
	for (rill_job *job = slots; job < slots + SLOTS; job++)
		if (job->order && (!best || job->priority > best->priority ||
				   (job->priority == best->priority && job->order < best->order)))
			best = job;
	return best;
}

TEST(mixed_pushes_and_pops_agree_with_a_plain_search)
{
	rill_job slots[SLOTS] = { 0 };
	rill_queue queue = { 0 };
	unsigned seed = 1;
	for (int step = 1; step < 20000; step++) {
		rill_job *job = &slots[rand_r(&seed) % SLOTS];
		if (!job->order) {
			job->order = step;
			job->priority = rand_r(&seed) % 5 - 2;
			rill_queue_push(&queue, job);
			continue;
		}
		job = best_of(slots);
		if (rill_queue_pop(&queue) != job)
			ck_abort_msg("step %d popped the wrong job", step);
		job->order = 0;
	}
}

/* Rising, falling and equal priorities make the deepest and the widest heaps. */
TEST_EACH(a_long_queue_drains_in_order, 3)
{
	enum { COUNT = 300000 };
	static rill_job jobs[COUNT];
	int slope = _i - 1;
	rill_queue queue = { 0 };
	for (int i = 0; i < COUNT; i++) {
		jobs[i] = (rill_job){ .order = i, .priority = 1 + slope * i };
		rill_queue_push(&queue, &jobs[i]);
	}
	for (int i = 0; i < COUNT; i++)
		if (rill_queue_pop(&queue) != &jobs[slope > 0 ? COUNT - 1 - i : i])
			ck_abort_msg("pop %d gave the wrong job", i);
}

TEST(a_shared_queue_gives_its_first_job_to_a_node_that_can_run_it)
{
	rill_job jobs[] = { { .nodes = 1, .priority = -2 }, { .nodes = 3 }, { .nodes = 2, .priority = 4 } };
	rill_shared_queue queue = { 0 };
	ck_assert_ptr_null(rill_shared_queue_pop(&queue, UINT64_MAX));
	for (int i = 0; i < LENGTH(jobs); i++) {
		rill_shared_queue_push(&queue, &jobs[i]);
		ck_assert_int_eq(rill_shared_queue_top_priority(&queue), jobs[i].priority);
	}
	ck_assert_ptr_null(rill_shared_queue_pop(&queue, 1));
	for (int i = LENGTH(jobs); i > 0; i--) {
		ck_assert_uint_eq(rill_shared_queue_length(&queue), i);
		ck_assert_int_eq(rill_shared_queue_top_priority(&queue), jobs[i - 1].priority);
		ck_assert_ptr_eq(rill_shared_queue_pop(&queue, 3), &jobs[i - 1]);
	}
	ck_assert_uint_eq(rill_shared_queue_length(&queue), 0);
}

enum { JUGGLERS = 4, THROWS = 5000 };

/* A job's order counts its trips, which is safe only if one thread has it at a time. */
static void juggle(void *queue)
{
	for (int i = 0; i < THROWS; i++) {
		rill_job *job = rill_shared_queue_pop(queue, 1);
		if (!job)
			ck_abort_msg("a queue with a job for every thread was empty");
		job->order++;
		job->priority = i % 3 - 1;
		rill_shared_queue_push(queue, job);
	}
}

TEST(a_shared_queue_gives_each_job_to_one_thread_at_a_time)
{
	rill_job jobs[JUGGLERS];
	rill_shared_queue queue = { 0 };
	uint64_t trips = 0;
	for (int i = 0; i < JUGGLERS; i++) {
		jobs[i] = (rill_job){ .nodes = 1 };
		rill_shared_queue_push(&queue, &jobs[i]);
	}
	run_in_threads(JUGGLERS, juggle, &queue);
	for (int i = 0; i < JUGGLERS; i++)
		trips += jobs[i].order;
	ck_assert_uint_eq(trips, (uint64_t)JUGGLERS * THROWS);
	ck_assert_uint_eq(rill_shared_queue_length(&queue), JUGGLERS);
}
