/* Accesses that may run in any order: commuting ones, and those opted out of the inferred order. */
#include "support/tasks.h"
#include "support/threads.h"

#include <sched.h>

enum way { COMMUTING, OPTED_OUT_HANDLE, UNORDERED_ACCESS, WAY_COUNT };

/* Returns the access that updates the data in that way. */
static rill_access loosen(rill_data *data, enum way way)
{
	static const rill_access accesses[WAY_COUNT] = { RILL_COMMUTE, RILL_RW, RILL_UNORDERED_RW };
	if (way == OPTED_OUT_HANDLE)
		assert_ok(rill_set_ordered(data, 0));
	return accesses[way];
}

static int append_cpu(const rill_call *call)
{
	*int_at(call, 0) = 10 * *int_at(call, 0) + *(const int *)call->arg;
	return 0;
}

static const rill_codelet append = { .name = "append", .cpu = append_cpu };

static void submit_append(rill_data *data, rill_access access, int digit, rill_event *after, rill_event *done)
{
	submit(.codelet = &append, .uses = { { data, access } }, RILL_ARG(digit), .after = &after,
	       .after_count = after != NULL, .done = done);
}

TEST_EACH(a_ready_task_overtakes_a_blocked_one, WAY_COUNT)
{
	int home = 0;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	rill_event *overtaken = new_event();
	rill_access access = loosen(x, _i);
	submit_append(x, access, 1, overtaken, NULL);
	submit_append(x, access, 2, NULL, overtaken);
	rill_event_destroy(overtaken);
	stop_rill();
	ck_assert_int_eq(home, 21);
}

static int increment_slowly_cpu(const rill_call *call)
{
	for (size_t use = 0; use < call->count; use++) {
		int before = *int_at(call, use);
		sched_yield();
		*int_at(call, use) = before + 1;
	}
	return 0;
}

/* Neighbours on a ring share a handle, and take their two in opposite orders. */
TEST_EACH(writers_exclude_each_other_and_never_deadlock, WAY_COUNT *POLICY_COUNT)
{
	enum { HANDLES = 5, ROUNDS = 100 };
	static const rill_codelet increment = { .name = "increment", .cpu = increment_slowly_cpu };
	int homes[HANDLES] = { 0 };
	rill_data *data[HANDLES];
	rill_access access = 0;
	start_policy(_i / WAY_COUNT, 4);
	for (int i = 0; i < HANDLES; i++) {
		data[i] = register_int(&homes[i], "fork");
		access = loosen(data[i], _i % WAY_COUNT);
	}
	for (int i = 0; i < HANDLES * ROUNDS; i++)
		submit(.codelet = &increment, .uses = { { data[(i + i % 2) % HANDLES], access },
							{ data[(i + 1 - i % 2) % HANDLES], access } });
	stop_rill();
	for (int i = 0; i < HANDLES; i++)
		ck_assert_int_eq(homes[i], 2L * ROUNDS);
}

TEST(a_run_of_commuting_tasks_keeps_its_place_among_other_accesses)
{
	int home = 0, seen = 0;
	start_cpus(3);
	rill_data *x = register_int(&home, "x"), *copy = register_int(&seen, "copy");
	rill_event *first = new_event(), *second = new_event();
	submit_append(x, RILL_RW, 1, first, NULL);
	submit_append(x, RILL_COMMUTE, 2, second, NULL);
	submit_append(x, RILL_COMMUTE, 2, NULL, NULL);
	submit_copy(x, copy);
	submit_append(x, RILL_COMMUTE, 3, NULL, NULL);
	let_ready_tasks_run();
	assert_ok(rill_event_trigger(first, 0, NULL));
	let_ready_tasks_run();
	assert_ok(rill_event_trigger(second, 0, NULL));
	rill_event_destroy(first);
	rill_event_destroy(second);
	stop_rill();
	ck_assert_int_eq(seen, 122);
	ck_assert_int_eq(home, 1223);
}

