/* Devices with less memory than the program has data. */
#include "device/support/gpus.h"

enum { INTS = 4096, BYTES = INTS * sizeof(int), SLACK = 512 };

static void assert_within_limit(size_t limit)
{
	for (int node = 1; node < rill_node_count(); node++) {
		ck_assert_uint_le(node_info(node).capacity, limit);
		ck_assert_uint_le(node_info(node).used, limit);
	}
}

TEST(data_that_can_never_fit_runs_elsewhere)
{
	enum { TASKS = 20 };

	start_gpus(.ncuda = 2, .device_limit = BYTES / 2);
	rill_data *data = register_ints(NULL, INTS);

	for (int i = 0; i < TASKS; i++)
		submit_update(ANYWHERE, data, NULL, i == 0 ? FILL(1) : ADD(1));
	assert_data(data, TASKS, 0);
	stop_gpus();
}

TEST_EACH(data_that_can_never_fit_and_must_gives_both_sizes, 3)
{
	enum { KIB = 1024, EACH = KIB / sizeof(int) * 48 };
	static int values[2][EACH];

	start_gpus(.ncuda = 1, .device_limit = (size_t)64 * KIB);
	const rill_place places[] = { ON_ANY_GPU, ON_GPU(0), ON_WORKER(node_info(1).first_worker) };
	rill_data *out = register_ints(values[0], EACH);
	rill_data *in = register_ints(values[1], EACH);
	int status = try_update(places[_i], out, in, ADD(1));

	if (status == 0)
		status = rill_wait_all();
	ck_assert_int_eq(status, -ENOMEM);
	assert_contains(rill_last_error(), "update", "96", "64");
	submit_update(ON_GPU(0), in, NULL, ADD(2));
	assert_data(in, 2, 0);
	stop_gpus();
}

/* Each task adds one vector to another, and the device holds just those two. */
TEST_EACH(a_limit_barely_above_one_tasks_data_is_enough, 6)
{
	enum { VECTORS = 6, TASKS = 60, LIMIT = 2 * BYTES + SLACK };
	bool temporaries = _i / 2 == 2;
	bool pinned = _i / 2 == 1;
	rill_data *data[VECTORS];
	int expected[VECTORS];

	start_gpus(.ncuda = 2, .workers_per_gpu = 3, .device_limit = LIMIT,
		   .enable_gpu_direct = _i % 2 ? RILL_ON : RILL_OFF);
	int *homes = alloc_ints((size_t)VECTORS * INTS, pinned);

	for (int i = 0; i < VECTORS; i++) {
		data[i] = register_ints(temporaries ? NULL : homes + (size_t)i * INTS, INTS);
		submit_update(ON_ANY_GPU, data[i], NULL, FILL(i));
		expected[i] = i;
	}
	for (int task = 0; task < TASKS; task++) {
		int out = task % VECTORS;
		int in = (out + 1 + task / VECTORS % (VECTORS - 1)) % VECTORS;

		submit_update(task % 5 ? ON_ANY_GPU : ON_GPU(task % 2), data[out], data[in], ADD(task));
		expected[out] += expected[in] + task;
		assert_within_limit(LIMIT);
	}
	for (int i = 0; i < VECTORS; i++)
		assert_data(data[i], expected[i], 0);
	ck_assert_int_gt(stats_now().evictions, 0);
	stop_rill();
	free_ints(homes, pinned);
	check_machine();
}

TEST(small_blocks_make_way_for_one_that_fills_the_device)
{
	enum { SMALL = 24 };
	rill_data *small[SMALL];

	start_gpus(.ncuda = 1, .workers_per_gpu = 2, .device_limit = BYTES + SLACK);
	rill_data *large = register_ints(NULL, INTS);

	for (int i = 0; i < SMALL; i++) {
		small[i] = register_ints(NULL, 1 + 37 * (size_t)i);
		submit_update(ON_GPU(0), small[i], NULL, RAMP(i));
		if (i % 6 == 5)
			submit_update(ON_GPU(0), large, NULL, i == 5 ? FILL(1) : ADD(1));
	}
	for (int i = 0; i < SMALL; i++)
		assert_data(small[i], i, 1);
	assert_data(large, SMALL / 6, 0);
	stop_gpus();
}

/* The block in the middle is one that the task needs, and leaves no gap large enough for the other. */
TEST(a_tasks_own_data_does_not_fragment_it_out_of_the_device)
{
	enum { QUARTER = INTS / 4 };
	rill_data *quarters[4];

	start_gpus(.ncuda = 1, .workers_per_gpu = 1, .device_limit = BYTES + SLACK);
	rill_data *rest = register_ints(NULL, (size_t)3 * QUARTER);

	for (int i = 0; i < 4; i++) {
		quarters[i] = register_ints(NULL, QUARTER);
		submit_update(ON_GPU(0), quarters[i], NULL, RAMP(i));
		assert_ok(rill_wait_all());
	}
	submit_update(ON_CPU, rest, NULL, FILL(10));
	submit_update(ON_GPU(0), quarters[1], rest, ADD(0));
	for (int i = 0; i < 4; i++)
		assert_data(quarters[i], i == 1 ? 11 : i, 1);
	stop_gpus();
}

/* Each temporary is dropped while its copy to the other GPU is still behind a slow kernel. */
TEST_EACH(a_block_is_not_reused_while_a_copy_reads_it, 2)
{
	enum { ROUNDS = 12 };

	start_gpus(.ncuda = 2, .workers_per_gpu = 2, .device_limit = 2 * BYTES + SLACK,
		   .enable_gpu_direct = _i ? RILL_ON : RILL_OFF);
	rill_data *sum = register_ints(NULL, INTS);

	submit_update(ON_GPU(1), sum, NULL, FILL(0));
	for (int round = 0; round < ROUNDS; round++) {
		rill_data *term = register_ints(NULL, INTS);

		submit_update(ON_WORKER(node_info(1).first_worker + round % 2), term, NULL,
			      ((struct step){ .add = 1 << round, .microseconds = round % 3 ? 0 : SLOW }));
		submit_update(ON_GPU(1), sum, term, ADD(0));
		assert_ok(rill_unregister_async(term));
	}
	assert_data(sum, (1 << ROUNDS) - 1, 0);
	stop_gpus();
}

TEST(evicting_a_clean_copy_writes_nothing_back)
{
	enum { TERMS = 8 };
	static int values[TERMS][INTS];

	start_gpus(.ncuda = 1, .device_limit = 2 * BYTES + SLACK);
	rill_data *sum = register_ints(NULL, INTS);

	for (int i = 0; i < TERMS; i++)
		submit_update(ON_GPU(0), sum, register_ints(values[i], INTS), i == 0 ? FILL(1) : ADD(1));
	assert_data(sum, TERMS, 0);
	ck_assert_int_eq(stats_now().evictions, TERMS - 1);
	ck_assert_int_eq(stats_now().copies_out, 1);
	stop_gpus();
}
