/* Short tasks whose copies a worker starts together. */
#include "rig.h"

#include "device/link.h"

enum { COUNT = 64, GROUP = 16, SMALL = 1 << 10 };

static rill_data *blocks[COUNT];
static atomic_int calls;
static int pausing_call;

static void add_one(void *const *data, const void *arg)
{
	(void)arg;
	++*(int *)data[0];
}

static int launch_increment(const rill_call *call)
{
	struct fake_cuda_range range = { .ptr = call->data[0].ptr,
					 .size = call->data[0].shape[0],
					 .access = FAKE_CUDA_READ_WRITE };
	fake_cuda_launch(call->stream,
			 &(struct fake_cuda_kernel){ .run = add_one, .ranges = &range, .range_count = 1 });
	return ++calls == pausing_call ? rill_pause() : 0;
}

static const rill_codelet increment = { .name = "increment", .cuda = launch_increment };

/* All are ready by the time the worker sees the first. Block `spoilt` has no value, unless that is -1. */
static void run_increments(size_t device_limit, int spoilt)
{
	start_machine(.ncuda = 1, .ncpu = 1, .device_limit = device_limit);
	for (int i = 0; i < SERIES_LENGTH; i++)
		link_record(link_between(RILL_HOST, 1), MICROSECOND, SMALL);
	for (int i = 0; i < COUNT; i++)
		blocks[i] = new_block(SMALL);
	teach(&increment, blocks[0], RILL_CUDA, MICROSECOND);
	if (spoilt >= 0) {
		submit_failure(blocks[spoilt], RILL_RW);
		ck_assert_int_eq(rill_wait_all(), TEST_FAILURE);
	}
	assert_ok(rill_pause());
	for (int i = 0; i < COUNT; i++)
		submit(.codelet = &increment, .uses = { { blocks[i], RILL_RW } });
	assert_ok(rill_resume());
}

static void check_values_but(int spoilt)
{
	for (int i = 0; i < COUNT; i++)
		if (i != spoilt)
			ck_assert_int_eq(read_int(blocks[i]), 1);
}

TEST(short_tasks_share_a_batch_of_copies)
{
	run_increments(0, -1);
	assert_ok(rill_wait_all());
	ck_assert_uint_eq(stats_now().copies_in, COUNT);
	ck_assert_uint_ge(fake_cuda_calls("cudaMemcpyBatchAsync"), 1);
	ck_assert_uint_le(fake_cuda_calls("cudaMemcpyBatchAsync") + fake_cuda_calls("cudaMemcpyAsync"),
			  COUNT / 2);
	check_values_but(-1);
	assert_ok(rill_shutdown());
}

TEST(a_group_never_pushes_out_its_own_data)
{
	run_increments((size_t)GROUP / 2 * SMALL, -1);
	assert_ok(rill_wait_all());
	ck_assert_uint_eq(stats_now().copies_in, COUNT);
	check_values_but(-1);
	assert_ok(rill_shutdown());
}

TEST(a_member_without_its_input_fails_alone)
{
	enum { SPOILT = 5 };

	run_increments(0, SPOILT);
	rill_wait_all();
	ck_assert_int_eq(calls, COUNT - 1);
	ck_assert_uint_eq(stats_now().copies_in, COUNT - 1);
	check_values_but(SPOILT);
	rill_shutdown();
}

TEST(a_pause_holds_the_rest_of_a_group_until_the_resume)
{
	pausing_call = 3;
	run_increments(0, -1);
	wait_until(calls >= pausing_call);
	wait_until_workers_sleep();
	ck_assert_int_eq(calls, pausing_call);
	ck_assert_uint_eq(stats_now().copies_in, GROUP);
	assert_ok(rill_resume());
	check_values_but(-1);
	assert_ok(rill_shutdown());
}
