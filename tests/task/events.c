/* Tasks that come after events, and events that the program triggers. */
#include "support/tasks.h"
#include "support/threads.h"

#define AFTER(...)                                                                                           \
	.after = (rill_event *[]){ __VA_ARGS__ },                                                            \
	.after_count = sizeof((rill_event *[]){ __VA_ARGS__ }) / sizeof(rill_event *)

TEST_EACH(a_task_waits_for_all_of_its_events, POLICY_COUNT)
{
	atomic_int runs = 0;
	struct gate gate = { 0 };
	start_policy(_i, 3);
	rill_event *signal = new_event(), *first = new_event(), *done = new_event();
	submit(.codelet = &wait_at_gate, POINTER_ARG(&gate), .done = first);
	submit(.codelet = &count_run, POINTER_ARG(&runs), AFTER(first, signal, first), .done = done);
	assert_ok(rill_event_trigger(signal, 0, NULL));
	let_ready_tasks_run();
	ck_assert_int_eq(runs, 0);
	ck_assert(rill_event_has_fired(signal) && !rill_event_has_fired(first) &&
		  !rill_event_has_fired(done));
	gate.open = true;
	assert_ok(finish_event(done));
	ck_assert_int_eq(runs, 1);
	assert_ok(finish_event(signal));
	assert_ok(finish_event(first));
	stop_rill();
}

TEST(the_task_of_an_event_may_be_submitted_later)
{
	atomic_int runs = 0;
	start_cpus(2);
	rill_event *earlier = new_event();
	submit(.codelet = &count_run, POINTER_ARG(&runs), AFTER(earlier));
	let_ready_tasks_run();
	ck_assert_int_eq(runs, 0);
	submit(.codelet = &do_nothing, .done = earlier);
	rill_event_destroy(earlier);
	stop_rill();
	ck_assert_int_eq(runs, 1);
}

static void wait_in_callback(int status, void *gate)
{
	assert_ok(status);
	pass_gate(gate);
}

TEST(a_follower_does_not_wait_for_the_callback)
{
	struct gate gate = { 0 };
	start_cpus(2);
	rill_event *first = new_event(), *second = new_event();
	submit(.codelet = &do_nothing, AFTER(first), .done = second);
	submit(.codelet = &do_nothing, .callback = wait_in_callback, .callback_arg = &gate, .done = first);
	assert_ok(finish_event(second));
	ck_assert(!rill_event_has_fired(first));
	gate.open = true;
	assert_ok(finish_event(first));
	stop_rill();
}

/* The follower comes before the failure, or after it. */
TEST_EACH(a_failure_skips_what_follows_it_and_marks_the_outputs, 4)
{
	bool triggered = _i & 1, follower_first = _i & 2;
	atomic_int runs = 0;
	start_cpus(2);
	rill_data *x = register_int(NULL, "x");
	rill_event *cause = new_event(), *done = new_event();
	rill_task follower = {
		&count_run, { { x, RILL_W } }, POINTER_ARG(&runs), .done = done, AFTER(cause)
	};
	if (follower_first)
		assert_ok(rill_submit(&follower));
	if (triggered)
		assert_ok(rill_event_trigger(cause, TEST_FAILURE, NULL));
	else
		submit(.codelet = &always_fail, .done = cause);
	ck_assert_int_eq(rill_event_wait(cause), TEST_FAILURE);
	if (!follower_first)
		assert_ok(rill_submit(&follower));
	rill_event_destroy(cause);
	ck_assert_int_eq(finish_event(done), TEST_FAILURE);
	ck_assert_int_eq(rill_unregister(x), TEST_FAILURE);
	ck_assert_int_eq(rill_wait_all(), TEST_FAILURE);
	ck_assert_int_eq(runs, 0);
	stop_rill();
}

TEST(one_event_starts_many_tasks_and_one_task_follows_many_events)
{
	enum { MANY = 1000 };
	atomic_int runs = 0;
	static rill_event *events[MANY];
	start_cpus(3);
	rill_event *signal = new_event(), *last = new_event();
	for (int i = 0; i < MANY; i++) {
		events[i] = new_event();
		submit(.codelet = &count_run, POINTER_ARG(&runs), AFTER(signal), .done = events[i]);
	}
	submit(.codelet = &do_nothing, .after = events, .after_count = MANY, .done = last);
	for (int i = 0; i < MANY; i++)
		rill_event_destroy(events[i]);
	assert_ok(rill_event_trigger(signal, 0, NULL));
	rill_event_destroy(signal);
	assert_ok(finish_event(last));
	ck_assert_int_eq(runs, MANY);
	stop_rill();
}

static void trigger(void *event)
{
	assert_ok(rill_event_trigger(event, 0, NULL));
}

TEST_EACH(a_worker_may_trigger_an_event, WORKER_CONTEXT_COUNT)
{
	start_cpus(2);
	rill_event *signal = new_event(), *done = new_event();
	submit(.codelet = &do_nothing, AFTER(signal), .done = done);
	run_on_worker(_i, trigger, signal);
	assert_ok(finish_event(done));
	assert_ok(finish_event(signal));
	stop_rill();
}

