/* What rill asks of the allocator, and when it touches a block again. */
#include "device/fake/inspect.h"
#include "support/threads.h"

#include <rill_layout.h>

enum { INTS = 4096, BYTES = INTS * sizeof(int), SLACK = 512 };

/* The pause holds the peer copy back for certain until the block's next user has been submitted. */
TEST_EACH(the_only_block_is_reused_behind_the_copy_that_reads_it, 2)
{
	bool dropped = _i == 1;

	start_gpus(.ncuda = 2, .workers_per_gpu = 2, .device_limit = BYTES + SLACK);
	rill_data *first = register_ints(NULL, INTS);
	rill_data *second = register_ints(NULL, INTS);
	int workers = node_info(1).first_worker;

	fake_cuda_pause();
	submit_update(ON_WORKER(workers), first, NULL, ((struct step){ .ramp = 1, .microseconds = SLOW }));
	submit_update(ON_GPU(1), first, NULL, ADD(1));
	await_launches(2);
	if (dropped)
		assert_ok(rill_unregister_async(first));
	submit_update(ON_WORKER(workers + 1), second, NULL, FILL(7));
	fake_cuda_resume();
	assert_data(second, 7, 0);
	if (!dropped)
		assert_data(first, 1, 1);
	ck_assert_uint_le(fake_cuda_get_stats().peak_device_bytes[0], BYTES + SLACK);
	stop_gpus();
}

static int measure_ints(const void *descriptor, size_t *bytes)
{
	(void)descriptor;
	*bytes = BYTES;
	return 0;
}

static int place_and_clear(void *descriptor, void *block, int node)
{
	(void)node;
	*(void **)descriptor = memset(block, 0, BYTES);
	return 0;
}

static int copy_ints(const rill_transfer *transfer)
{
	return rill_transfer_bytes(transfer, *(void **)transfer->to, *(void *const *)transfer->from, BYTES);
}

static void write_on_host(void *data)
{
	assert_ok(rill_acquire(data, RILL_W, NULL));
	assert_ok(rill_release(data));
}

TEST(a_layout_that_writes_its_block_waits_for_the_copy_that_reads_it)
{
	static const rill_custom_layout layout = { .descriptor_size = sizeof(void *),
						   .measure = measure_ints,
						   .place = place_and_clear,
						   .copy = copy_ints,
						   .place_writes_on_host = 1 };
	struct test_thread writer;
	rill_data *cleared;

	start_gpus(.ncuda = 1, .workers_per_gpu = 1);
	rill_data *first = register_ints(NULL, INTS), *seen = register_ints(NULL, INTS);
	assert_ok(rill_register_custom(&cleared, &layout, &(void *){ NULL }, RILL_NO_NODE));
	submit_update(ON_CPU, first, NULL, RAMP(5));
	fake_cuda_pause();
	submit_update(ON_GPU(0), seen, first, FILL(0));
	await_launches(1);
	assert_ok(rill_unregister_async(first));
	wait_until(!node_info(RILL_HOST).used);
	start_thread(&writer, write_on_host, cleared);
	wait_until_blocked(&writer);
	fake_cuda_resume();
	join_thread(&writer);
	assert_data(seen, 5, 1);
	stop_gpus();
}

static uint64_t allocator_calls(void)
{
	return fake_cuda_calls("cudaMalloc") + fake_cuda_calls("cudaHostAlloc") +
	       fake_cuda_calls("cudaHostRegister");
}

TEST(temporaries_in_a_loop_stop_allocating_and_pinning)
{
	enum { WARM_UP = 5, ROUNDS = 200 };
	uint64_t warm = 0;

	start_gpus(.ncuda = 2, .workers_per_gpu = 1, .enable_gpu_direct = RILL_OFF);
	for (int round = 0; round < ROUNDS; round++) {
		rill_data *data = register_ints(NULL, INTS / 16);

		submit_update(ON_GPU(0), data, NULL, FILL(round));
		submit_update(ON_GPU(1), data, NULL, ADD(1));
		assert_data(data, round + 1, 0);
		assert_ok(rill_unregister(data));
		if (round == WARM_UP)
			warm = allocator_calls();
	}
	ck_assert_int_eq(allocator_calls(), warm);
	stop_gpus();
}

TEST(a_temporary_invalidated_and_rewritten_in_a_loop_keeps_its_blocks)
{
	enum { WARM_UP = 5, ROUNDS = 100 };
	uint64_t warm = 0;
	void *block = NULL;

	start_gpus(.ncuda = 1, .workers_per_gpu = 1);
	rill_data *data = register_ints(NULL, INTS);
	for (int round = 0; round < ROUNDS; round++) {
		rill_replica_info replica;

		submit_update(ON_GPU(0), data, NULL, FILL(round));
		assert_data(data, round, 0);
		assert_ok(rill_get_replica(data, 1, &replica));
		assert_ok(rill_invalidate(data));
		if (round == WARM_UP) {
			warm = allocator_calls();
			block = replica.view.ptr;
		}
		ck_assert(round < WARM_UP || replica.view.ptr == block);
	}
	ck_assert_int_eq(allocator_calls(), warm);
	stop_gpus();
}

enum { TEMPORARIES = 2000, MAX_PENDING = 64 };

static void make_temporaries(void *made)
{
	for (int i = 0; i < TEMPORARIES; i++) {
		rill_data *data = register_ints(NULL, INTS / 64);

		submit_update(ON_GPU(0), data, NULL, FILL(i));
		assert_ok(rill_unregister_async(data));
		atomic_fetch_add((atomic_int *)made, 1);
	}
}

TEST(temporaries_made_faster_than_the_gpu_consumes_them_hold_the_submitter)
{
	struct test_thread submitter;
	atomic_int made = 0;

	start_gpus(.ncuda = 1, .max_pending = MAX_PENDING);
	fake_cuda_pause();
	start_thread(&submitter, make_temporaries, &made);
	await_launches(1);
	wait_until_blocked(&submitter);
	ck_assert_int_lt(made, TEMPORARIES / 4);
	fake_cuda_resume();
	join_thread(&submitter);
	assert_ok(rill_wait_all());
	ck_assert_int_eq(fake_cuda_get_stats().kernels_run, TEMPORARIES);
	ck_assert_int_eq(node_info(1).used, 0);
	stop_gpus();
}
