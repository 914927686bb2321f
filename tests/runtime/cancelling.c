/* Cancelling one task, or all that are pending. */
#include "support/tasks.h"
#include "support/threads.h"
#include <poll.h>
#include <rill_sched.h>
#include <signal.h>

TEST_EACH(a_cancelled_task_marks_its_output_until_that_is_overwritten, POLICY_COUNT)
{
	int homes[3] = { 1, 2, 3 };
	atomic_int runs = 0;
	struct outcome outcome = { 0 };
	start_policy(_i, 2);
	rill_data *in = register_int(&homes[0], "in"), *out = register_int(&homes[1], "out");
	rill_data *later = register_int(&homes[2], "later");
	rill_event *done = new_event();
	assert_ok(rill_pause());
	submit(.codelet = &count_run, .name = "unwanted", .uses = { { in, RILL_R }, { out, RILL_RW } },
	       POINTER_ARG(&runs), .callback = note_outcome, .callback_arg = &outcome, .done = done);
	submit_copy(out, later);
	submit_add(in, 10);
	assert_ok(rill_cancel(done));
	assert_ok(rill_cancel(done));
	assert_ok(rill_resume());
	assert_fails(finish_event(done), -ECANCELED, "task \"unwanted\" was cancelled");
	assert_fails(rill_wait_data(later), -ECANCELED, "unwanted");
	assert_fails(rill_acquire(out, RILL_R, NULL), -ECANCELED, "unwanted");
	ck_assert_int_eq(runs, 0);
	ck_assert_int_eq(outcome.status, -ECANCELED);
	ck_assert_int_eq(read_int(in), 11);
	submit_set(out, 7);
	submit_copy(out, later);
	ck_assert_int_eq(read_int(later), 7);
	stop_rill();
}

TEST(what_has_started_or_has_no_task_is_refused)
{
	struct gate gate = { 0 };
	start_cpus(1);
	rill_event *done = new_event(), *triggered = new_event();
	assert_fails(rill_cancel(NULL), -EINVAL, "NULL");
	assert_fails(rill_cancel(done), -EINVAL, "no submitted task");
	assert_ok(rill_event_trigger(triggered, 0, NULL));
	assert_fails(rill_cancel(triggered), -EBUSY, "triggered");
	submit(.codelet = &wait_at_gate, POINTER_ARG(&gate), .done = done);
	wait_until(gate.reached);
	assert_fails(rill_cancel(done), -EBUSY, "started");
	assert_ok(rill_cancel_all());
	gate.open = true;
	assert_ok(rill_event_wait(done));
	assert_fails(rill_cancel(done), -EBUSY, "ended");
	stop_rill();
	assert_fails(rill_cancel(done), -EPERM, "not running");
	assert_fails(rill_cancel_all(), -EPERM, "not running");
	rill_event_destroy(done);
	rill_event_destroy(triggered);
}

TEST_EACH(a_cancelled_task_leaves_its_events_to_their_other_followers, 3)
{
	atomic_int runs = 0;
	rill_event *done[4];
	start_cpus(2);
	rill_event *trigger = new_event();
	for (int i = 0; i < 4; i++) {
		if (i == 3) {
			assert_ok(rill_cancel(done[_i]));
			ck_assert_int_eq(rill_event_wait(done[_i]), -ECANCELED);
		}
		submit(.codelet = &count_run, POINTER_ARG(&runs), .after = &trigger, .after_count = 1,
		       .done = done[i] = new_event());
	}
	assert_ok(rill_event_trigger(trigger, 0, NULL));
	for (int i = 0; i < 4; i++)
		ck_assert_int_eq(finish_event(done[i]), i == _i ? -ECANCELED : 0);
	ck_assert_int_eq(runs, 3);
	rill_event_destroy(trigger);
	stop_rill();
}

TEST_EACH(cancelling_all_spares_the_running_task_and_later_ones, 2)
{
	enum { PENDING = 300 };
	int homes[2] = { 0 };
	struct gate gate = { 0 };
	rill_recording *recording = NULL;
	start_cpus(2);
	rill_data *x = register_int(&homes[0], "x"), *y = register_int(&homes[1], "y");
	hold_worker(&gate, x, RILL_RW);
	if (_i)
		assert_ok(rill_recording_begin());
	for (int i = 0; i < PENDING; i++)
		submit_add(x, 1);
	if (_i) {
		assert_ok(rill_recording_end(&recording));
		assert_ok(rill_replay(recording));
	}
	assert_ok(rill_cancel_all());
	submit_add(y, 5);
	gate.open = true;
	assert_fails(rill_wait_all(), -ECANCELED, "was cancelled");
	rill_progress progress;
	assert_ok(rill_get_progress(&progress));
	ck_assert_uint_eq(progress.failed, PENDING);
	ck_assert_uint_eq(progress.done, PENDING + 2);
	rill_recording_destroy(recording);
	stop_rill();
	ck_assert_int_eq(homes[0], 0);
	ck_assert_int_eq(homes[1], 5);
}

TEST(a_cancellation_hides_no_later_failure)
{
	int home = 0;
	start_cpus(1);
	rill_data *x = register_int(&home, "x");
	assert_ok(rill_pause());
	submit_add(x, 1);
	assert_ok(rill_cancel_all());
	submit_failure(x, RILL_W);
	assert_ok(rill_resume());
	assert_fails(rill_wait_all(), TEST_FAILURE, "doomed");
	stop_rill();
}

