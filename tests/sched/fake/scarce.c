/* Programs whose data exceeds the device: what they load, and what makes way for it. */
#include "rig.h"

#include "device/link.h"

enum { TILE = 16 << 10, KERNEL_NS = 300000, SHARERS = 3, SIDE = 12, MOST_TILES = 3 * SIDE * SIDE };

static rill_data *tiles[MOST_TILES];
static uint64_t timed_sharers = SHARERS; /* a real GPU times a kernel beside others */

/* The fake aborts if the accesses that it declares are not ordered after the copies. */
static int touch_all(const rill_call *call)
{
	struct fake_cuda_range ranges[3];
	for (size_t i = 0; i < call->count; i++)
		ranges[i] = (struct fake_cuda_range){ .ptr = call->data[i].ptr,
						      .size = call->data[i].shape[0],
						      .access = i ? FAKE_CUDA_READ : FAKE_CUDA_READ_WRITE };
	fake_cuda_launch(call->stream, &(struct fake_cuda_kernel){ .ranges = ranges,
								   .range_count = call->count,
								   .nanoseconds = KERNEL_NS });
	return 0;
}

static const rill_codelet update = { .name = "update", .cuda = touch_all };

/* Links so slow that loading a tile takes as long as two kernels. Tasks wait until run_and_count_loads(). */
static void start_with_room(int room, int tile_count, const char *policy)
{
	start_machine(.ncuda = 1, .ncpu = RILL_NONE, .device_limit = (size_t)room * TILE, .sched = policy);
	for (int i = 0; i < SERIES_LENGTH; i++)
		link_record(link_between(RILL_HOST, 1), (uint64_t)2 * KERNEL_NS, TILE);
	for (int i = 0; i < tile_count; i++)
		tiles[i] = new_block(TILE);
	assert_ok(rill_pause());
}

static void submit_update(int target, int first, int second, int priority)
{
	rill_task task = { &update, { { tiles[target], RILL_RW } }, .priority = priority };
	if (first >= 0)
		task.uses[1] = (rill_use){ tiles[first], RILL_R };
	if (second >= 0)
		task.uses[2] = (rill_use){ tiles[second], RILL_R };
	for (int i = 0; i < SERIES_LENGTH; i++)
		assert_ok(rill_add_timing(&task, RILL_CUDA, timed_sharers * KERNEL_NS));
	assert_ok(rill_submit(&task));
}

/* The fake's kernels take no real time, so its clock is held until the plan is there. */
static uint64_t run_and_count_loads(void)
{
	fake_cuda_pause();
	assert_ok(rill_resume());
	wait_until(stats_now().plans);
	fake_cuda_resume();
	assert_ok(rill_wait_all());
	uint64_t loads = stats_now().bytes_in / TILE;
	assert_ok(rill_shutdown());
	return loads;
}

/* In the order of submission, with the best evictions, it takes 1200 loads. */
TEST_EACH(a_product_four_times_the_device_runs_in_blocks, 2)
{
	enum { AREA = SIDE * SIDE };

	start_with_room(MOST_TILES / 4, MOST_TILES, NULL);
	for (int task = 0; task < AREA * SIDE; task++) {
		int k = _i ? task / AREA : task % SIDE, c = _i ? task % AREA : task / SIDE;

		submit_update(c, AREA + c / SIDE * SIDE + k, 2 * AREA + c % SIDE * SIDE + k, 0);
	}
	ck_assert_uint_le(run_and_count_loads(), 800);
}

/* The hints make every reader of a column precede another task, which must not cut the strands short.
 * Timings that are too long make the order of submission look as fast, with over 1000 loads. */
TEST_EACH(a_right_looking_factorisation_runs_in_blocks, 4)
{
	enum { ORDER = 20, AREA = ORDER * ORDER };
	bool tuned = _i % 2;

	timed_sharers = _i < 2 ? SHARERS : 3 * SHARERS;
	start_with_room(ORDER * (ORDER + 1) / 2 / 4, AREA, NULL);
	for (int k = 0; k < ORDER; k++) {
		for (int i = k; i < ORDER; i++)
			submit_update(i * ORDER + k, i > k ? k * ORDER + k : -1, -1,
				      tuned * (2 * ORDER - k - i));
		for (int j = k + 1; j < ORDER; j++) {
			for (int i = j; i < ORDER; i++)
				submit_update(i * ORDER + j, i * ORDER + k, i > j ? j * ORDER + k : -1,
					      tuned * (2 * ORDER - j - i));
			if (tuned)
				assert_ok(rill_wont_use(tiles[j * ORDER + k]));
		}
	}
	timed_sharers = SHARERS;
	ck_assert_uint_le(run_and_count_loads(), 800);
}