TEST(a_trigger_passes_on_its_reason_and_never_an_earlier_message)
{
	start_cpus(1);
	rill_event *explained = new_event(), *bare = new_event(), *done = new_event();
	submit(.codelet = &do_nothing, AFTER(explained), .done = done);
	assert_ok(rill_event_trigger(explained, -EIO, "the socket closed"));
	rill_fail(7, "an unrelated failure");
	assert_ok(rill_event_trigger(bare, 7, NULL));
	assert_fails(finish_event(explained), -EIO, "the socket closed");
	assert_fails(finish_event(done), -EIO, "the socket closed");
	assert_fails(finish_event(bare), 7, "triggered with the status 7");
	assert_fails(rill_wait_all(), -EIO, "the socket closed");
	stop_rill();
}

TEST(cleaning_up_events_leaves_the_message_alone)
{
	start_cpus(1);
	rill_event *triggered = new_event(), *abandoned = new_event();
	submit(.codelet = &do_nothing, AFTER(abandoned));
	rill_fail(-EIO, "the first cause");
	assert_ok(rill_event_trigger(triggered, -ECANCELED, NULL));
	rill_event_destroy(triggered);
	rill_event_destroy(abandoned);
	ck_assert_str_eq(rill_last_error(), "the first cause");
	assert_fails(rill_wait_all(), -EINVAL, "destroyed before it fired");
	stop_rill();
}

TEST(an_event_fires_once)
{
	start_cpus(1);
	rill_event *signal = new_event(), *done = new_event();
	assert_ok(rill_event_trigger(signal, 0, NULL));
	assert_fails(rill_event_trigger(signal, 1, NULL), -EBUSY, "rill_event_trigger()");
	assert_fails(try_submit(.codelet = &do_nothing, .done = signal), -EBUSY, "event");
	submit(.codelet = &do_nothing, .done = done);
	assert_fails(rill_event_trigger(done, 1, NULL), -EBUSY, "task");
	assert_fails(rill_event_trigger(NULL, 0, NULL), -EINVAL, "NULL");
	assert_ok(finish_event(signal));
	assert_ok(finish_event(done));
	stop_rill();
}

TEST(a_bad_list_of_events_is_refused)
{
	start_cpus(1);
	rill_event *event = new_event();
	assert_fails(try_submit(.codelet = &do_nothing, .after_count = 1), -EINVAL, "after", "NULL");
	assert_fails(try_submit(.codelet = &do_nothing, AFTER(event, NULL)), -EINVAL, "after", "NULL");
	assert_fails(try_submit(.codelet = &do_nothing, AFTER(event), .done = event), -EINVAL, "own");
	submit(.codelet = &do_nothing, .done = event);
	assert_ok(finish_event(event));
	stop_rill();
}

TEST(a_wait_through_an_event_behind_ones_own_hold_is_refused)
{
	int home = 0;
	start_cpus(2);
	rill_data *held = register_int(&home, "held"), *other = register_int(NULL, "other");
	rill_event *blocked = new_event(), *follower = new_event();
	assert_ok(rill_acquire(held, RILL_RW, NULL));
	submit(.codelet = &do_nothing, .uses = { { held, RILL_R } }, .done = blocked);
	submit(.codelet = &do_nothing, .uses = { { other, RILL_W } }, AFTER(blocked), .done = follower);
	assert_fails(rill_event_wait(follower), -EDEADLK, "held", "not released");
	assert_fails(rill_wait_data(other), -EDEADLK, "held");
	assert_ok(rill_release(held));
	assert_ok(finish_event(follower));
	assert_ok(finish_event(blocked));
	stop_rill();
}

TEST(the_bound_on_unfinished_tasks_yields_behind_an_untriggered_event)
{
	enum { BOUND = 16, FLOOD = 20 * BOUND };
	atomic_int runs = 0;
	start_rill(.ncpu = 2, .ncuda = RILL_NONE, .bind = RILL_OFF, .max_pending = BOUND);
	rill_event *signal = new_event();
	for (int i = 0; i < FLOOD; i++)
		submit(.codelet = &count_run, POINTER_ARG(&runs), AFTER(signal));
	ck_assert_uint_eq(rill_unfinished_count(), FLOOD);
	assert_ok(rill_event_trigger(signal, 0, NULL));
	assert_ok(finish_event(signal));
	assert_ok(rill_wait_all());
	ck_assert_int_eq(runs, FLOOD);
	ck_assert_uint_eq(rill_unfinished_count(), 0);
	stop_rill();
}

static void wait_for_all(void *unused)
{
	(void)unused;
	assert_ok(rill_wait_all());
}

TEST(the_stall_report_names_a_task_behind_an_untriggered_event)
{
	struct test_thread waiter;
	start_rill(.ncpu = 1, .ncuda = RILL_NONE, .bind = RILL_OFF, .stall_after = 0.02);
	rill_event *signal = new_event();
	submit(.codelet = &do_nothing, .name = "stranded", AFTER(signal));
	capture_stderr();
	start_thread(&waiter, wait_for_all, NULL);
	wait_until(strstr(captured_stderr(), "stranded"));
	assert_ok(rill_event_trigger(signal, 0, NULL));
	join_thread(&waiter);
	assert_contains(restore_stderr(), "rill_wait_all()", "event");
	assert_ok(finish_event(signal));
	stop_rill();
}

TEST(an_event_given_up_before_it_fires_does_not_strand_its_followers)
{
	atomic_int runs = 0;
	start_cpus(1);
	rill_event *signal = new_event();
	submit(.codelet = &count_run, POINTER_ARG(&runs), AFTER(signal));
	rill_event_destroy(signal);
	ck_assert_int_ne(rill_wait_all(), 0);
	assert_contains(rill_last_error(), "event");
	ck_assert_int_eq(runs, 0);
	stop_rill();
}
