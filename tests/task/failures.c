/* Errors follow the data, and reach whoever waits. */
#include "support/tasks.h"

static int homes[3];
static rill_data *x, *y, *z;

static void start_with_data(int workers)
{
	start_cpus(workers);
	homes[0] = homes[1] = homes[2] = 7;
	x = register_int(&homes[0], "x");
	y = register_int(&homes[1], "y");
	z = register_int(&homes[2], "z");
}

#define assert_doomed(call) assert_fails(call, TEST_FAILURE, "doomed", "out of luck")

/* In case 0 the readers are queued behind the failure. In case 1 it is over before they are submitted. */
TEST_EACH(the_readers_of_failed_output_are_skipped, 2)
{
	struct gate gate = { .open = _i == 1 };
	struct outcome outcome = { 0 };
	atomic_int runs = 0;
	start_with_data(2);
	hold_worker(&gate, x, RILL_W);
	submit_failure(x, RILL_W);
	if (gate.open)
		assert_doomed(rill_wait_data(x));
	submit_copy(x, y);
	rill_event *done = new_event();
	submit(.codelet = &count_run, .uses = { { y, RILL_R } }, POINTER_ARG(&runs), .callback = note_outcome,
	       .callback_arg = &outcome, .done = done);
	submit_add(z, 1);
	gate.open = true;

	assert_doomed(finish_event(done));
	ck_assert_int_eq(outcome.calls, 1);
	ck_assert_int_eq(outcome.status, TEST_FAILURE);
	ck_assert_int_eq(runs, 0);
	assert_doomed(rill_unregister(y));
	ck_assert_int_eq(homes[1], 7);
	ck_assert_int_eq(read_int(z), 8);
	stop_rill();
}

TEST(a_failed_reader_spoils_nothing)
{
	start_with_data(2);
	submit_failure(x, RILL_R);
	submit_add(x, 1);
	ck_assert_int_eq(read_int(x), 8);
	assert_ok(rill_unregister(x));
	assert_doomed(rill_wait_all());
	stop_rill();
}

TEST(a_pure_write_clears_the_error_and_an_update_does_not)
{
	start_with_data(2);
	submit_failure(x, RILL_RW);
	submit_add(x, 1);
	assert_doomed(rill_wait_data(x));
	submit_set(x, 3);
	submit_add(x, 1);
	assert_ok(rill_unregister(x));
	ck_assert_int_eq(homes[0], 4);
	stop_rill();
}

TEST(every_output_of_a_failed_task_is_spoiled)
{
	start_with_data(2);
	submit(.codelet = &always_fail, .uses = { { x, RILL_W }, { y, RILL_R }, { z, RILL_RW } });
	assert_doomed(rill_unregister(x));
	assert_ok(rill_unregister(y));
	assert_doomed(rill_unregister(z));
	stop_rill();
}

TEST(a_long_chain_is_skipped_to_its_end)
{
	struct gate gate = { 0 };
	rill_stats stats;
	start_rill(.ncpu = 1, .ncuda = RILL_NONE, .max_pending = 100000);
	x = register_int(NULL, "x");
	hold_worker(&gate, x, RILL_W);
	submit_failure(x, RILL_RW);
	for (int i = 0; i < 20000; i++)
		submit_add(x, 1);
	gate.open = true;
	assert_doomed(rill_wait_all());
	assert_ok(rill_get_stats(&stats));
	ck_assert_uint_eq(stats.tasks, 2);
	ck_assert_uint_eq(stats.failed_tasks, 20001);
	stop_rill();
}

static int return_arg_cpu(const rill_call *call)
{
	return *(const int *)call->arg;
}

static const rill_codelet return_arg = { .name = "silent", .cpu = return_arg_cpu };

TEST(the_wait_for_all_gives_the_first_error_once)
{
	int later = -5;
	start_with_data(2);
	submit_failure(x, RILL_W);
	submit(.codelet = &return_arg, .uses = { { x, RILL_W } }, RILL_ARG(later));
	assert_doomed(rill_wait_all());
	assert_ok(rill_wait_all());
	submit(.codelet = &return_arg, RILL_ARG(later));
	assert_fails(rill_wait_all(), later, "silent");
	stop_rill();
}

TEST(a_codelet_that_gives_no_reason_is_not_given_an_old_one)
{
	int code = 77;
	start_with_data(1);
	submit_failure(x, RILL_W);
	assert_doomed(rill_wait_all());
	submit(.codelet = &return_arg, RILL_ARG(code));
	assert_fails(rill_wait_all(), 77, "silent", "77");
	ck_assert_ptr_null(strstr(rill_last_error(), "out of luck"));
	stop_rill();
}

TEST(a_codelet_may_fail_with_one_of_rills_own_codes)
{
	int code = -EDEADLK;
	start_with_data(1);
	submit(.codelet = &return_arg, .uses = { { x, RILL_W } }, RILL_ARG(code));
	assert_fails(rill_wait_all(), -EDEADLK, "silent");
	stop_rill();
}

TEST_EACH(shutdown_reports_an_error_that_no_wait_has, 2)
{
	start_with_data(2);
	submit_failure(x, RILL_W);
	if (_i == 1)
		assert_ok(rill_unregister_async(x));
	capture_stderr();
	assert_doomed(rill_shutdown());
	assert_contains(restore_stderr(), "doomed", "out of luck");
	ck_assert_int_eq(rill_worker_count(), 0);
	start_cpus(1);
	stop_rill();
}

TEST(reporting_one_error_does_not_hide_another_from_shutdown)
{
	int code = 77;
	start_with_data(1);
	submit_failure(x, RILL_W);
	submit(.codelet = &do_nothing, .uses = { { x, RILL_R }, { y, RILL_W } });
	submit(.codelet = &return_arg, .uses = { { y, RILL_W } }, RILL_ARG(code));
	assert_doomed(rill_unregister(x));
	capture_stderr();
	assert_fails(rill_shutdown(), 77, "silent");
	ck_assert_ptr_null(strstr(restore_stderr(), "doomed"));
}
