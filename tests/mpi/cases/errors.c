/* Failures, mistakes, and what rill says of them. */
#include "mpi/cases/cases.h"

static int run_failing(const rill_call *call)
{
	(void)call;
	return rill_fail(42, "out of luck");
}

static void assert_still_works(void)
{
	rill_data *data = distributed(LARGE, 2, 1);
	set_value(data, 9);
	assert_ok(rill_mpi_fetch(data, RILL_MPI_ALL));
	assert_equal(value_here(data), 9);
	stop();
}

CASE(an_error_names_its_rank_and_task_wherever_it_gets)
{
	static const rill_codelet failing = { .name = "doomed", .cpu = run_failing };
	start();
	rill_data *first = distributed(LARGE, 2, 0), *second = distributed(SMALL, 1, 1);
	submit_on(RILL_MPI_AUTO, .codelet = &failing, .uses = { { first, RILL_W } });
	submit_on(RILL_MPI_AUTO, .codelet = &set, .uses = { { first, RILL_R }, { second, RILL_W } },
		  VALUE(0));
	assert_ok(rill_mpi_fetch(second, 0));
	if (rank == 0)
		assert_fails(rill_acquire(second, RILL_R, NULL), 42, "on rank 2", "\"doomed\"",
			     "out of luck");
	if (rank == 3)
		assert_ok(rill_mpi_wait_local());
	assert_fails(rill_mpi_wait_all(), 42, rank == 2 ? "" : "on rank 2", "\"doomed\"", "out of luck");
	assert_true(!strstr(rill_last_error(), "on rank 1") && !strstr(rill_last_error(), "on rank 0"));
	assert_still_works();
}

CASE(a_disagreement_on_a_size_names_the_data)
{
	static const size_t counts[][2] = {
		{ 1, 2 }, { 2, 0 }, { LARGE, LARGE + 1 }, { LARGE, 1 }, { 1, LARGE }
	};
	start();
	for (int i = 0; i < 5; i++) {
		char sizes[80];
		snprintf(sizes, sizeof sizes, "%zu bytes on rank 0, and %zu on rank 1",
			 counts[i][0] * sizeof(long), counts[i][1] * sizeof(long));
		rill_data *data = vector(counts[i][rank == 1], "tile");
		assert_ok(rill_mpi_distribute(data, 0, 5));
		set_value(data, 1);
		assert_ok(rill_mpi_fetch(data, 1));
		assert_fails(rill_mpi_wait_all(), -EPROTO, "\"tile\"", sizes);
	}
	assert_still_works();
}

CASE(a_call_that_only_one_rank_makes_is_an_error_at_the_wait)
{
	start();
	for (int i = 0; i < 4; i++) {
		rill_data *data = distributed(i / 2 ? LARGE : SMALL, 0, 77);
		set_value(data, 1);
		if (rank == i % 2)
			assert_ok(rill_mpi_fetch(data, 1));
		assert_fails(rill_mpi_wait_all(), -EPROTO, i % 2 ? "no send for it" : "no receive for it",
			     "calls differ");
	}
	assert_still_works();
}

CASE(an_own_send_that_nobody_receives_is_an_error_at_the_end)
{
	start();
	rill_data *data = vector(SMALL, NULL);
	submit_here(.codelet = &set, .uses = { { data, RILL_W } }, VALUE(1));
	assert_ok(rill_mpi_send(data, (rank + 1) % RANKS, 31, NULL));
	assert_ok(rill_mpi_wait_all());
	assert_fails(rill_mpi_shutdown(), -EPROTO, "tag 31", "no receive for it");
}

CASE(a_task_that_its_rank_refuses_spoils_its_outputs)
{
	start();
	rill_data *data = distributed(LARGE, 0, 0);
	set_value(data, 1);
	rill_task task = {
		.codelet = &add, .uses = { { data, RILL_RW } }, VALUE(1), .place = { RILL_ON_KIND, RILL_CUDA }
	};
	assert_equal(rill_mpi_submit(&task, 1), rank == 1 ? -ENODEV : 0);
	if (rank == 0)
		assert_fails(rill_acquire(data, RILL_R, NULL), -ENODEV, "on rank 1", "\"add\"");
	assert_fails(rill_mpi_wait_all(), -ENODEV, "\"add\"");
	assert_still_works();
}

