/* The calls of rill_library.h. */
#include "support/tasks.h"
#include "support/threads.h"

#include <rill_library.h>
#include <stdlib.h>

struct borrower {
	rill_grant grant;
	char cause[200];
	atomic_bool is_granted;
};

static void note_grant(const rill_grant *grant, void *arg)
{
	struct borrower *borrower = arg;
	borrower->grant = *grant;
	snprintf(borrower->cause, sizeof borrower->cause, "%s", grant->status ? rill_last_error() : "");
	borrower->is_granted = true;
}

#define try_lend(borrower, ...)                                                                              \
	rill_lend(&(rill_loan_request){ .granted = note_grant, .arg = (borrower), __VA_ARGS__ })
#define lend(borrower, ...) assert_ok(try_lend(borrower, __VA_ARGS__))

static void give_back(struct borrower *borrower)
{
	wait_until(borrower->is_granted);
	assert_ok(rill_loan_return(borrower->grant.loan, 0));
}

TEST(a_loan_has_its_place_in_the_order_until_it_is_returned)
{
	start_cpus(2);
	int value = 1;
	struct borrower borrower = { 0 };
	rill_data *data = register_int(&value, "x");
	rill_event *after = new_event(), *done = new_event();
	submit_add(data, 2);
	lend(&borrower, .data = data, .access = RILL_RW, .after = after, .done = done);
	submit_add(data, 5);
	let_ready_tasks_run();
	ck_assert(!borrower.is_granted);
	assert_ok(rill_event_trigger(after, 0, NULL));
	wait_until(borrower.is_granted);
	let_ready_tasks_run();
	ck_assert(!rill_event_has_fired(done));
	ck_assert_uint_ge(rill_unfinished_count(), 2);
	*(int *)borrower.grant.view.ptr *= 10;
	give_back(&borrower);
	assert_ok(finish_event(done));
	ck_assert_int_eq(read_int(data), 35);
	rill_event_destroy(after);
	stop_rill();
}

TEST(failures_pass_into_and_out_of_loans)
{
	start_cpus(1);
	struct borrower reader = { 0 }, writer = { 0 };
	rill_data *data = register_int(NULL, "x");
	submit_failure(data, RILL_W);
	lend(&reader, .data = data, .access = RILL_R);
	lend(&writer, .data = data, .access = RILL_W);
	wait_until(reader.is_granted);
	ck_assert_int_eq(reader.grant.status, TEST_FAILURE);
	assert_contains(reader.cause, "out of luck");
	assert_fails(rill_loan_pack(reader.grant.loan, &(int){ 0 }), -EINVAL, "no view");
	give_back(&reader);
	wait_until(writer.is_granted);
	ck_assert_int_eq(writer.grant.status, 0);
	assert_ok(rill_loan_return(writer.grant.loan, rill_fail(7, "lost on the way")));
	assert_fails(rill_acquire(data, RILL_R, NULL), 7, "lost on the way");
	assert_fails(rill_wait_all(), TEST_FAILURE, "out of luck");
	stop_rill();
}

TEST(packing_closes_the_gaps_and_unpacking_spares_them)
{
	start_cpus(1);
	int home[] = { 1, 2, -1, 3, 4, -1 };
	_Alignas(256) int packed[4] = { 0 };
	struct borrower borrower = { 0 };
	rill_data *data;
	assert_ok(rill_register(&data, rill_matrix(home, 2, 2, 3, sizeof(int))));
	lend(&borrower, .data = data, .access = RILL_RW);
	wait_until(borrower.is_granted);
	assert_ok(rill_loan_pack(borrower.grant.loan, packed));
	ck_assert(memcmp(packed, (int[]){ 1, 2, 3, 4 }, sizeof packed) == 0);
	packed[2] = 9;
	assert_ok(rill_loan_unpack(borrower.grant.loan, packed));
	give_back(&borrower);
	assert_ok(rill_unregister(data));
	ck_assert(memcmp(home, (int[]){ 1, 2, -1, 9, 4, -1 }, sizeof home) == 0);
	stop_rill();
}

/* A quarter of the limit is one piece of data. */
TEST(loans_take_turns_at_a_host_limit_and_the_oldest_goes_ahead)
{
	enum { SIZE = 64 << 10, COUNT = 4 };
	char folder[] = "spill-XXXXXX";
	ck_assert(mkdtemp(folder));
	start_rill(.ncpu = 1, .ncuda = RILL_NONE, .nopencl = RILL_NONE, .host_limit = (size_t)4 * SIZE,
		   .spill_dir = folder);
	struct borrower borrowers[COUNT] = { 0 };
	rill_event *late = new_event();
	for (int i = 0; i < COUNT; i++) {
		rill_data *data;
		assert_ok(rill_register(&data, rill_vector(NULL, SIZE, 1)));
		lend(&borrowers[i], .data = data, .access = RILL_W, .after = i ? NULL : late);
		wait_until(i != 1 || borrowers[i].is_granted);
	}
	assert_ok(rill_event_trigger(late, 0, NULL));
	give_back(&borrowers[0]);
	for (int i = 1; i < COUNT; i++) {
		wait_until(borrowers[i].is_granted);
		let_ready_tasks_run();
		ck_assert_int_eq(borrowers[i].grant.status, 0);
		ck_assert(i == COUNT - 1 || !borrowers[i + 1].is_granted);
		give_back(&borrowers[i]);
	}
	rill_event_destroy(late);
	stop_rill();
	ck_assert_int_eq(rmdir(folder), 0);
}

