/* Callbacks and events. */
#include "support/tasks.h"
#include "support/threads.h"

struct witness {
	atomic_int runs, runs_seen, worker;
};

static void witness_run(int status, void *arg)
{
	struct witness *witness = arg;
	assert_ok(status);
	witness->runs_seen = witness->runs;
	witness->worker = rill_current_worker();
}

TEST(a_worker_runs_the_callback_after_the_codelet)
{
	struct witness witness = { .worker = -1 };
	start_cpus(2);
	submit(.codelet = &count_run, POINTER_ARG(&witness.runs), .callback = witness_run,
	       .callback_arg = &witness);
	assert_ok(rill_wait_all());
	ck_assert_int_eq(witness.runs_seen, 1);
	ck_assert_int_ge(witness.worker, 0);
	stop_rill();
}

TEST_EACH(every_callback_runs_once, POLICY_COUNT)
{
	struct outcome outcome = { 0 };
	int home = 0;
	start_policy(_i, 3);
	rill_data *x = register_int(&home, "x");
	for (int i = 0; i < 3000; i++)
		submit(.codelet = &do_nothing, .uses = { { x, i % 5 ? RILL_R : RILL_RW } },
		       .callback = note_outcome, .callback_arg = &outcome);
	assert_ok(rill_wait_all());
	ck_assert_int_eq(outcome.calls, 3000);
	stop_rill();
}

static void wait_in_callback(int status, void *gate)
{
	assert_ok(status);
	pass_gate(gate);
}

TEST_EACH(successors_do_not_wait_for_the_callback, POLICY_COUNT)
{
	struct gate codelet = { 0 }, callback = { 0 };
	start_policy(_i, 2);
	rill_data *x = register_int(NULL, "x");
	submit(.codelet = &wait_at_gate, .uses = { { x, RILL_W } }, POINTER_ARG(&codelet),
	       .callback = wait_in_callback, .callback_arg = &callback);
	submit_set(x, 5);
	codelet.open = true;
	ck_assert_int_eq(read_int(x), 5);
	callback.open = true;
	stop_rill();
}

static void wait_for_event(void *event)
{
	assert_ok(rill_event_wait(event));
}

static void wait_for_all(void *unused)
{
	(void)unused;
	assert_ok(rill_wait_all());
}

TEST(the_event_and_the_wait_for_all_come_after_the_callback)
{
	struct gate gate = { 0 };
	struct test_thread waiters[6];
	start_cpus(2);
	rill_event *done = new_event();
	submit(.codelet = &do_nothing, .callback = wait_in_callback, .callback_arg = &gate, .done = done);
	wait_until(gate.reached);
	for (int i = 0; i < LENGTH(waiters); i++) {
		start_thread(&waiters[i], i % 2 ? wait_for_event : wait_for_all, done);
		wait_until_blocked(&waiters[i]);
		ck_assert_msg(!waiters[i].finished, "waiter %d did not wait", i);
	}
	gate.open = true;
	for (int i = 0; i < LENGTH(waiters); i++)
		join_thread(&waiters[i]);
	rill_event_destroy(done);
	stop_rill();
}

TEST(an_event_waits_for_its_own_task_alone)
{
	struct gate gate = { 0 };
	atomic_int runs = 0;
	start_cpus(2);
	hold_worker(&gate, NULL, 0);
	rill_event *done = new_event();
	submit(.codelet = &count_run, POINTER_ARG(&runs), .done = done);
	assert_ok(finish_event(done));
	ck_assert_int_eq(runs, 1);
	gate.open = true;
	stop_rill();
}

TEST(an_event_gives_its_status_at_every_wait)
{
	start_cpus(1);
	rill_event *done = new_event();
	submit(.codelet = &always_fail, .done = done);
	for (int i = 0; i < 2; i++) {
		rill_fail(0, "another message");
		assert_fails(rill_event_wait(done), TEST_FAILURE, "doomed", "out of luck");
	}
	rill_event_destroy(done);
	stop_rill();
}

TEST(an_event_serves_one_task)
{
	atomic_int runs = 0;
	start_cpus(1);
	rill_event *done = new_event();
	submit(.codelet = &do_nothing, .done = done);
	assert_fails(try_submit(.codelet = &count_run, POINTER_ARG(&runs), .done = done), -EBUSY, "event");
	assert_ok(rill_event_wait(done));
	assert_fails(try_submit(.codelet = &count_run, POINTER_ARG(&runs), .done = done), -EBUSY, "event");
	rill_event_destroy(done);
	stop_rill();
	ck_assert_int_eq(runs, 0);
}

TEST(an_event_may_be_destroyed_at_any_time)
{
	struct gate gate = { 0 };
	atomic_int runs = 0;
	start_cpus(1);
	rill_event_destroy(NULL);
	rill_event_destroy(new_event());
	hold_worker(&gate, NULL, 0);
	rill_event *early = new_event(), *late = new_event();
	submit(.codelet = &count_run, POINTER_ARG(&runs), .done = early);
	submit(.codelet = &count_run, POINTER_ARG(&runs), .done = late);
	rill_event_destroy(early);
	gate.open = true;
	stop_rill();
	rill_event_destroy(late);
	ck_assert_int_eq(runs, 2);
}

TEST(a_null_event_is_refused)
{
	start_cpus(1);
	assert_fails(rill_event_create(NULL), -EINVAL, "NULL");
	assert_fails(rill_event_wait(NULL), -EINVAL, "NULL");
	stop_rill();
}