CASE(a_value_that_its_owner_lacks_is_an_error_for_the_reader)
{
	start();
	for (size_t count = SMALL; count <= LARGE; count *= LARGE) {
		rill_data *data = distributed(count, 3, 0);
		assert_ok(rill_mpi_fetch(data, 1));
		assert_fails(rill_mpi_wait_all(), -ENODATA, "on rank 3");
	}
	assert_still_works();
}

CASE(a_reduction_that_is_unregistered_unmerged_is_reported)
{
	start();
	rill_data *sum = distributed(SMALL, 0, 12);
	assert_ok(rill_set_reduction(sum, (rill_reduction){ .init = &set, .merge = &add, VALUE(0) }));
	submit_on(1, .codelet = &add, .uses = { { sum, RILL_REDUCE } }, VALUE(1));
	assert_ok(rill_unregister(sum));
	assert_fails(rill_mpi_wait_all(), -EINVAL, "id 12", "reduction");
	assert_still_works();
}

CASE(the_watchdog_names_the_awaited_message_and_its_rank)
{
	capture_stderr();
	start(.watchdog = 0.02);
	rill_data *data = vector(LARGE, "halo"), *result = distributed(SMALL, 1, 1);
	assert_ok(rill_mpi_distribute(data, 2, 0));
	if (rank == 2)
		barrier();
	set_value(data, 4);
	submit_on(1, .codelet = &set, .uses = { { data, RILL_R }, { result, RILL_W } }, VALUE(0));
	wait_until(rank != 1 ||
		   strstr(captured_stderr(), "a message from rank 2 for data \"halo\" is awaited"));
	assert_true(rank != 1 || strstr(captured_stderr(), "no task has finished on rank 1 for 20 ms"));
	if (rank != 2)
		barrier();
	assert_true(rank != 1 || value_here(result) == 4);
	stop();
	restore_stderr();
}

/* Its neighbour waits for the value, and the others for both. */
CASE(a_rank_that_waits_behind_its_own_hold_is_told)
{
	start();
	rill_data *data = distributed(SMALL, 0, 0);
	set_value(data, 1);
	assert_ok(rank ? 0 : rill_acquire(data, RILL_RW, NULL));
	assert_ok(rill_mpi_fetch(data, 1));
	if (rank == 0) {
		assert_fails(rill_mpi_wait_local(), -EDEADLK, "a message to rank 1");
		assert_ok(rill_release(data));
	}
	assert_true(rank != 1 || value_here(data) == 1);
	stop();
}

static int fail_with_code(const rill_call *call)
{
	return rill_fail((int)*(const long *)call->arg, "the codelet's own");
}

CASE(a_shutdown_that_has_ended_all_does_not_sound_like_a_refusal)
{
	static const rill_codelet failing = { .name = "failing", .cpu = fail_with_code };
	static const long codes[] = { -EDEADLK, -EAGAIN };
	for (int i = 0; i < 2; i++) {
		start();
		submit_on(1, .codelet = &failing, VALUE(codes[i]));
		assert_fails(rill_mpi_shutdown(), -EIO, "the codelet's own");
		assert_equal(rill_mpi_size(), 0);
	}
}

static int start_in_codelet(const rill_call *call)
{
	(void)call;
	return rill_mpi_init(MPI_COMM_WORLD, NULL, 0);
}

CASE(a_codelet_may_not_start_the_ranks)
{
	static const rill_codelet starter = { .name = "starter", .cpu = start_in_codelet };
	rill_config config = plain((rill_config){ .model_dir = "off" });
	assert_ok(rill_init(&config));
	submit_here(.codelet = &starter);
	assert_fails(rill_wait_all(), -EDEADLK, "rill_mpi_init() blocks");
	assert_ok(rill_shutdown());
}

static int wait_in_codelet(const rill_call *call)
{
	(void)call;
	assert_fails(rill_mpi_wait_all(), -EDEADLK, "rill_mpi_wait_all", "codelet");
	assert_fails(rill_mpi_wait_local(), -EDEADLK, "rill_mpi_wait_local");
	assert_fails(rill_mpi_shutdown(), -EDEADLK, "rill_mpi_shutdown");
	assert_fails(rill_mpi_share_host(MPI_COMM_WORLD, &(rill_config){ 0 }), -EDEADLK, "codelet");
	return 7;
}

