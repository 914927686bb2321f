/* The state report, the watchdog and progress. */
#include "support/tasks.h"
#include "support/threads.h"

#include <fcntl.h>
#include <stdlib.h>

static const char *state_now(void)
{
	static char text[8192];
	FILE *file = fmemopen(text, sizeof text, "w");
	assert_ok(rill_print_state(file));
	fclose(file);
	return text;
}

static void stay_in_callback(int status, void *gate)
{
	(void)status;
	pass_gate(gate);
}

static void wait_for_all(void *unused)
{
	(void)unused;
	assert_ok(rill_wait_all());
}

TEST(the_state_has_each_worker_and_what_the_oldest_tasks_wait_for)
{
	int homes[2] = { 0 };
	struct gate gates[2] = { 0 };
	struct test_thread waiter;
	start_cpus(3);
	rill_data *x = register_int(&homes[0], "x"), *y = register_int(&homes[1], "y");
	rill_event *trigger = new_event();
	submit(.codelet = &wait_at_gate, .name = "slow\033[2J", POINTER_ARG(&gates[0]),
	       .uses = { { x, RILL_RW } }, .place = { RILL_ON_WORKER, 0 });
	submit(.codelet = &do_nothing, .callback = stay_in_callback, .callback_arg = &gates[1],
	       .place = { RILL_ON_WORKER, 1 });
	submit(.codelet = &do_nothing, .name = "next", .uses = { { x, RILL_R } });
	submit(.codelet = &do_nothing, .name = "queued", .place = { RILL_ON_WORKER, 0 });
	submit(.codelet = &do_nothing, .name = "patient", .after = &trigger, .after_count = 1);
	assert_ok(rill_acquire(y, RILL_RW, NULL));
	submit(.codelet = &do_nothing, .name = "blocked", .uses = { { y, RILL_R } });
	wait_until(gates[0].reached && gates[1].reached);
	start_thread(&waiter, wait_for_all, NULL);
	wait_until(strstr(state_now(), "waits in rill_wait_all()") && strstr(state_now(), "cpu2 is idle"));
	assert_contains(state_now(), "0 of 6 tasks are done", "cpu0 is running task \"slow",
			"cpu1 is in a callback", "task \"next\" waits for data \"x\" from task \"slow",
			"which is running on cpu0", "task \"queued\" is ready, and waits for a worker",
			"task \"patient\" comes after an event that has not been triggered",
			"task \"blocked\" waits for data \"y\", which was acquired");
	ck_assert_ptr_null(strchr(state_now(), '\033'));
	gates[0].open = gates[1].open = true;
	assert_ok(rill_release(y));
	assert_ok(rill_event_trigger(trigger, 0, NULL));
	join_thread(&waiter);
	rill_event_destroy(trigger);
	stop_rill();
}

TEST(a_state_that_cannot_be_written_is_an_error)
{
	assert_fails(rill_print_state(stderr), -EPERM, "not running");
	start_cpus(1);
	assert_fails(rill_print_state(NULL), -EINVAL, "NULL");
	assert_fails(rill_get_progress(NULL), -EINVAL, "NULL");
	FILE *full = fopen("/dev/full", "w");
	assert_fails(rill_print_state(full), -EIO, "No space");
	fclose(full);
	stop_rill();
}

TEST(the_watchdog_barks_at_a_stuck_task_and_not_at_an_idle_runtime)
{
	struct gate gate = { 0 };
	setenv("RILL_WATCHDOG", " 5 MS\r", 1);
	start_cpus(1);
	capture_stderr();
	usleep(30000);
	ck_assert_str_eq(captured_stderr(), "");
	submit(.codelet = &wait_at_gate, .name = "stuck", POINTER_ARG(&gate));
	wait_until(strstr(captured_stderr(), "cpu0 is running task \"stuck\""));
	gate.open = true;
	stop_rill();
	assert_contains(restore_stderr(), "watchdog: no task has finished for 5 ms");
}

static int merge_nothing(const rill_call *call)
{
	(void)call;
	return 0;
}

TEST(progress_counts_only_the_programs_tasks)
{
	static const rill_codelet method = { .cpu = merge_nothing };
	int homes[2] = { 0 };
	rill_recording *recording;
	rill_progress progress;
	start_cpus(2);
	rill_data *x = register_int(&homes[0], "x"), *sum = register_int(&homes[1], "sum");
	assert_ok(rill_set_reduction(sum, (rill_reduction){ .init = &method, .merge = &method }));
	assert_ok(rill_recording_begin());
	for (int i = 0; i < 5; i++)
		submit_add(x, 1);
	assert_ok(rill_recording_end(&recording));
	assert_ok(rill_pause());
	assert_ok(rill_replay(recording));
	for (int i = 0; i < 4; i++)
		submit(.codelet = &do_nothing, .uses = { { sum, RILL_REDUCE } });
	assert_ok(rill_copy(x, sum, NULL));
	assert_ok(rill_wont_use(x));
	ck_assert_int_eq(
		try_submit(.codelet = &do_nothing, .uses = { { register_int(NULL, "unset"), RILL_R } }),
		-ENODATA);
	assert_ok(rill_get_progress(&progress));
	ck_assert(progress.submitted == 10 && progress.done == 0);
	assert_ok(rill_resume());
	read_int(x);
	assert_ok(rill_wait_all());
	assert_ok(rill_get_progress(&progress));
	ck_assert(progress.submitted == 10 && progress.done == 10 && progress.failed == 0);
	rill_recording_destroy(recording);
	stop_rill();
}

static void run_with_progress(void)
{
	int home = 0;
	start_rill(.ncpu = 1, .ncuda = RILL_NONE, .progress = RILL_ON);
	rill_data *x = register_int(&home, "x");
	submit_add(x, 1);
	submit_failure(x, RILL_RW);
	ck_assert_int_eq(rill_wait_all(), TEST_FAILURE);
	stop_rill();
}

TEST(progress_in_a_log_is_plain_lines)
{
	capture_stderr();
	run_with_progress();
	const char *log = restore_stderr();
	assert_contains(log, "rill: 2 of 2 tasks done, 1 failed, in ", " s\n");
	ck_assert_ptr_null(strpbrk(log, "\r\033"));
}

TEST(progress_on_a_terminal_is_one_line)
{
	int screen = posix_openpt(O_RDWR | O_NOCTTY), saved = dup(STDERR_FILENO);
	ck_assert(screen >= 0 && !grantpt(screen) && !unlockpt(screen));
	int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
	dup2(terminal, STDERR_FILENO);
	run_with_progress();
	dup2(saved, STDERR_FILENO);
	char text[4096] = "";
	for (ssize_t length = 0, got = 1; got > 0 && !strchr(text, '\n'); length += got)
		got = read(screen, text + length, sizeof text - 1 - length);
	assert_contains(text, "\rrill: 2 of 2 tasks done, 1 failed");
	ck_assert_str_eq(strchr(text, '\n'), "\n");
}
