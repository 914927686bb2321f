/* What submitted tasks can do, replayed ones can. */
#include "replay/recorded.h"

#include <sched.h>

static int set_unless_negative(const rill_call *call)
{
	int value = *(const int *)call->arg;
	*int_at(call, 0) = value;
	return value < 0 ? rill_fail(TEST_FAILURE, "negative") : 0;
}

/* The three steps are one task that repeats. A write after the failure mends the data, and an update does
 * not. */
TEST_EACH(a_failure_skips_only_what_reads_it, 2)
{
	static const rill_codelet codelet = { .name = "set", .cpu = set_unless_negative };
	start_cpus(2);
	int a = 0, b = 0, c = 0;
	rill_data *data = register_int(&a, "a"), *reader = register_int(&b, "b"),
		  *other = register_int(&c, "c");
	struct outcome outcome = { 0 };
	begin_recording();
	for (int i = 0; i < 3; i++)
		submit(.codelet = &codelet, .uses = { { data, _i ? RILL_W : RILL_RW } }, .name = "setter",
		       RILL_ARG(((int[]){ 1, -1, 3 })[i]));
	submit(.codelet = &do_nothing, .uses = { { data, RILL_R }, { reader, RILL_RW } },
	       .callback = note_outcome, .callback_arg = &outcome);
	submit_add(other, 1);
	rill_recording *recording = end_recording();
	replay(recording);
	assert_fails(rill_wait_all(), TEST_FAILURE, "setter", "negative");
	ck_assert_int_eq(a, _i ? 3 : -1);
	ck_assert_int_eq(c, 1);
	ck_assert_int_eq(outcome.calls, 1);
	ck_assert_int_eq(outcome.status, _i ? 0 : TEST_FAILURE);
	ck_assert_uint_eq(stats_now().failed_tasks, _i ? 1 : 3);
	ck_assert_int_eq(rill_unregister(reader), _i ? 0 : TEST_FAILURE);
	ck_assert_int_eq(rill_unregister(data), _i ? 0 : TEST_FAILURE);
	rill_recording_destroy(recording);
	stop_rill();
}

static int count_then_await(const rill_call *call)
{
	++*int_at(call, 0);
	return pointer_arg(call) ? rill_complete_after(call, pointer_arg(call)) : 0;
}

TEST(a_postponed_step_holds_the_next_one_up)
{
	static const rill_codelet codelet = { .cpu = count_then_await };
	start_cpus(1);
	int count = 0;
	rill_data *data = register_int(&count, "count");
	rill_event *event = new_event();
	begin_recording();
	for (int i = 0; i < 4; i++)
		submit(.codelet = &codelet, .uses = { { data, RILL_RW } },
		       POINTER_ARG(i == 1 ? event : NULL));
	rill_recording *recording = end_recording();
	replay(recording);
	while (rill_unfinished_count() > 3)
		sched_yield();
	let_ready_tasks_run();
	ck_assert_int_eq(count, 2);
	assert_ok(rill_event_trigger(event, 0, NULL));
	ck_assert_int_eq(read_int(data), 4);
	rill_event_destroy(event);
	rill_recording_destroy(recording);
	stop_rill();
}

static int pause_at_second(const rill_call *call)
{
	return atomic_fetch_add((atomic_int *)pointer_arg(call), 1) == 1 ? rill_pause() : 0;
}

TEST(a_pause_stops_a_run_of_updates)
{
	static const rill_codelet codelet = { .cpu = pause_at_second };
	start_cpus(1);
	atomic_int calls = 0;
	rill_data *data = register_int(&(int){ 0 }, "data");
	begin_recording();
	for (int i = 0; i < 5; i++)
		submit(.codelet = &codelet, .uses = { { data, RILL_RW } }, POINTER_ARG(&calls));
	rill_recording *recording = end_recording();
	replay(recording);
	while (rill_unfinished_count() > 3)
		sched_yield();
	for (int i = 0; i < 100; i++)
		sched_yield();
	ck_assert_int_eq(calls, 2);
	assert_ok(rill_resume());
	assert_ok(rill_wait_all());
	ck_assert_int_eq(calls, 5);
	rill_recording_destroy(recording);
	stop_rill();
}

static int set_zero(const rill_call *call)
{
	*int_at(call, 0) = 0;
	return 0;
}

