/* The calls behind the relay from one GPU to another. */
#include "inspect.h"

/* Runs the relay with the devices stopped until both kernels are enqueued. If the host waited for the
 * first kernel, or for a copy, this would hang. Returns whether every value came out as 2. */
static bool relay_while_paused(rill_config config)
{
	assert_ok(init_rill(config));

	int *values = alloc_ints(RELAY_INTS, true);
	rill_data *data = register_ints(values, RELAY_INTS);
	bool right = true;

	fake_cuda_pause();
	submit_relay(data);
	await_launches(2);
	fake_cuda_resume();
	assert_ok(rill_unregister(data));
	for (int i = 0; i < RELAY_INTS; i++)
		right &= values[i] == 2;
	free_ints(values, true);
	return right;
}

static void assert_direct_route(void)
{
	size_t copy = only_copy(0, 1);
	struct fake_cuda_entry consumer = entry_at(only_kernel(1));

	ck_assert_str_eq(entry_at(copy).function, "cudaMemcpyPeerAsync");
	ck_assert_int_eq(entry_at(copy).device, consumer.device);
	ck_assert_int_ne(entry_at(copy).stream, consumer.stream);
	ck_assert(waited_for(copy, only_kernel(0)));
	ck_assert(waited_for(only_kernel(1), copy));
	ck_assert(only_copy(FAKE_CUDA_HOST, 0) < copy && copy < only_copy(1, FAKE_CUDA_HOST));
	ck_assert_int_eq(fake_cuda_calls("cudaMemcpyAsync"), 2);
}

TEST(direct_is_one_peer_copy_between_two_event_waits)
{
	use_fake(.devices = 2);
	ck_assert(relay_while_paused((rill_config){ 0 }));
	assert_direct_route();
	ck_assert_int_eq(route_between(1, 2), RILL_ROUTE_PEER);
	ck_assert_uint_eq(fake_cuda_get_stats().enabled_peers, FAKE_CUDA_PAIR(0, 1) | FAKE_CUDA_PAIR(1, 0));
	stop_gpus();
}

TEST(staged_is_two_copies_through_pinned_memory)
{
	use_fake(.devices = 2);
	ck_assert(relay_while_paused((rill_config){ .enable_gpu_direct = RILL_OFF }));

	size_t out = only_copy(0, FAKE_CUDA_HOST);
	size_t in = only_copy(FAKE_CUDA_HOST, 1);

	ck_assert(waited_for(out, only_kernel(0)) && waited_for(in, out) && waited_for(only_kernel(1), in));
	ck_assert_int_eq(fake_cuda_calls("cudaMemcpyPeerAsync"), 0);
	ck_assert_int_eq(fake_cuda_get_stats().pageable_copies, 0);
	stop_gpus();
}

TEST(staging_is_pinned_even_if_the_home_is_not)
{
	use_fake(.devices = 2);
	assert_ok(init_rill((rill_config){ .enable_gpu_direct = RILL_OFF }));
	run_relay(false);
	ck_assert(!entry_at(only_copy(0, FAKE_CUDA_HOST)).pageable);
	ck_assert(!entry_at(only_copy(FAKE_CUDA_HOST, 1)).pageable);
	stop_gpus();
}

TEST_EACH(without_its_event_waits_the_relay_fails, 2)
{
	use_fake(.devices = 2, .ignore_waits = true, .tolerate_violations = true);
	ck_assert(!relay_while_paused((rill_config){ .enable_gpu_direct = _i ? RILL_ON : RILL_OFF }));
	ck_assert_int_gt(fake_cuda_get_stats().violations_of[FAKE_CUDA_RACE], 0);
	stop_rill();
}

TEST_EACH(a_pair_without_peer_access_still_uses_the_peer_copy, 3)
{
	const uint64_t both = FAKE_CUDA_PAIR(0, 1) | FAKE_CUDA_PAIR(1, 0);
	const uint64_t denied[] = { both, FAKE_CUDA_PAIR(0, 1), FAKE_CUDA_PAIR(1, 0) };

	use_fake(.devices = 3, .denied_peers = denied[_i]);
	ck_assert(relay_while_paused((rill_config){ 0 }));
	assert_direct_route();
	if (denied[_i] == both)
		ck_assert_int_eq(route_between(1, 2), RILL_ROUTE_PEER_COPY);
	ck_assert_int_eq(route_between(1, 3), RILL_ROUTE_PEER);
	stop_gpus();
}

TEST(peer_access_that_the_program_enabled_is_accepted)
{
	use_fake(.devices = 2);
	assert_cuda(cudaDeviceEnablePeerAccess(1, 0));
	ck_assert(relay_while_paused((rill_config){ 0 }));
	ck_assert(route_between(1, 2) == RILL_ROUTE_PEER && route_between(2, 1) == RILL_ROUTE_PEER);
	assert_cuda(cudaGetLastError());
	stop_gpus();
}

TEST(split_devices_use_the_peer_copy_with_one_gpu_at_both_ends)
{
	use_fake(.devices = 1);
	ck_assert(relay_while_paused((rill_config){ .cuda_split = 2 }));
	ck_assert_str_eq(entry_at(only_copy(0, 0)).function, "cudaMemcpyPeerAsync");
	ck_assert_int_eq(route_between(1, 2), RILL_ROUTE_PEER_COPY);
	stop_gpus();
}
