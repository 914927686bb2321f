/* The bound on unfinished tasks. */
#include "support/tasks.h"
#include "support/threads.h"

enum { BOUND = 64, FLOOD = 20 * BOUND };

struct flood {
	rill_data *data;
	atomic_int submitted, finished, most_pending;
};

static void start_bounded(int workers)
{
	start_rill(.ncpu = workers, .ncuda = RILL_NONE, .bind = RILL_OFF, .max_pending = BOUND);
}

static void submit_flood(void *arg)
{
	struct flood *flood = arg;
	for (int i = 0; i < FLOOD; i++) {
		submit(.codelet = &count_run, .uses = { { flood->data, RILL_RW } },
		       POINTER_ARG(&flood->finished));
		int pending = ++flood->submitted;
		pending -= flood->finished;
		if (pending > flood->most_pending)
			flood->most_pending = pending;
	}
}

TEST(the_submitter_waits_at_the_bound)
{
	struct gate gate = { 0 };
	struct test_thread submitter;
	start_bounded(2);
	struct flood flood = { .data = register_int(NULL, "x") };
	hold_worker(&gate, flood.data, RILL_W);
	start_thread(&submitter, submit_flood, &flood);
	wait_until(flood.submitted >= BOUND - 1);
	wait_until_blocked(&submitter);
	ck_assert_int_eq(flood.submitted, BOUND - 1);
	gate.open = true;
	join_thread(&submitter);
	stop_rill();
	ck_assert_int_eq(flood.finished, FLOOD);
	ck_assert_int_le(flood.most_pending, BOUND);
}

TEST(many_submitters_share_one_bound)
{
	struct gate gate = { 0 };
	struct test_thread submitters[4];
	start_bounded(2);
	struct flood flood = { .data = register_int(NULL, "x") };
	hold_worker(&gate, flood.data, RILL_W);
	for (int i = 0; i < LENGTH(submitters); i++) {
		start_thread(&submitters[i], submit_flood, &flood);
		wait_until_blocked(&submitters[i]);
	}
	ck_assert_int_le(flood.submitted, BOUND + LENGTH(submitters));
	gate.open = true;
	for (int i = 0; i < LENGTH(submitters); i++)
		join_thread(&submitters[i]);
	stop_rill();
	ck_assert_int_eq(flood.finished, (long)FLOOD * LENGTH(submitters));
}

TEST_EACH(a_codelet_or_callback_never_waits_at_the_bound, WORKER_CONTEXT_COUNT)
{
	int home = 0;
	start_bounded(1);
	struct flood flood = { .data = register_int(&home, "x") };
	run_on_worker(_i, submit_flood, &flood);
	stop_rill();
	ck_assert_int_eq(flood.most_pending, FLOOD);
	ck_assert_int_eq(flood.finished, FLOOD);
}

TEST(the_bound_yields_behind_held_data)
{
	start_bounded(2);
	struct flood flood = { .data = register_int(NULL, "x") };
	assert_ok(rill_acquire(flood.data, RILL_W, NULL));
	submit_flood(&flood);
	ck_assert_int_eq(flood.most_pending, FLOOD);
	assert_ok(rill_release(flood.data));
	assert_ok(rill_wait_all());

	/* It holds again afterwards. */
	flood.most_pending = 0;
	submit_flood(&flood);
	stop_rill();
	ck_assert_int_le(flood.most_pending, BOUND);
}

TEST(a_bound_of_one_runs_the_tasks_one_by_one)
{
	int home = 0;
	start_rill(.ncpu = 2, .ncuda = RILL_NONE, .bind = RILL_OFF, .max_pending = 1);
	struct flood flood = { .data = register_int(&home, "x") };
	submit_flood(&flood);
	stop_rill();
	ck_assert_int_eq(flood.finished, FLOOD);
	ck_assert_int_le(flood.most_pending, 1);
}