TEST_EACH(a_task_that_also_names_the_data_plainly_keeps_its_place, 4)
{
	int home = 0, digit = 2;
	rill_access both[2] = { RILL_RW, RILL_RW };
	both[_i % 2] = _i / 2 ? RILL_COMMUTE : RILL_UNORDERED_RW;
	start_cpus(3);
	rill_data *x = register_int(&home, "x");
	rill_event *first = new_event();
	submit_append(x, RILL_COMMUTE, 1, first, NULL);
	submit(.codelet = &append, .uses = { { x, both[0] }, { x, both[1] } }, RILL_ARG(digit));
	submit_append(x, RILL_COMMUTE, 3, NULL, NULL);
	let_ready_tasks_run();
	assert_ok(rill_event_trigger(first, 0, NULL));
	rill_event_destroy(first);
	stop_rill();
	ck_assert_int_eq(home, 123);
}

TEST(a_failed_commuting_task_gives_up_its_turn_and_marks_the_data)
{
	int home = 0;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	submit_failure(x, RILL_COMMUTE);
	submit_append(x, RILL_COMMUTE, 1, NULL, NULL);
	assert_fails(rill_unregister(x), TEST_FAILURE, "out of luck");
	ck_assert_int_eq(rill_wait_all(), TEST_FAILURE);
	stop_rill();
}

TEST(commuting_reads_so_it_needs_a_value)
{
	start_cpus(1);
	rill_data *x = register_int(NULL, "x");
	assert_fails(try_submit(.codelet = &do_nothing, .uses = { { x, RILL_COMMUTE } }), -ENODATA, "x");
	stop_rill();
}

TEST(accesses_from_before_a_change_of_ordering_come_first)
{
	int home = 0;
	start_cpus(3);
	rill_data *x = register_int(&home, "x");
	rill_event *first = new_event(), *second = new_event();
	submit_append(x, RILL_RW, 1, first, NULL);
	assert_ok(rill_set_ordered(x, 0));
	submit_append(x, RILL_RW, 2, NULL, NULL);
	submit_append(x, RILL_RW, 2, second, NULL);
	assert_ok(rill_set_ordered(x, 1));
	submit_append(x, RILL_RW, 3, NULL, NULL);
	let_ready_tasks_run();
	assert_ok(rill_event_trigger(first, 0, NULL));
	let_ready_tasks_run();
	assert_ok(rill_event_trigger(second, 0, NULL));
	ck_assert_int_eq(read_int(x), 1223);
	rill_event_destroy(first);
	rill_event_destroy(second);
	stop_rill();
}

TEST(unordered_readers_run_together_and_keep_a_writer_out)
{
	int home = 0;
	struct gate gates[2] = { 0 };
	atomic_int writes = 0;
	start_cpus(3);
	rill_data *x = register_int(&home, "x");
	hold_worker(&gates[0], x, RILL_UNORDERED_R);
	hold_worker(&gates[1], x, RILL_UNORDERED_R);
	submit(.codelet = &count_run, .uses = { { x, RILL_UNORDERED_W } }, POINTER_ARG(&writes));
	let_ready_tasks_run();
	ck_assert_int_eq(writes, 0);
	gates[0].open = gates[1].open = true;
	stop_rill();
	ck_assert_int_eq(writes, 1);
}

static int set_seven_cpu(const rill_call *call)
{
	*int_at(call, 0) = 7;
	return 0;
}

TEST(an_opted_out_temporary_may_be_read_by_a_task_submitted_before_its_writer)
{
	static const rill_codelet set_seven = { .name = "seven", .cpu = set_seven_cpu };
	start_cpus(2);
	rill_data *x = register_int(NULL, "x");
	rill_event *written = new_event(), *read = new_event();
	assert_ok(rill_set_ordered(x, 0));
	submit_append(x, RILL_RW, 1, written, read);
	submit(.codelet = &set_seven, .uses = { { x, RILL_W } }, .done = written);
	assert_ok(finish_event(read));
	assert_ok(finish_event(written));
	ck_assert_int_eq(read_int(x), 71);
	stop_rill();
}

TEST_EACH(unregistering_waits_for_every_kind_of_access, WAY_COUNT)
{
	int home = 0;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	rill_event *signal = new_event();
	submit_append(x, loosen(x, _i), 5, signal, NULL);
	assert_ok(rill_unregister_async(x));
	let_ready_tasks_run();
	assert_ok(rill_event_trigger(signal, 0, NULL));
	assert_ok(finish_event(signal));
	assert_ok(rill_wait_all());
	ck_assert_int_eq(home, 5);
	stop_rill();
}
