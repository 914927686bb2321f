/* Several devices: even shares, data that stays put, and where copies come from. */
#include "rig.h"
#include "spread.h"

/* The margins allow for any order in which the system runs the workers. spread-bench has the real figures. */
TEST_EACH(cholesky_is_shared_evenly_with_fewer_copies_than_a_blind_policy, 4)
{
	enum { TILES = 32, STORED = TILES * (TILES + 1) / 2, TASKS = STORED * (TILES + 2) / 3 };
	int devices = _i & 1 ? 8 : 4;
	struct spread spread;
	assert_ok(spread_measure(
		&(struct spread_case){ "eft", devices, TILES, .priorities = _i & 2, .seed = _i }, &spread));
	ck_assert_double_ge(spread.least_work, 0.8);
	ck_assert_double_le(spread.most_work, 1.2);
	ck_assert_double_lt(spread.tiles_in, STORED + 1);
	/* What `eager` moves depends on how the system runs its threads, so this counts for a policy that
	 * picks at random: a task's output is seldom where it runs, and a finished tile goes to most devices.
	 */
	double elsewhere = 1 - 1.0 / devices;
	ck_assert_double_le(spread_tiles_moved(&spread),
			    (2 * STORED + elsewhere * TASKS + STORED * devices / 2.0) * 0.75);
}

TEST_EACH(a_lone_chain_stays_on_one_device, 2)
{
	start_machine(.ncpu = RILL_NONE, .ncuda = 4);
	rill_data *data = new_block(4096);
	struct probe probe = { .nanoseconds = _i ? 5 * MILLISECOND : 2 * MICROSECOND };
	teach(&on_gpu, data, RILL_CUDA, probe.nanoseconds);
	for (int i = 0; i < 300; i++) {
		submit(.codelet = &on_gpu, .uses = { { data, RILL_RW } }, POINTER_ARG(&probe));
		assert_ok(i % 50 ? 0 : rill_wait_all());
	}
	assert_ok(rill_wait_all());
	ck_assert_int_eq(stats_now().copies_peer, 0);
	stop_rill();
}

/* Few tasks are ever left, as at the end of a large graph, but no move would gain anything. */
TEST(uneven_steps_of_one_task_for_each_device_leave_the_data_in_place)
{
	start_machine(.ncpu = RILL_NONE, .ncuda = 4);
	struct probe probe = { .nanoseconds = 5 * MILLISECOND };
	rill_data *blocks[] = { new_block(4096), new_block(4096), new_block(4096), new_block(4096) };
	teach(&on_gpu, blocks[0], RILL_CUDA, probe.nanoseconds);
	for (int step = 0; step < 100; step++) {
		for (int i = 0; i < LENGTH(blocks) - step % LENGTH(blocks); i++)
			submit(.codelet = &on_gpu, .uses = { { blocks[i], RILL_RW } }, POINTER_ARG(&probe));
		assert_ok(rill_wait_all());
	}
	ck_assert_int_eq(stats_now().copies_peer, 0);
	stop_rill();
}

TEST(independent_tasks_spread_over_the_devices)
{
	struct probe probe = { .nanoseconds = MILLISECOND };
	start_machine(.ncpu = RILL_NONE, .ncuda = 4);
	teach(&on_gpu, new_block(4096), RILL_CUDA, probe.nanoseconds);
	assert_ok(rill_pause());
	for (int i = 0; i < 40; i++)
		submit(.codelet = &on_gpu, .uses = { { new_block(4096), RILL_RW } }, POINTER_ARG(&probe));
	stop_rill();
	for (int node = 1; node <= 4; node++)
		ck_assert_int_eq(probe.runs_on[node], 10);
}

TEST(a_device_that_ran_a_long_chain_is_not_shunned_for_as_long)
{
	struct probe chain = { .nanoseconds = MILLISECOND }, wide = chain;
	start_machine(.ncpu = RILL_NONE, .ncuda = 2);
	rill_data *data = new_block(4096);
	teach(&on_gpu, data, RILL_CUDA, chain.nanoseconds);
	for (int i = 0; i < 400; i++) {
		submit(.codelet = &on_gpu, .uses = { { data, RILL_RW } }, POINTER_ARG(&chain));
		assert_ok(rill_wait_all());
	}
	assert_ok(rill_pause());
	for (int i = 0; i < 400; i++)
		submit(.codelet = &on_gpu, .uses = { { new_block(4096), RILL_RW } }, POINTER_ARG(&wide));
	stop_rill();
	ck_assert_int_gt(wide.runs_on[1], 150);
	ck_assert_int_gt(wide.runs_on[2], 150);
}

static const struct {
	int gpus, split, direct;
	uint64_t denied_peers;
	int copies_in, copies_peer;
} machines[] = {
	{ 8, 1, RILL_ON, 0, 1, 7 },
	{ 1, 4, RILL_ON, 0, 1, 3 },
	/* Without peer access a peer's copy would cross the host's links twice. */
	{ 4, 1, RILL_ON, UINT64_MAX, 4, 0 },
	{ 2, 2, RILL_ON, UINT64_MAX, 2, 2 },
	{ 4, 1, RILL_OFF, 0, 4, 0 },
	{ 1, 4, RILL_OFF, 0, 4, 0 },
};

TEST_EACH(data_that_is_only_read_spreads_by_the_shortest_way, LENGTH(machines))
{
	struct probe probe = { 0 };
	fake_cuda_reset(&(struct fake_cuda_config){ .devices = machines[_i].gpus,
						    .denied_peers = machines[_i].denied_peers });
	start_rill(.ncpu = RILL_NONE, .cuda_split = machines[_i].split, .workers_per_gpu = 1,
		   .enable_gpu_direct = machines[_i].direct, .bind = RILL_OFF);
	rill_data *data = new_block(4096);
	for (int node = 1; node < rill_node_count(); node++)
		submit(.codelet = &on_gpu, .uses = { { data, RILL_R } }, POINTER_ARG(&probe),
		       .place = { RILL_ON_NODE, node });
	assert_ok(rill_wait_all());
	ck_assert_int_eq(stats_now().copies_in, machines[_i].copies_in);
	ck_assert_int_eq(stats_now().copies_peer, machines[_i].copies_peer);
	ck_assert_int_eq(stats_now().copies_staged, 0);
	stop_rill();
}
