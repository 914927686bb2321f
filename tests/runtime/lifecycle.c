/* Starting, stopping, and living in a process. */
#include "support/tasks.h"
#include "support/threads.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

/* The first call that does not give -EPERM, or NULL. It asserts nothing, since a forked child calls it. */
static const char *call_that_works(rill_data *data)
{
	rill_stats stats;
	rill_worker_info worker;
	rill_node_info node;
	rill_data *fresh;
	const struct {
		const char *name;
		int status;
	} calls[] = {
		{ "rill_submit", try_submit(.codelet = &do_nothing) },
		{ "rill_register", rill_register(&fresh, rill_scalar(NULL, 1)) },
		{ "rill_acquire", rill_acquire(data, RILL_R, NULL) },
		{ "rill_release", rill_release(data) },
		{ "rill_wait_data", rill_wait_data(data) },
		{ "rill_unregister", rill_unregister(data) },
		{ "rill_unregister_async", rill_unregister_async(data) },
		{ "rill_wait_all", rill_wait_all() },
		{ "rill_get_stats", rill_get_stats(&stats) },
		{ "rill_get_worker", rill_get_worker(0, &worker) },
		{ "rill_get_node", rill_get_node(0, &node) },
		{ "rill_shutdown", rill_shutdown() },
	};
	for (int i = 0; i < LENGTH(calls); i++)
		if (calls[i].status != -EPERM)
			return calls[i].name;
	return rill_worker_count() || rill_node_count() || rill_setting_count() ? "a count" : NULL;
}

TEST(calls_before_the_start_and_after_the_stop_are_refused)
{
	ck_assert_pstr_eq(call_that_works(NULL), NULL);
	assert_contains(rill_last_error(), "not running");
	char version[32];
	snprintf(version, sizeof version, "%d.%d.%d", RILL_VERSION_MAJOR, RILL_VERSION_MINOR,
		 RILL_VERSION_PATCH);
	ck_assert_str_eq(rill_version(), version);
	start_cpus(1);
	rill_data *stale = register_int(NULL, "stale");
	stop_rill();
	ck_assert_pstr_eq(call_that_works(stale), NULL);
	ck_assert_int_eq(rill_current_worker(), -1);
}

TEST(a_second_start_is_refused_and_changes_nothing)
{
	start_cpus(3);
	assert_fails(rill_init(NULL), -EBUSY, "already");
	ck_assert_int_eq(rill_worker_count(), 3);
	stop_rill();
}

static void try_to_start(void *started)
{
	int status = rill_init(&(rill_config){ .ncpu = 1, .ncuda = RILL_NONE });
	ck_assert(status == 0 || status == -EBUSY);
	atomic_fetch_add((atomic_int *)started, status == 0);
}

TEST(of_racing_starts_one_wins)
{
	atomic_int started = 0;
	run_in_threads(4, try_to_start, &started);
	ck_assert_int_eq(started, 1);
	stop_rill();
}

TEST(a_failed_start_can_be_tried_again)
{
	assert_fails(rill_init(&(rill_config){ .sched = "fastest" }), -EINVAL, "RILL_SCHED", "fastest",
		     "eager");
	assert_fails(rill_init(&(rill_config){ .ncpu = RILL_NONE, .ncuda = RILL_NONE }), -ENODEV,
		     "RILL_NCPU");
	ck_assert_int_eq(rill_worker_count(), 0);
	assert_ok(rill_init(NULL));
	let_ready_tasks_run();
	stop_rill();
}

TEST(a_start_that_is_refused_a_thread_can_be_tried_again)
{
	pthread_attr_t usual, vast;
	ck_assert_int_eq(pthread_getattr_default_np(&usual), 0);
	ck_assert_int_eq(pthread_attr_init(&vast), 0);
	ck_assert_int_eq(pthread_attr_setstacksize(&vast, (size_t)1 << 60), 0);
	/* ThreadSanitizer starts a thread of its own along with the first, and must not be refused. */
	start_cpus(1);
	stop_rill();
	ck_assert_int_eq(pthread_setattr_default_np(&vast), 0);
	assert_fails(rill_init(&(rill_config){ .ncpu = 2, .ncuda = RILL_NONE }), -EAGAIN, "thread");
	ck_assert_int_eq(pthread_setattr_default_np(&usual), 0);
	start_cpus(2);
	let_ready_tasks_run();
	stop_rill();
}

