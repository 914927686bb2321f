/* What does and does not order two accesses. */
#include "fixture.h"

struct pair {
	cudaStream_t first, second;
	cudaEvent_t event;
	int *value;
};

/* Two streams of device 0, with a write on the first. */
static struct pair write_on_first(void)
{
	struct pair pair = { new_stream(0), new_stream(0), new_event(0), new_ints(0, 1024) };

	touch_int(pair.first, pair.value, FAKE_CUDA_WRITE);
	return pair;
}

TEST_EACH(unordered_accesses_race_unless_both_read, 4)
{
	reset_fake(.devices = 1);
	int *value = new_ints(0, 1);

	touch_int(new_stream(0), value, _i & 1 ? FAKE_CUDA_WRITE : FAKE_CUDA_READ);
	touch_int(new_stream(0), value, _i & 2 ? FAKE_CUDA_WRITE : FAKE_CUDA_READ);
	assert_violations(FAKE_CUDA_RACE, _i != 0);
}

TEST_CHECK(a_stream_orders_its_own_work, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();

	touch_int(wrong ? pair.second : pair.first, pair.value, FAKE_CUDA_READ);
}

TEST_CHECK(waits_are_transitive, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();
	cudaStream_t between = new_stream(0);

	if (!wrong)
		order_streams(pair.first, between);
	order_streams(between, pair.second);
	touch_int(pair.second, pair.value, FAKE_CUDA_READ);
}

TEST_CHECK(a_wait_binds_to_the_record_before_it, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();

	assert_cuda(cudaEventRecord(pair.event, pair.first));
	touch_int(pair.first, pair.value + 1, FAKE_CUDA_WRITE);
	assert_cuda(cudaStreamWaitEvent(pair.second, pair.event, 0));
	assert_cuda(cudaEventRecord(pair.event, pair.first));
	touch_int(pair.second, pair.value + wrong, FAKE_CUDA_READ);
}

TEST_CHECK(an_event_never_recorded_orders_nothing, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();

	if (!wrong)
		assert_cuda(cudaEventRecord(pair.event, pair.first));
	assert_cuda(cudaStreamWaitEvent(pair.second, pair.event, 0));
	touch_int(pair.second, pair.value, FAKE_CUDA_READ);
}

TEST_CHECK(waits_can_be_ignored, FAKE_CUDA_RACE)
{
	reset_fake(.ignore_waits = wrong);
	struct pair pair = write_on_first();

	order_streams(pair.first, pair.second);
	touch_int(pair.second, pair.value, FAKE_CUDA_READ);
}

TEST_EACH(what_the_host_has_seen_finish_is_ordered, 5)
{
	reset_fake(.not_ready_percent = 50);
	struct pair pair = write_on_first();

	assert_cuda(cudaEventRecord(pair.event, pair.first));
	while (_i == 0 && cudaEventQuery(pair.event) != cudaSuccess)
		continue;
	while (_i == 1 && cudaStreamQuery(pair.first) != cudaSuccess)
		continue;
	if (_i == 2)
		assert_cuda(cudaEventSynchronize(pair.event));
	if (_i == 3)
		assert_cuda(cudaStreamSynchronize(pair.first));
	if (_i == 4)
		assert_cuda(cudaDeviceSynchronize());
	touch_int(pair.second, pair.value, FAKE_CUDA_WRITE);
	assert_violations(FAKE_CUDA_RACE, 0);
}

TEST(work_that_has_run_unseen_still_races)
{
	reset_fake(.devices = 1);
	struct pair pair = write_on_first();

	append_digit(pair.second, new_pinned_ints(1), 1, 1000000000);
	assert_cuda(cudaStreamSynchronize(pair.second));
	ck_assert_int_eq(fake_cuda_get_stats().kernels_run, 2);
	touch_int(pair.second, pair.value, FAKE_CUDA_READ);
	assert_violations(FAKE_CUDA_RACE, 1);
}

TEST_CHECK(a_later_read_does_not_hide_a_write, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();

	if (!wrong)
		order_streams(pair.first, pair.second);
	touch_int(pair.first, pair.value, FAKE_CUDA_READ);
	touch_int(pair.second, pair.value, FAKE_CUDA_READ);
}

TEST_CHECK(a_new_stream_does_not_follow_a_destroyed_one, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();

	if (!wrong)
		assert_cuda(cudaStreamSynchronize(pair.first));
	assert_cuda(cudaStreamDestroy(pair.first));
	touch_int(new_stream(0), pair.value, FAKE_CUDA_READ);
}

TEST_CHECK(a_peer_copy_must_wait_for_its_source, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();
	cudaStream_t peer = new_stream(1);

	if (!wrong)
		order_streams(pair.first, peer);
	assert_cuda(cudaMemcpyPeerAsync(new_ints(1, 1), 1, pair.value, 0, sizeof(int), peer));
}

TEST_CHECK(copies_race_on_pinned_memory, FAKE_CUDA_RACE)
{
	struct pair pair = write_on_first();
	int *stage = new_pinned_ints(1);

	assert_cuda(cudaMemcpyAsync(stage, pair.value, sizeof(int), cudaMemcpyDefault, pair.first));
	if (!wrong)
		order_streams(pair.first, pair.second);
	assert_cuda(cudaMemcpyAsync(pair.value + 1, stage, sizeof(int), cudaMemcpyDefault, pair.second));
}

TEST_CHECK(a_copy_from_pageable_memory_may_outlast_the_call, FAKE_CUDA_RACE)
{
	int *value = new_ints(0, 1);

	assert_cuda(cudaMemcpy(value, &(int){ 1 }, sizeof(int), cudaMemcpyHostToDevice));
	if (!wrong)
		assert_cuda(cudaDeviceSynchronize());
	touch_int(new_stream(0), value, FAKE_CUDA_READ);
}

enum { AREA = 64 };

/* The nth of the strided ranges within the first AREA bytes, and a mask of the bytes that it holds. */
static struct fake_cuda_range nth_range(const char *base, unsigned n, uint64_t *mask)
{
	size_t offset = n % 11;
	size_t size = 1 + n / 11 % 3;
	size_t rows = 1 + n / 33 % 4;
	size_t pitch = size + n / 132 % 7;

	*mask = 0;
	for (size_t row = 0; row < rows; row++)
		*mask |= ((UINT64_C(1) << size) - 1) << (offset + row * pitch);
	return (struct fake_cuda_range){ base + offset, size, FAKE_CUDA_WRITE, rows, pitch };
}

TEST(strided_ranges_race_exactly_when_they_share_a_byte)
{
	enum { PAIRS = 3000 };
	int overlaps = 0;

	reset_fake(.devices = 1);
	const char *base = (const char *)new_ints(0, AREA);
	cudaStream_t streams[] = { new_stream(0), new_stream(0) };

	for (unsigned n = 0; n < PAIRS; n++) {
		uint64_t masks[2];

		touch(streams[0], nth_range(base, n, &masks[0]));
		touch(streams[1], nth_range(base, n * 2654435761U >> 7, &masks[1]));
		overlaps += (masks[0] & masks[1]) != 0;
		assert_violations(FAKE_CUDA_RACE, overlaps);
		cudaDeviceSynchronize();
	}
	ck_assert(overlaps > PAIRS / 10 && overlaps < PAIRS - PAIRS / 10);
}
