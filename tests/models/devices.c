/* Timing kernels and copies, on the fake's virtual clock. */
#include "rig.h"

#include <fake_cuda.h>

#define FAKE_BANDWIDTH 16e9

static int launch(const rill_call *call)
{
	fake_cuda_launch(call->stream,
			 &(struct fake_cuda_kernel){ .nanoseconds = *(const uint64_t *)call->arg });
	return 0;
}

static int nothing(const rill_call *call)
{
	(void)call;
	return 0;
}

static const rill_codelet kernel = { .name = "kernel", .cpu = nothing, .cuda = launch };

static void run_on(int node, rill_data *data, rill_access access, uint64_t nanoseconds)
{
	submit(.codelet = &kernel, .uses = { { data, access } }, RILL_ARG(nanoseconds),
	       .place = { RILL_ON_NODE, node });
	assert_ok(rill_wait_all());
}

/* Short launches are only sampled, so it takes many. */
static void run_until_known(size_t bytes, uint64_t nanoseconds)
{
	rill_data *data = temporary(bytes);
	for (int i = 0; i < 100000 && timing_of("kernel", RILL_CUDA, bytes).samples < FULL; i++)
		run_on(1, data, RILL_W, nanoseconds);
}

static rill_link_info link_info(int from, int to)
{
	rill_link_info info;
	assert_ok(rill_get_link(from, to, &info));
	return info;
}

/* Takes 4 MiB from the host through each GPU and back, a few times. */
static void send_round(void)
{
	void *home = NULL;
	rill_data *data;
	assert_ok(rill_host_alloc(&home, 4 * MIB));
	assert_ok(rill_register(&data, rill_vector(home, 4 * MIB, 1)));
	for (int round = 0; round < 4; round++)
		for (int node = 1; node <= rill_node_count(); node++)
			run_on(node % rill_node_count(), data, RILL_RW, 0);
	assert_ok(rill_unregister(data));
	assert_ok(rill_host_free(home));
}

TEST(a_kernel_is_timed_by_events_and_not_by_its_launch)
{
	start_storing_with_gpus(1);
	run_until_known(KIB, 7 * MS);
	run_until_known(MIB, 900 * MS);
	assert_near(timing_of("kernel", RILL_CUDA, KIB).nanoseconds, 7 * MS);
	assert_near(timing_of("kernel", RILL_CUDA, MIB).nanoseconds, 900 * MS);
	assert_time("kernel", RILL_CPU, KIB, 0);
	stop_rill();
	start_storing_with_gpus(1);
	assert_near(timing_of("kernel", RILL_CUDA, KIB).nanoseconds, 7 * MS);
	stop_rill();
}

TEST_EACH(a_slow_early_kernel_is_ignored, 3)
{
	start_storing_with_gpus(1);
	rill_data *data = temporary(KIB);
	for (int i = 0; i <= _i; i++)
		run_on(1, data, RILL_W, i == _i ? 2000 * MS : 5 * MS);
	run_until_known(KIB, 5 * MS);
	assert_near(timing_of("kernel", RILL_CUDA, KIB).nanoseconds, 5 * MS);
	stop_rill();
}

TEST(links_are_guessed_then_measured_then_remembered)
{
	start_storing_with_gpus(2);
	ck_assert(!link_info(RILL_HOST, 1).measured && link_info(RILL_HOST, 1).bandwidth > 0);
	send_round();
	for (int run = 0; run < 2; run++) {
		for (int from = 0; from < 3; from++) {
			ck_assert(link_info(from, (from + 1) % 3).measured);
			ck_assert_double_eq_tol(link_info(from, (from + 1) % 3).bandwidth, FAKE_BANDWIDTH,
						1e9);
		}
		ck_assert(!link_info(2, 1).measured && !link_info(RILL_HOST, 2).measured);
		stop_rill();
		start_storing_with_gpus(2);
	}
	stop_rill();
}

TEST(a_link_stays_with_its_gpu_when_they_are_renumbered)
{
	start_storing_with_gpus(2);
	send_round();
	stop_rill();
	start_rill(.ncpu = 1, .cuda_devices = "1,0", .model_dir = store_folder());
	ck_assert(link_info(RILL_HOST, 2).measured && !link_info(RILL_HOST, 1).measured);
	stop_rill();
}

TEST(a_staged_link_is_the_sum_of_its_hops)
{
	start_storing_with_gpus(2);
	send_round();
	stop_rill();
	start_rill(.ncpu = 1, .enable_gpu_direct = RILL_OFF, .model_dir = store_folder());
	ck_assert(link_info(2, 1).measured && !link_info(1, 2).measured);
	ck_assert_double_eq_tol(link_info(2, 1).bandwidth, FAKE_BANDWIDTH / 2, 1e9);
	ck_assert_uint_eq(link_info(2, 1).latency, 2 * link_info(2, RILL_HOST).latency);
	stop_rill();
}

TEST(link_speeds_of_format_1_still_load)
{
	start_storing_with_gpus(2);
	send_round();
	stop_rill();
	write_file(links_file(), read_file(FIXTURES "/format-1-links.models"));
	start_storing_with_gpus(2);
	assert_near(link_info(RILL_HOST, 1).bandwidth, 50e9);
	assert_near(link_info(2, 1).bandwidth, 200e9);
	assert_near(link_info(RILL_HOST, RILL_HOST).bandwidth, 10e9);
	ck_assert(!link_info(RILL_HOST, 2).measured);
	stop_rill();
}

TEST(other_hardware_has_other_timings)
{
	run_feeding("update", 5 * US);
	start_storing_with_gpus(1);
	assert_time("update", RILL_CPU, KIB, 0);
	ck_assert_int_eq(stored_count(), 0);
	feed("update", RILL_CPU, KIB, 70 * US, FULL);
	stop_rill();
	start_storing_with_gpus(4);
	assert_time("update", RILL_CPU, KIB, 70 * US);
	stop_rill();
	ck_assert_uint_eq(stored_time("update"), 5 * US);
}