static void run_one_cycle(int cycle)
{
	int home = 0;
	start_policy(cycle % POLICY_COUNT, 1 + cycle % 3);
	rill_data *x = register_int(&home, "x");
	for (int i = 0; i < cycle % 5; i++)
		submit_add(x, 1);
	stop_rill();
	ck_assert_int_eq(home, cycle % 5);
}

TEST(hundreds_of_starts_leak_no_thread_or_descriptor)
{
	int threads = process_thread_count();
	run_one_cycle(0);
	int descriptors = process_descriptor_count();
	for (int cycle = 1; cycle < 200; cycle++)
		run_one_cycle(cycle);
	ck_assert_int_eq(process_descriptor_count(), descriptors);
	/* A joined thread lingers in /proc for a moment. ThreadSanitizer starts one of its own. */
	wait_until(process_thread_count() <= threads + 1);
}

static void submit_in_two_runs(void *gate)
{
	let_ready_tasks_run();
	pass_gate(gate);
	let_ready_tasks_run();
}

TEST(a_thread_may_submit_in_one_run_and_the_next)
{
	struct gate between = { 0 };
	struct test_thread thread;
	start_cpus(1);
	start_thread(&thread, submit_in_two_runs, &between);
	wait_until(between.reached);
	stop_rill();
	start_cpus(2);
	between.open = true;
	join_thread(&thread);
	stop_rill();
}

TEST(one_allowed_cpu_gives_one_worker_bound_to_it)
{
	int cpu = sched_getcpu();
	char expected[16];
	cpu_set_t allowed;
	rill_worker_info worker;
	CPU_ZERO(&allowed);
	CPU_SET(cpu, &allowed);
	ck_assert_int_eq(sched_setaffinity(0, sizeof allowed, &allowed), 0);
	start_rill(.ncuda = RILL_NONE, .bind = RILL_ON);
	ck_assert_int_eq(rill_worker_count(), 1);
	assert_ok(rill_get_worker(0, &worker));
	snprintf(expected, sizeof expected, "%d", cpu);
	ck_assert_str_eq(worker.cpus, expected);
	stop_rill();
}

TEST(the_programs_own_affinity_is_left_alone)
{
	cpu_set_t before, during;
	ck_assert_int_eq(sched_getaffinity(0, sizeof before, &before), 0);
	start_rill(.ncuda = RILL_NONE, .bind = RILL_ON);
	ck_assert_int_eq(sched_getaffinity(0, sizeof during, &during), 0);
	ck_assert(CPU_EQUAL(&before, &during));
	stop_rill();
}

/* ---- Idleness ---- */

enum { IDLE_WORKERS = 3 };

static int note_thread_cpu(const rill_call *call)
{
	((int *)pointer_arg(call))[call->worker] = gettid();
	return 0;
}

/* A thread that spins is not asleep, and one that polls is switched out again and again. */
static bool stay_asleep(const int *threads)
{
	long switches = 0;
	for (int i = 0; i < IDLE_WORKERS; i++)
		switches -= thread_switch_count(threads[i]);
	usleep(100 * 1000);
	for (int i = 0; i < IDLE_WORKERS; i++) {
		if (!thread_is_asleep(threads[i]))
			return false;
		switches += thread_switch_count(threads[i]);
	}
	return switches == 0;
}