TEST(sweeps_over_independent_tiles_load_each_about_once)
{
	enum { COUNT = 80, SWEEPS = 10 };

	start_with_room(COUNT / 4, COUNT, NULL);
	for (int task = 0; task < COUNT * SWEEPS; task++)
		submit_update(task % COUNT, -1, -1, 0);
	ck_assert_uint_le(run_and_count_loads(), COUNT + COUNT / 4);
}

/* One chain reads a cycle of tiles that is a little too long, so evicting the least recently used would miss
 * every time. A policy with a short lookahead keeps its order, and gets the same evictions. */
TEST_EACH(the_victim_is_the_tile_that_is_next_used_last, 2)
{
	enum { CYCLE = 20, LAPS = 6 };

	start_with_room(CYCLE, CYCLE + 1, _i ? "eager" : NULL);
	for (int task = 0; task < CYCLE * LAPS; task++)
		submit_update(CYCLE, task % CYCLE, -1, 0);
	assert_ok(rill_resume());
	assert_ok(rill_wait_all());
	ck_assert_uint_le(stats_now().bytes_in / TILE, CYCLE * LAPS / 2);
	assert_ok(rill_shutdown());
}

/* These policies keep their own order, and the tiles that wait for the next lap are all expected. */
TEST_EACH(what_is_fetched_ahead_stays_until_it_is_used, 2)
{
	enum { ROOM = 16, COUNT = 64, LAPS = 3 };

	start_with_room(ROOM, COUNT, _i ? "eager" : "ws");
	for (int task = 0; task < COUNT * LAPS; task++)
		submit_update(task % COUNT, -1, -1, 0);
	assert_ok(rill_resume());
	assert_ok(rill_wait_all());
	ck_assert_uint_le(stats_now().bytes_in / TILE, COUNT * LAPS + ROOM / 2);
	assert_ok(rill_shutdown());
}

/* Each round's tasks are all that a plan can see, so it finds no later use for the tiles that all rounds
 * read. */
TEST(tiles_that_every_round_reads_outlast_those_that_are_long_unused)
{
	enum { ROOM = 32, HOT = 8, ROUNDS = 20, COUNT = ROOM + HOT * (1 + ROUNDS) };

	start_with_room(ROOM, COUNT, NULL);
	assert_ok(rill_resume());
	for (int i = 0; i < ROOM; i++)
		submit_update(i, -1, -1, 0);
	for (int round = 1; round <= ROUNDS; round++) {
		assert_ok(rill_wait_all());
		wait_until_workers_sleep();
		assert_ok(rill_pause());
		for (int i = 0; i < HOT; i++)
			submit_update(ROOM + round * HOT + i, ROOM + i, -1, 0);
		assert_ok(rill_resume());
	}
	assert_ok(rill_wait_all());
	ck_assert_uint_le(stats_now().bytes_in / TILE, COUNT + 2 * HOT);
	assert_ok(rill_shutdown());
}

/* The plan expects each input again at once, for a task that a CPU then takes. */
TEST(a_tile_is_no_longer_expected_once_its_task_has_run_elsewhere)
{
	enum { ROOM = 32, HOT = 8, INPUTS = 300, SUM = INPUTS + HOT };
	struct probe probe = { 0 };

	start_machine(.ncuda = 1, .ncpu = 1, .device_limit = (size_t)ROOM * TILE);
	for (int i = 0; i <= SUM; i++)
		tiles[i] = new_block(TILE);
	assert_ok(rill_pause());
	for (int i = 0; i < INPUTS; i++) {
		rill_task either = { &on_either,
				     { { tiles[i], RILL_RW }, { tiles[SUM], RILL_R } },
				     POINTER_ARG(&probe) };

		assert_ok(rill_add_timing(&either, RILL_CPU, MICROSECOND));
		assert_ok(rill_add_timing(&either, RILL_CUDA, SECOND));
		submit_update(SUM, i, INPUTS + i % HOT, 0);
		assert_ok(rill_submit(&either));
	}
	ck_assert_uint_le(run_and_count_loads(), SUM + INPUTS / 3);
	ck_assert_int_gt(probe.runs_on[RILL_HOST], INPUTS / 2);
}

