/* The order that rill infers from the tasks' accesses. */
#include "support/tasks.h"
#include "support/threads.h"

static const rill_access accesses[] = { RILL_R, RILL_W, RILL_RW };

/* Whether a task with these uses runs while an earlier one, which uses `data`, has not finished. */
static bool overtakes(rill_data *data, rill_access earlier, const rill_use *uses, size_t count)
{
	struct gate gate = { 0 };
	atomic_int runs = 0;
	hold_worker(&gate, data, earlier);
	submit(.codelet = &count_run, .more_uses = uses, .more_count = count, POINTER_ARG(&runs));
	let_ready_tasks_run();
	bool overtook = runs == 1;
	gate.open = true;
	assert_ok(rill_wait_all());
	ck_assert_int_eq(runs, 1);
	return overtook;
}

TEST_EACH(only_a_read_overtakes_a_read, 9)
{
	rill_access first = accesses[_i / 3], second = accesses[_i % 3];
	int home = 0;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	ck_assert_int_eq(overtakes(x, first, &(rill_use){ x, second }, 1),
			 first == RILL_R && second == RILL_R);
	stop_rill();
}

TEST(tasks_on_different_data_do_not_wait_for_each_other)
{
	int homes[2] = { 0 };
	start_cpus(2);
	rill_data *x = register_int(&homes[0], "x"), *y = register_int(&homes[1], "y");
	ck_assert(overtakes(x, RILL_RW, &(rill_use){ y, RILL_RW }, 1));
	stop_rill();
}

static int append_cpu(const rill_call *call)
{
	int expected = *(const int *)call->arg;
	if (*int_at(call, 0) != expected)
		return rill_fail(1, "task %d ran in place %d", expected, *int_at(call, 0));
	*int_at(call, 0) += 1;
	return 0;
}

TEST_EACH(a_chain_runs_in_submission_order_whatever_the_priorities, POLICY_COUNT)
{
	static const rill_codelet append = { .name = "append", .cpu = append_cpu };
	enum { LINKS = 5000 };
	int home = 0;
	start_policy(_i, 4);
	rill_data *x = register_int(&home, "x");
	for (int i = 0; i < LINKS; i++)
		submit(.codelet = &append, .uses = { { x, RILL_RW } }, RILL_ARG(i), .priority = i % 7 - 3);
	assert_ok(rill_unregister(x));
	ck_assert_int_eq(home, LINKS);
	stop_rill();
}

TEST_EACH(each_reader_sees_the_write_before_it, POLICY_COUNT)
{
	enum { READERS = 600, READERS_PER_WRITE = 25 };
	int home = 0, seen[READERS];
	start_policy(_i, 4);
	rill_data *x = register_int(&home, "x");
	for (int i = 0; i < READERS; i++) {
		if (i % READERS_PER_WRITE == 0)
			submit_set(x, i);
		submit_copy(x, register_int(&seen[i], "seen"));
	}
	stop_rill();
	for (int i = 0; i < READERS; i++)
		ck_assert_int_eq(seen[i], i - i % READERS_PER_WRITE);
}

TEST(a_write_waits_for_the_oldest_of_many_readers)
{
	struct gate gate = { 0 };
	atomic_int reads = 0, writes = 0;
	int home = 0;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	hold_worker(&gate, x, RILL_R);
	for (int i = 0; i < 1000; i++)
		submit(.codelet = &count_run, .uses = { { x, RILL_R } }, POINTER_ARG(&reads));
	submit(.codelet = &count_run, .uses = { { x, RILL_W } }, POINTER_ARG(&writes));
	wait_until(reads == 1000);
	let_ready_tasks_run();
	ck_assert_int_eq(writes, 0);
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(writes, 1);
}

TEST_EACH(one_write_releases_thousands_of_readers, POLICY_COUNT)
{
	struct gate gate = { 0 };
	atomic_int reads = 0;
	start_policy(_i, 3);
	rill_data *x = register_int(NULL, "x");
	hold_worker(&gate, x, RILL_W);
	for (int i = 0; i < 3000; i++)
		submit(.codelet = &count_run, .uses = { { x, RILL_R } }, POINTER_ARG(&reads));
	ck_assert_int_eq(reads, 0);
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(reads, 3000);
}