TEST(bad_loans_are_refused)
{
	start_cpus(1);
	struct borrower borrower = { 0 };
	rill_data *data = register_int(NULL, "x");
	rill_event *event = new_event();
	assert_fails(rill_lend(NULL), -EINVAL, "request");
	assert_fails(try_lend(&borrower, .access = RILL_R), -EINVAL, "rill_lend");
	assert_fails(try_lend(&borrower, .data = data, .access = RILL_REDUCE), -EINVAL, "access");
	assert_fails(try_lend(&borrower, .data = data, .access = RILL_W, .node = 5), -EINVAL, "node");
	assert_fails(try_lend(&borrower, .data = data, .access = RILL_W, .after = event, .done = event),
		     -EINVAL, "`after`");
	assert_fails(rill_lend(&(rill_loan_request){ .data = data, .access = RILL_W }), -EINVAL, "`granted`");
	assert_fails(rill_loan_return(NULL, 0), -EINVAL, "loan");
	ck_assert(!borrower.is_granted);
	lend(&borrower, .data = data, .access = RILL_W, .or_nodes = ~UINT64_C(1));
	give_back(&borrower);
	ck_assert_int_eq(borrower.grant.node, RILL_HOST);
	rill_event_destroy(event);
	stop_rill();
}

static void count_end(void *annex)
{
	++*(atomic_int *)annex;
}

TEST(an_annex_ends_once_with_its_handle)
{
	start_cpus(1);
	atomic_int ends = 0;
	for (int i = 0; i < 2; i++) {
		rill_data *data = register_int(NULL, "x");
		ck_assert_ptr_null(rill_get_annex(data, count_end));
		assert_ok(rill_set_annex(data, &ends, count_end));
		ck_assert_ptr_eq(rill_get_annex(data, count_end), &ends);
		assert_ok(i ? 0 : rill_unregister(data));
		ck_assert_int_eq(ends, 1);
	}
	ck_assert_ptr_null(rill_get_annex(NULL, count_end));
	stop_rill();
	ck_assert_int_eq(ends, 2);
}

static void count_ten_ends(void *annex)
{
	*(atomic_int *)annex += 10;
}

TEST(a_library_neither_gets_nor_replaces_the_annex_of_another)
{
	start_cpus(1);
	atomic_int ends = 0;
	rill_data *data = register_int(NULL, "x");
	assert_fails(rill_set_annex(data, &ends, NULL), -EINVAL, "`end` is NULL");
	assert_ok(rill_set_annex(data, &ends, count_end));
	ck_assert_ptr_null(rill_get_annex(data, count_ten_ends));
	assert_fails(rill_set_annex(data, &ends, count_ten_ends), -EBUSY, "another library");
	assert_ok(rill_set_annex(data, NULL, count_end));
	assert_ok(rill_set_annex(data, &ends, count_ten_ends));
	stop_rill();
	ck_assert_int_eq(ends, 10);
}

static int add_second(const rill_call *call)
{
	*int_at(call, 0) += *int_at(call, 1);
	return 0;
}

TEST(a_temporary_like_some_data_can_be_merged_into_it)
{
	static const rill_codelet merge = { .name = "merge", .cpu = add_second };
	start_cpus(1);
	int value = 4;
	char text[40];
	rill_data_info info;
	rill_data *data = register_int(&value, "sum"), *addend;
	assert_ok(rill_register_like(&addend, data));
	assert_ok(rill_get_data(addend, &info));
	ck_assert(info.bytes == sizeof value && info.is_temporary && !info.custom);
	assert_ok(rill_get_data(data, &info));
	ck_assert(!info.is_temporary);
	rill_describe_data(data, text, sizeof text);
	ck_assert_str_eq(text, "data \"sum\"");
	submit_set(addend, 3);
	assert_fails(rill_merge(data, addend), -EINVAL, "\"sum\" has no `merge`");
	assert_ok(rill_set_reduction(data, (rill_reduction){ .init = &do_nothing, .merge = &merge }));
	assert_fails(rill_merge(data, data), -EINVAL, "other data");
	assert_ok(rill_merge(data, addend));
	ck_assert_int_eq(read_int(data), 7);
	stop_rill();
}

static bool is_idle(rill_activity *activity)
{
	assert_ok(rill_get_activity(activity));
	return activity->is_idle;
}

TEST(a_loan_that_is_out_leaves_rill_idle_and_a_pause_does_not)
{
	int value = 0;
	rill_activity before, after;
	struct borrower borrower = { 0 };
	assert_fails(rill_get_activity(&before), -EPERM, "rill_init");
	start_rill(.ncpu = 1, .ncuda = RILL_NONE, .nopencl = RILL_NONE, .stall_after = 77, .watchdog = 88);
	assert_fails(rill_get_activity(NULL), -EINVAL, "activity");
	lend(&borrower, .data = register_int(&value, "x"), .access = RILL_R);
	wait_until(is_idle(&before));
	ck_assert(before.stall_after == 77 && before.watchdog == 88);
	give_back(&borrower);
	assert_ok(rill_pause());
	ck_assert(!is_idle(&after));
	ck_assert_uint_gt(after.changes, before.changes);
	assert_ok(rill_resume());
	stop_rill();
}