static int add_second(const rill_call *call)
{
	*int_at(call, 0) += *int_at(call, 1);
	return 0;
}

static const rill_codelet zero = { .cpu = set_zero }, add = { .cpu = add_second };

TEST(a_solver_step_with_parts_a_reduction_and_scratch)
{
	start_cpus(3);
	int values[4] = { 1, 2, 3, 4 }, total = 0;
	rill_data *vector, *parts[4], *sum = register_int(NULL, "sum"),
				      *scratch = register_int(NULL, "scratch");
	rill_data *running = register_int(&total, "total");
	assert_ok(rill_register(&vector, rill_vector(values, 4, sizeof(int))));
	assert_ok(rill_partition(vector, 0, 4, NULL, parts));
	assert_ok(rill_set_reduction(sum, (rill_reduction){ .init = &zero, .merge = &add }));
	begin_recording();
	assert_ok(rill_invalidate(sum));
	for (int i = 0; i < 4; i++)
		submit(.codelet = &add,
		       .uses = { { sum, RILL_REDUCE }, { parts[i], RILL_R }, { scratch, RILL_SCRATCH } });
	submit(.codelet = &add, .uses = { { running, RILL_COMMUTE }, { sum, RILL_R } });
	submit(.codelet = &add, .uses = { { running, RILL_COMMUTE }, { vector, RILL_R } });
	for (int i = 0; i < 4; i++)
		submit_add(parts[i], 1);
	rill_recording *recording = end_recording();
	for (int i = 0; i < 3; i++)
		replay(recording);
	ck_assert_int_eq(read_int(running), 10 + 1 + 14 + 2 + 18 + 3);
	rill_recording_destroy(recording);
	stop_rill();
}

TEST(data_may_be_partitioned_after_a_replay)
{
	start_cpus(2);
	int values[2] = { 0 };
	rill_data *vector, *parts[2];
	assert_ok(rill_register(&vector, rill_vector(values, 2, sizeof(int))));
	begin_recording();
	for (int digit = 1; digit <= 3; digit++)
		submit_digit(vector, digit);
	rill_recording *recording = end_recording();
	replay(recording);
	assert_ok(rill_partition(vector, 0, 2, NULL, parts));
	submit_digit(parts[0], 9);
	replay(recording);
	ck_assert_int_eq(read_int(parts[0]), 1239123);
	rill_recording_destroy(recording);
	stop_rill();
}

static int fill_first(const rill_call *call)
{
	*int_at(call, 0) = 5;
	return 0;
}

TEST(a_large_temporary_lives_and_dies_in_each_replay)
{
	static const rill_codelet fill = { .cpu = fill_first };
	start_cpus(2);
	int total = 0;
	rill_data *sum = register_int(&total, "sum"), *temporary;
	assert_ok(rill_register(&temporary, rill_vector(NULL, 1 << 16, sizeof(int))));
	begin_recording();
	submit(.codelet = &fill, .uses = { { temporary, RILL_W } });
	submit(.codelet = &fill, .uses = { { temporary, RILL_W } });
	submit(.codelet = &add, .uses = { { sum, RILL_RW }, { temporary, RILL_R } });
	assert_ok(rill_invalidate(temporary));
	rill_recording *recording = end_recording();
	for (int i = 0; i < 20; i++)
		replay(recording);
	assert_ok(rill_wait_all());
	ck_assert_int_eq(total, 100);
	rill_replica_info replica;
	assert_ok(rill_get_replica(temporary, RILL_HOST, &replica));
	ck_assert_ptr_null(replica.view.ptr);
	rill_recording_destroy(recording);
	stop_rill();
}

TEST(a_replay_behind_the_callers_own_hold_is_a_deadlock)
{
	start_cpus(1);
	int a = 0, b = 0;
	rill_data *held = register_int(&a, "held"), *result = register_int(&b, "result");
	begin_recording();
	submit_add(held, 1);
	submit_add(held, 1);
	submit_copy(held, result);
	rill_recording *recording = end_recording();
	assert_ok(rill_acquire(held, RILL_RW, NULL));
	replay(recording);
	assert_fails(rill_wait_data(result), -EDEADLK, "held");
	assert_ok(rill_release(held));
	ck_assert_int_eq(read_int(result), 2);
	rill_recording_destroy(recording);
	stop_rill();
}
