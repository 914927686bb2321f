/* Priorities, placement and the sharing of work, under each of rill's own policies. */
#include "support/tasks.h"
#include "support/threads.h"

#include <limits.h>

static const int priorities[] = { 0, -3, 7, INT_MIN, 1, INT_MAX, -1, 2 };
static const int by_priority[] = { INT_MAX, 7, 2, 1, 0, -1, -3, INT_MIN };

/* Written by one worker only. */
static int run_log[LENGTH(priorities)], logged;

static int log_cpu(const rill_call *call)
{
	run_log[logged++] = *(const int *)call->arg;
	return 0;
}

static void submit_priorities(rill_use use, rill_place place)
{
	static const rill_codelet log_run = { .name = "log", .cpu = log_cpu };
	logged = 0;
	for (int i = 0; i < LENGTH(priorities); i++)
		submit(.codelet = &log_run, .uses = { use }, RILL_ARG(priorities[i]),
		       .priority = priorities[i], .place = place);
}

static void expect_priority_order(void)
{
	stop_rill();
	for (int i = 0; i < LENGTH(by_priority); i++)
		ck_assert_int_eq(run_log[i], by_priority[i]);
}

/* The tasks are ready at submission, made ready all at once by a task, or placed on the worker. */
TEST_EACH(of_ready_tasks_the_highest_priority_runs_first, 3 * PRIORITY_POLICY_COUNT)
{
	int way = _i / PRIORITY_POLICY_COUNT;
	struct gate gate = { 0 };
	start_policy(_i % PRIORITY_POLICY_COUNT, 1);
	rill_data *x = register_int(NULL, "x");
	hold_worker(&gate, x, RILL_W);
	submit_priorities(way == 1 ? (rill_use){ x, RILL_R } : (rill_use){ 0 },
			  (rill_place){ way == 2 ? RILL_ON_WORKER : RILL_ANYWHERE, 0 });
	gate.open = true;
	expect_priority_order();
}

static void submit_priorities_anywhere(void *unused)
{
	(void)unused;
	submit_priorities((rill_use){ 0 }, (rill_place){ 0 });
}

TEST_EACH(priorities_hold_among_tasks_submitted_by_a_task, PRIORITY_POLICY_COUNT)
{
	start_policy(_i, 1);
	run_on_worker(0, submit_priorities_anywhere, NULL);
	expect_priority_order();
}

TEST_EACH(an_urgent_task_gets_ahead_of_a_chain, PRIORITY_POLICY_COUNT)
{
	struct gate first = { 0 }, urgent = { 0 };
	atomic_int links = 0;
	start_policy(_i, 1);
	rill_data *x = register_int(NULL, "x");
	hold_worker(&first, x, RILL_W);
	for (int i = 0; i < 10; i++)
		submit(.codelet = &count_run, .uses = { { x, RILL_RW } }, POINTER_ARG(&links));
	submit(.codelet = &wait_at_gate, POINTER_ARG(&urgent), .priority = 1);
	first.open = true;
	wait_until(urgent.reached);
	ck_assert_int_eq(links, 0);
	urgent.open = true;
	stop_rill();
}

TEST(eager_runs_tasks_in_the_order_in_which_they_become_ready)
{
	static const rill_codelet log_run = { .name = "log", .cpu = log_cpu };
	rill_event *ready[LENGTH(priorities)];
	start_policy(EAGER_POLICY, 1);
	assert_ok(rill_pause());
	for (int i = 0; i < LENGTH(ready); i++) {
		ready[i] = new_event();
		submit(.codelet = &log_run, RILL_ARG(i), .priority = priorities[i], .after = &ready[i],
		       .after_count = 1);
	}
	for (int i = 0; i < LENGTH(ready); i++) {
		assert_ok(rill_event_trigger(ready[i * 3 % LENGTH(ready)], 0, NULL));
		rill_event_destroy(ready[i * 3 % LENGTH(ready)]);
	}
	stop_rill();
	for (int i = 0; i < LENGTH(ready); i++)
		ck_assert_int_eq(run_log[i], i * 3 % LENGTH(ready));
}