enum { READERS = 3000, LONGEST_FLOOD = 3 * READERS };
static atomic_int readers_run, flood_length;

static int submit_another(const rill_call *call);
static const rill_codelet flooder = { .name = "flood", .cuda = submit_another };

static int submit_another(const rill_call *call)
{
	(void)call;
	return readers_run < READERS && ++flood_length < LONGEST_FLOOD
		       ? try_submit(.codelet = &flooder, .priority = -1)
		       : 0;
}

static int start_flood(const rill_call *call)
{
	(void)call;
	readers_run++;
	return try_submit(.codelet = &flooder, .priority = -1);
}

/* The flood has the plan made again, and by then what is left fits the device. */
TEST(tasks_that_a_plan_held_back_are_not_starved_when_it_is_dropped)
{
	enum { ROOM = 8, COUNT = 4 * ROOM };
	static const rill_codelet reader = { .name = "reader", .cuda = start_flood };

	start_with_room(ROOM, COUNT, NULL);
	teach(&flooder, NULL, RILL_CUDA, KERNEL_NS);
	teach(&reader, tiles[0], RILL_CUDA, KERNEL_NS);
	for (int i = 1; i < COUNT; i++)
		submit_update(i, i - 1, -1, 0);
	for (int i = 0; i < READERS; i++)
		submit(.codelet = &reader, .uses = { { tiles[COUNT - 1], RILL_R } });
	run_and_count_loads();
	ck_assert_int_lt(flood_length, LONGEST_FLOOD);
}

/* The tiles are given up in a scattered order, the even ones first. */
TEST(a_large_block_evicts_only_a_run_of_neighbours)
{
	enum { COUNT = 32, RUN = 4 };

	start_with_room(COUNT, COUNT + 1, NULL);
	assert_ok(rill_resume());
	for (int i = 0; i < COUNT; i++) {
		submit_update(i, -1, -1, 0);
		assert_ok(rill_wait_all());
	}
	for (int i = 0; i < COUNT; i++) {
		int scattered = i * 14 % COUNT + i / (COUNT / 2);

		assert_ok(rill_wont_use(tiles[scattered]));
		assert_ok(rill_wait_all());
	}
	tiles[COUNT] = new_block((size_t)RUN * TILE);
	submit_update(COUNT, -1, -1, 0);
	assert_ok(rill_wait_all());
	ck_assert_uint_le(stats_now().evictions, 2 * RUN - 1);
	assert_ok(rill_shutdown());
}

TEST(memory_that_another_user_takes_leads_to_eviction)
{
	enum { MIB = 1 << 20, BLOCK = 4 * MIB, COUNT = 24 };
	void *taken;
	uint64_t start = clock_now();

	fake_cuda_reset(&(struct fake_cuda_config){ .devices = 1, .memory = (uint64_t)256 * MIB });
	assert_ok(rill_init(&(rill_config){ .ncpu = RILL_NONE, .ncuda = 1, .bind = RILL_OFF }));
	ck_assert_int_eq(cudaMalloc(&taken, (size_t)214 * MIB), cudaSuccess);
	for (int i = 0; i < COUNT; i++) {
		tiles[i] = new_block(BLOCK);
		submit_update(i, i - 1, -1, 0);
	}
	assert_ok(rill_wait_all());
	ck_assert_uint_ge(stats_now().evictions, COUNT - 10);
	/* A refusal takes a few calls, and the device is asked again ten times a second. */
	uint64_t refusals = 2 + (clock_now() - start) / (100 * MILLISECOND);
	ck_assert_uint_le(fake_cuda_calls("cudaMalloc"), 8 + 8 * refusals);
	assert_ok(rill_shutdown());
}