CASE(bad_calls_are_refused_and_change_nothing)
{
	rill_mpi_data_info info;
	rill_recording *recording;
	assert_fails(rill_mpi_fetch(NULL, 0), -EPERM, "rill_mpi_fetch", "rill_mpi_init");
	assert_fails(rill_mpi_wait_all(), -EPERM, "not running");
	assert_fails(rill_mpi_shutdown(), -EPERM, "not running");
	assert_fails(rill_mpi_get_data(NULL, 0, &info), -EPERM, "not running");
	assert_fails(rill_mpi_get_stats(&(rill_mpi_stats){ 0 }), -EPERM, "not running");
	assert_fails(rill_mpi_init(MPI_COMM_NULL, NULL, 0), -EINVAL, "MPI_COMM_NULL");
	assert_fails(rill_mpi_share_host(MPI_COMM_WORLD, NULL), -EINVAL, "config");
	assert_true(rill_mpi_rank() == -1 && rill_mpi_size() == 0);
	start();
	assert_fails(try_start(0, ), -EBUSY, "already");
	rill_data *data = distributed(SMALL, 0, 0), *own = vector(SMALL, "own"),
		  *gone = distributed(SMALL, 0, 9);
	assert_ok(rill_unregister(gone));
	set_value(data, 1);
	rill_task task = { .codelet = &set, .uses = { { data, RILL_W } }, VALUE(2) };
	assert_fails(rill_mpi_distribute(data, RANKS, 0), -EINVAL, "no rank 4", "0 to 3");
	assert_fails(rill_mpi_distribute(NULL, 0, 0), -EINVAL, "rill_mpi_distribute");
	assert_fails(rill_mpi_move(data, RILL_MPI_ALL), -EINVAL, "no rank -1");
	assert_fails(rill_mpi_fetch(data, RILL_MPI_AUTO), -EINVAL, "no rank -2");
	assert_fails(rill_mpi_fetch(gone, 0), -EINVAL, "rill_mpi_fetch");
	assert_fails(rill_mpi_gather((rill_data *[]){ data, own }, 2, 1), -EINVAL, "\"own\" has no owner");
	assert_fails(rill_mpi_scatter(NULL, 1, 0), -EINVAL, "NULL");
	assert_fails(rill_mpi_forget(own), -EINVAL, "no owner");
	assert_fails(rill_mpi_submit(NULL, 0), -EINVAL, "NULL");
	assert_fails(rill_mpi_submit(&(rill_task){ .reserved = { 1 } }, 0), -EINVAL, "`reserved`");
	assert_fails(rill_mpi_submit(&task, -3), -EINVAL, "no rank -3");
	assert_fails(rill_mpi_submit(&(rill_task){ .codelet = &set, .more_count = 1 }, 0), -EINVAL, "NULL");
	assert_fails(rill_mpi_before_task(task.uses, 1, NULL), -EINVAL, "`rank`");
	assert_fails(rill_mpi_after_task(task.uses, 1, RILL_MPI_AUTO, 0), -EINVAL, "no rank -2");
	assert_fails(rill_mpi_send(data, RILL_MPI_ALL, 0, NULL), -EINVAL, "no rank -1");
	assert_fails(rill_mpi_receive(NULL, 0, 0, NULL), -EINVAL, "rill_mpi_receive");
	assert_fails(rill_mpi_get_data(data, 0, NULL), -EINVAL, "`info`");
	assert_fails(rill_mpi_get_stats(NULL), -EINVAL, "`stats`");
	assert_ok(rill_recording_begin());
	assert_fails(rill_mpi_submit(&task, 0), -EINVAL, "recording");
	assert_ok(rill_recording_end(&recording));
	rill_recording_destroy(recording);
	assert_equal(rill_run_on_workers((rill_place){ RILL_ON_WORKER, 0 }, wait_in_codelet, NULL), 7);
	rill_wait_all();
	assert_ok(rill_mpi_get_data(data, 1, &info));
	assert_true(info.owner == 0 && !info.has_copy);
	assert_ok(rill_mpi_get_data(own, rank, &info));
	assert_true(info.owner == -1 && info.has_copy);
	assert_ok(rill_mpi_wait_all());
	assert_true(!stats().sent && (rank || value_here(data) == 1));
	assert_still_works();
}