/* ---- Placement ---- */

static int expect_worker_cpu(const rill_call *call)
{
	int expected = *(const int *)call->arg;
	*int_at(call, 0) += 1;
	return call->worker == expected ? 0
					: rill_fail(1, "ran on worker %d, not %d", call->worker, expected);
}

TEST_EACH(a_chain_follows_its_placement_from_worker_to_worker, POLICY_COUNT)
{
	static const rill_codelet expect_worker = { .name = "placed", .cpu = expect_worker_cpu };
	int home = 0;
	start_policy(_i, 4);
	rill_data *x = register_int(&home, "x");
	for (int i = 0; i < 200; i++) {
		int worker = i * i % 7 % 4;
		submit(.codelet = &expect_worker, .uses = { { x, RILL_RW } }, RILL_ARG(worker),
		       .place = { RILL_ON_WORKER, worker });
	}
	stop_rill();
	ck_assert_int_eq(home, 200);
}

TEST_EACH(a_placed_task_waits_for_its_worker_while_the_others_go_on, POLICY_COUNT)
{
	struct gate gate = { 0 };
	atomic_int placed = 0, loose = 0;
	start_policy(_i, 2);
	submit(.codelet = &wait_at_gate, POINTER_ARG(&gate), .place = { RILL_ON_WORKER, 0 });
	wait_until(gate.reached);
	submit(.codelet = &count_run, POINTER_ARG(&placed), .place = { RILL_ON_WORKER, 0 });
	submit(.codelet = &count_run, POINTER_ARG(&loose), .place = { RILL_ON_NODE, RILL_HOST });
	submit(.codelet = &count_run, POINTER_ARG(&loose), .place = { RILL_ON_KIND, RILL_CPU });
	wait_until(loose == 2);
	let_ready_tasks_run();
	ck_assert_int_eq(placed, 0);
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(placed, 1);
}

/* ---- Sharing work ---- */

enum { WORKERS = 4 };

/* Ends only if every worker runs one of these at the same time. */
static int meet_cpu(const rill_call *call)
{
	atomic_int *arrived = pointer_arg(call);
	++*arrived;
	wait_until(*arrived == WORKERS);
	return 0;
}

static const rill_codelet meet = { .name = "meet", .cpu = meet_cpu };

static int call_meeting_cpu(const rill_call *call)
{
	for (int i = 1; i < WORKERS; i++)
		submit(.codelet = &meet, POINTER_ARG(pointer_arg(call)));
	return meet_cpu(call);
}

/* The tasks come from the program, from a task that stays busy, or from the end of a task. A run of tiny
 * tasks goes first, since a policy may conclude from it that sharing does not pay. */
TEST_EACH(no_worker_idles_while_a_task_is_ready, 3 * POLICY_COUNT)
{
	static const rill_codelet call_meeting = { .name = "call", .cpu = call_meeting_cpu };
	int way = _i / POLICY_COUNT;
	start_policy(_i % POLICY_COUNT, WORKERS);
	rill_data *x = register_int(NULL, "x");
	for (int round = 0; round < 5; round++) {
		struct gate gate = { .open = way != 2 };
		atomic_int arrived = 0;
		for (int i = 0; i < 100 * round; i++)
			submit(.codelet = &do_nothing);
		hold_worker(&gate, x, RILL_W);
		for (int i = 0; i < (way == 1 ? 1 : WORKERS); i++)
			submit(.codelet = way == 1 ? &call_meeting : &meet, .uses = { { x, RILL_R } },
			       POINTER_ARG(&arrived));
		gate.open = true;
		assert_ok(rill_wait_all());
		ck_assert_int_eq(arrived, WORKERS);
	}
	stop_rill();
}

/* Each submission races with a worker on its way to sleep. A lost wake-up hangs. */
TEST_EACH(no_wake_up_is_lost, POLICY_COUNT)
{
	atomic_int runs = 0;
	start_policy(_i, 2);
	for (int i = 1; i <= 400; i++) {
		submit(.codelet = &count_run, POINTER_ARG(&runs));
		wait_until(runs == i);
		usleep(i % 200);
	}
	stop_rill();
}