/* Whichever wins, the answer of rill_cancel() is the truth. */
TEST(a_cancellation_races_with_the_start)
{
	start_cpus(2);
	for (int round = 0; round < 500; round++) {
		atomic_int runs = 0;
		rill_event *done = new_event();
		submit(.codelet = &count_run, POINTER_ARG(&runs), .done = done);
		for (volatile int delay = 0; delay < round * 4; delay++)
			continue;
		bool is_cancelled = rill_cancel(done) == 0;
		ck_assert_int_eq(finish_event(done), is_cancelled ? -ECANCELED : 0);
		ck_assert_int_eq(runs, !is_cancelled);
	}
	stop_rill();
}

TEST(a_cancellation_outranks_a_failed_input)
{
	int home = 0;
	start_cpus(1);
	rill_data *x = register_int(&home, "x");
	rill_event *done = new_event();
	assert_ok(rill_pause());
	submit_failure(x, RILL_W);
	submit(.codelet = &do_nothing, .name = "unwanted", .uses = { { x, RILL_R } }, .done = done);
	assert_ok(rill_cancel(done));
	assert_ok(rill_resume());
	assert_fails(finish_event(done), -ECANCELED, "unwanted");
	assert_fails(rill_wait_all(), TEST_FAILURE, "doomed");
	stop_rill();
}

static void submit_after_first_event(void *arg)
{
	rill_event **events = arg;
	submit(.codelet = &do_nothing, .after = events, .after_count = 1, .done = events[1]);
}

TEST(a_task_that_is_cancelled_while_it_is_throttled_waits_for_no_event)
{
	struct gate gate = { 0 };
	struct test_thread submitter;
	start_rill(.ncpu = 1, .ncuda = RILL_NONE, .bind = RILL_OFF, .max_pending = 1);
	rill_event *events[2] = { new_event(), new_event() };
	hold_worker(&gate, NULL, 0);
	start_thread(&submitter, submit_after_first_event, events);
	wait_until(rill_cancel(events[1]) == 0);
	gate.open = true;
	join_thread(&submitter);
	ck_assert_int_eq(finish_event(events[1]), -ECANCELED);
	rill_event_destroy(events[0]);
	stop_rill();
}

/* The task's slot went with the first run. */
TEST(an_event_may_be_cancelled_again_in_a_later_run)
{
	start_cpus(1);
	rill_event *trigger = new_event(), *done = new_event();
	submit(.codelet = &do_nothing, .after = &trigger, .after_count = 1, .done = done);
	assert_ok(rill_cancel(done));
	stop_rill();
	start_cpus(1);
	assert_ok(rill_cancel(done));
	ck_assert_int_eq(finish_event(done), -ECANCELED);
	rill_event_destroy(trigger);
	stop_rill();
}

static atomic_bool is_interrupted;

static void stand_still(int signal)
{
	(void)signal;
	is_interrupted = true;
	poll(NULL, 0, 30);
}

static void cancel_once_interrupted(void *done)
{
	wait_until(is_interrupted);
	assert_ok(rill_cancel(done));
}

static rill_shared_queue jobs;

/* A signal stops the first search half way. */
static void rank_and_push(void *state, rill_job *job, int worker)
{
	(void)state;
	if (worker < 0 && !is_interrupted) {
		signal(SIGALRM, stand_still);
		ualarm(100, 0);
		rill_job_rank(job);
	}
	rill_shared_queue_push(&jobs, job);
}

static rill_job *pop_any(void *state, int worker)
{
	(void)state, (void)worker;
	return rill_shared_queue_pop(&jobs, UINT64_MAX);
}

/* The cancelled task's argument is large, so that its memory goes back to the allocator. */
TEST(a_cancellation_frees_no_task_that_a_policy_is_ranking)
{
	enum { CHAIN = 10000 };
	static const rill_scheduler ranker = { .name = "ranker", .push = rank_and_push, .pop = pop_any };
	static const char large[600];
	int homes[2] = { 0 };
	struct gate gate = { 0 };
	struct test_thread canceller;
	start_rill(.ncpu = 2, .ncuda = RILL_NONE, .bind = RILL_OFF, .scheduler = &ranker);
	rill_data *x = register_int(&homes[0], "x"), *y = register_int(&homes[1], "y");
	rill_event *first = new_event(), *done = new_event();
	assert_ok(rill_acquire(x, RILL_RW, NULL));
	submit(.codelet = &wait_at_gate, POINTER_ARG(&gate), .uses = { { x, RILL_R } }, .done = first);
	submit(.codelet = &do_nothing, .uses = { { y, RILL_RW } }, RILL_ARG(large), .after = &first,
	       .after_count = 1, .done = done);
	for (int i = 0; i < CHAIN; i++)
		submit_add(y, 1);
	start_thread(&canceller, cancel_once_interrupted, done);
	assert_ok(rill_release(x));
	join_thread(&canceller);
	gate.open = true;
	assert_ok(finish_event(first));
	ck_assert_int_eq(finish_event(done), -ECANCELED);
	stop_rill();
	ck_assert_int_eq(homes[1], 0);
}