TEST_EACH(idle_workers_sleep_until_there_is_work, POLICY_COUNT)
{
	static const rill_codelet note_thread = { .name = "note", .cpu = note_thread_cpu };
	struct gate gates[IDLE_WORKERS] = { 0 };
	int threads[IDLE_WORKERS];
	start_policy(_i, IDLE_WORKERS);
	for (int i = 0; i < IDLE_WORKERS; i++)
		submit(.codelet = &note_thread, POINTER_ARG(threads), .place = { RILL_ON_WORKER, i });
	assert_ok(rill_wait_all());
	wait_until(stay_asleep(threads));
	for (int i = 0; i < IDLE_WORKERS; i++)
		hold_worker(&gates[i], NULL, 0);
	for (int i = 0; i < IDLE_WORKERS; i++)
		gates[i].open = true;
	stop_rill();
}

/* ---- fork() ---- */

_Noreturn static void be_the_child(rill_data *data, bool exec)
{
	const char *call = call_that_works(data);
	if (call || rill_init(NULL) == 0 || !strstr(rill_last_error(), "fork")) {
		fprintf(stderr, "in the child, %s: %s\n", call ? call : "rill_init", rill_last_error());
		_exit(1);
	}
	if (exec)
		execlp("true", "true", NULL);
	exit(exec);
}

TEST_EACH(a_forked_child_gets_errors_and_can_exit_or_exec, 2)
{
	struct gate gate = { 0 };
	int home = 0, status;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	hold_worker(&gate, x, RILL_RW);
	submit_add(x, 1);
	pid_t child = fork_at_rest();
	if (child == 0)
		be_the_child(x, _i);
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	gate.open = true;
	submit_add(x, 1);
	stop_rill();
	ck_assert_int_eq(home, 2);
}

/* ---- exit() ---- */

/* Returns what a process prints that starts rill, calls `body` and exits. */
static const char *printed_at_exit(void (*body)(void))
{
	int status;
	capture_stderr();
	fflush(NULL);
	pid_t child = fork();
	if (child == 0) {
		start_cpus(2);
		body();
		exit(0);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	const char *printed = restore_stderr();
	ck_assert_msg(status == 0, "%s", printed);
	return printed;
}

/* The 2 tasks and the 3 replayed ones wait for the event, so no worker is in one at the exit. */
static rill_event *blocker;

static void leave_tasks_behind(void)
{
	static int home;
	rill_recording *recording;
	rill_data *x = register_int(&home, "x");
	submit_add(x, 1);
	assert_ok(rill_wait_all());
	blocker = new_event();
	for (int i = 0; i < 2; i++)
		submit(.codelet = &do_nothing, .uses = { { x, RILL_RW } }, .after = &blocker,
		       .after_count = 1);
	assert_ok(rill_recording_begin());
	for (int i = 0; i < 3; i++)
		submit_add(x, 1);
	assert_ok(rill_recording_end(&recording));
	assert_ok(rill_replay(recording));
	rill_recording_destroy(recording);
	assert_ok(rill_wont_use(x));
}

static void leave_nothing_behind(void)
{
	leave_tasks_behind();
	assert_ok(rill_event_trigger(blocker, 0, NULL));
	stop_rill();
	rill_event_destroy(blocker);
}

TEST(an_exit_that_leaves_tasks_unfinished_is_reported)
{
	assert_contains(printed_at_exit(leave_tasks_behind), "without rill_shutdown()", "5 of its 6 tasks");
	const char *printed = printed_at_exit(leave_nothing_behind);
	ck_assert_str_eq(printed, "");
}

static void linger(int status, void *gate)
{
	(void)status;
	pass_gate(gate);
}

/* The callback stands for whatever a worker still does for a task whose successors it has let go. */
static void take_the_result_early(void)
{
	static struct gate gate;
	static int home;
	rill_data *x = register_int(&home, "x");
	submit(.codelet = &do_nothing, .uses = { { x, RILL_RW } }, .callback = linger, .callback_arg = &gate);
	wait_until(gate.reached);
	assert_ok(rill_unregister(x));
}

TEST(an_exit_after_the_last_result_is_not_reported)
{
	const char *printed = printed_at_exit(take_the_result_early);
	ck_assert_str_eq(printed, "");
}
