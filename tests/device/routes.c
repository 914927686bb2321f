/* The two routes between GPUs, and the settings that choose one. */
#include "support/programs.h"

#include <stdlib.h>

static void assert_relay_went(bool direct)
{
	rill_stats stats = stats_now();
	rill_route route = route_between(1, 2);

	ck_assert(direct ? route == RILL_ROUTE_PEER || route == RILL_ROUTE_PEER_COPY
			 : route == RILL_ROUTE_HOST_STAGE);
	ck_assert_int_eq(stats.copies_peer, direct);
	ck_assert_int_eq(stats.copies_staged, !direct);
	ck_assert_int_eq(direct ? stats.bytes_peer : stats.bytes_staged, RELAY_INTS * sizeof(int));
}

TEST_EACH(the_relay_gives_two_by_either_route, 4)
{
	bool direct = _i & 1;

	start_gpus(.ncuda = 2, .enable_gpu_direct = direct ? RILL_ON : RILL_OFF);
	run_relay(_i & 2);
	assert_relay_went(direct);
	ck_assert_int_eq(route_between(RILL_HOST, 1), RILL_ROUTE_IN);
	ck_assert_int_eq(route_between(2, RILL_HOST), RILL_ROUTE_OUT);
	ck_assert_int_eq(route_between(1, 1), RILL_ROUTE_NONE);
	stop_gpus();
}

static const struct {
	const char *plain, *prefixed;
	int config;
	bool direct;
} choices[] = {
	{ NULL, NULL, 0, true },  { "0", NULL, 0, false }, { NULL, " Off ", 0, false },
	{ "0", "TRUE", 0, true }, { "1", "0", 0, false },  { "0", "0", RILL_ON, true },
};

TEST_EACH(the_config_beats_the_prefixed_name_which_beats_the_plain_one, LENGTH(choices))
{
	if (choices[_i].plain)
		setenv("ENABLE_GPU_DIRECT", choices[_i].plain, 1);
	if (choices[_i].prefixed)
		setenv("RILL_ENABLE_GPU_DIRECT", choices[_i].prefixed, 1);
	start_gpus(.ncuda = 2, .enable_gpu_direct = choices[_i].config);
	run_relay(true);
	assert_relay_went(choices[_i].direct);
	stop_gpus();
}

TEST_EACH(every_worker_moves_data_among_four_gpus, 2)
{
	bool direct = _i == 1;

	start_gpus(.ncuda = 4, .workers_per_gpu = 3, .enable_gpu_direct = direct ? RILL_ON : RILL_OFF);
	run_all_to_all();

	rill_stats stats = stats_now();

	ck_assert(stats.copies_in > 0 && stats.copies_out > 0);
	ck_assert_int_eq(stats.copies_peer > 0, direct);
	ck_assert_int_eq(stats.copies_staged > 0, !direct);
	stop_gpus();
}

TEST(sixteen_threads_lose_no_job)
{
	start_gpus(.ncuda = 1, .workers_per_gpu = 4);
	run_many_threads();
	ck_assert_int_eq(stats_now().tasks, (size_t)HOST_THREADS * JOBS_PER_THREAD);
	ck_assert_int_eq(stats_now().failed_tasks, 0);
	stop_gpus();
}