/* ---- Any number of handles ---- */

static int number_uses_cpu(const rill_call *call)
{
	for (size_t i = 0; i < call->count; i++)
		*int_at(call, i) += (int)i;
	return 0;
}

static const struct {
	int in_task, more;
} use_counts[] = {
	{ 1, 0 }, { RILL_INLINE_USES, 0 }, { RILL_INLINE_USES, 1 }, { 2, 3 }, { 0, 1 }, { 3, 2000 }
};

TEST_EACH(a_codelet_sees_every_use_in_order, LENGTH(use_counts))
{
	static const rill_codelet number_uses = { .name = "number", .cpu = number_uses_cpu };
	int in_task = use_counts[_i].in_task, count = in_task + use_counts[_i].more;
	int homes[count];
	rill_use uses[count];
	start_cpus(3);
	for (int i = 0; i < count; i++) {
		uses[i] = (rill_use){ register_int(&homes[i], "part"), RILL_RW };
		submit_set(uses[i].data, 1000);
	}
	rill_task task = { .codelet = &number_uses,
			   .more_uses = uses + in_task,
			   .more_count = count - in_task };
	memcpy(task.uses, uses, in_task * sizeof *uses);
	assert_ok(rill_submit(&task));
	memset(uses, 0, sizeof uses); /* the list is copied too */
	stop_rill();
	for (int i = 0; i < count; i++)
		ck_assert_int_eq(homes[i], 1000 + i);
}

TEST(each_of_many_uses_orders_the_task)
{
	enum { COUNT = 20 };
	int homes[COUNT] = { 0 };
	rill_use uses[COUNT];
	start_cpus(2);
	for (int i = 0; i < COUNT; i++)
		uses[i] = (rill_use){ register_int(&homes[i], "part"), RILL_R };
	for (int i = 0; i < COUNT; i++)
		ck_assert_msg(!overtakes(uses[i].data, RILL_W, uses, COUNT), "use %d did not wait", i);
	stop_rill();
}

/* ---- One handle twice ---- */

static int same_replica_cpu(const rill_call *call)
{
	for (size_t i = 1; i < call->count; i++)
		if (call->data[i].ptr != call->data[0].ptr)
			return rill_fail(1, "view %zu shows another replica", i);
	return call->count == *(const size_t *)call->arg ? 0 : rill_fail(1, "%zu views", call->count);
}

TEST_EACH(two_uses_of_one_handle_merge_their_modes, 9)
{
	static const rill_codelet same_replica = { .name = "same", .cpu = same_replica_cpu };
	size_t views = 2;
	start_cpus(2);
	rill_data *x = register_int(NULL, "x");
	rill_use uses[] = { { x, accesses[_i / 3] }, { x, accesses[_i % 3] } };
	submit_set(x, 1);
	submit(.codelet = &same_replica, .uses = { uses[0], uses[1] }, RILL_ARG(views));
	ck_assert_int_eq(overtakes(x, RILL_R, uses, 2), (uses[0].access | uses[1].access) == RILL_R);
	stop_rill();
}

TEST(a_handle_repeated_far_down_a_long_list_is_merged)
{
	enum { HANDLES = 100, COUNT = 3 * HANDLES };
	int homes[HANDLES] = { 0 };
	rill_use uses[COUNT];
	start_cpus(2);
	for (int i = 0; i < COUNT; i++)
		uses[i] = (rill_use){ i < HANDLES ? register_int(&homes[i], "part") : uses[i - HANDLES].data,
				      RILL_R };
	ck_assert(overtakes(uses[HANDLES - 1].data, RILL_R, uses, COUNT));
	uses[COUNT - 1].access = RILL_W;
	ck_assert(!overtakes(uses[HANDLES - 1].data, RILL_R, uses, COUNT));
	stop_rill();
}
