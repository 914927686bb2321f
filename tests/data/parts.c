/* Parents and parts across devices. */
#include "device/support/gpus.h"

enum { ROWS = 12, COLUMNS = 10, LD = 15, INTS = ROWS * COLUMNS, PADDING = -7 };

static rill_place some_place(int number)
{
	return number % 3 == 2 ? ON_CPU : ON_GPU(number % 3);
}

/* Bit 0: GPU direct is off. Bit 1: the matrix is a temporary. */
TEST_EACH(tasks_on_a_parent_and_on_two_partitions_give_the_sequential_result, 4)
{
	static const size_t heights[] = { 1, 7, 4 };
	int home[LD * COLUMNS];
	rill_data *bands[3], *panels[2], *tiles[2];
	for (int i = 0; i < LENGTH(home); i++)
		home[i] = PADDING;
	start_gpus(.ncuda = 2, .enable_gpu_direct = _i & 1 ? RILL_OFF : RILL_ON);
	rill_data *matrix =
		register_layout(rill_matrix(_i & 2 ? NULL : home, ROWS, COLUMNS, LD, sizeof(int)));
	assert_ok(rill_partition(matrix, 0, 3, heights, bands));
	assert_ok(rill_partition(matrix, 1, 2, NULL, panels));
	assert_ok(rill_partition(bands[1], 1, 2, NULL, tiles));

	submit_update(ON_GPU(0), matrix, NULL, RAMP(0));
	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < 3; i++)
			submit_update(some_place(round + i), bands[i], NULL, ADD_SLOWLY(1));
		for (int i = 0; i < 2; i++)
			submit_update(some_place(round + i), panels[i], NULL, ADD(10));
		for (int i = 0; i < 2; i++)
			submit_update(some_place(round + i + 1), tiles[i], NULL, ADD(-100));
		submit_update(some_place(round), bands[1], NULL, ADD(100));
		submit_update(some_place(round + 2), matrix, NULL, ADD(1000));
	}

	rill_view view;
	assert_ok(rill_acquire(matrix, RILL_R, &view));
	for (size_t column = 0; column < COLUMNS; column++)
		assert_ints((int *)view.ptr + column * view.stride[1], ROWS, 3033 + (int)column * ROWS, 1);
	assert_ok(rill_release(matrix));
	stop_gpus();
	for (size_t column = 0; column < COLUMNS; column++)
		assert_ints(home + column * LD + ROWS, LD - ROWS, PADDING, 0);
}

TEST(a_halo_sees_the_writes_of_the_blocks_that_it_crosses)
{
	static const rill_box middle = { { INTS / 4 }, { INTS / 2 } };
	rill_data *blocks[2], *halo;
	start_gpus(.ncuda = 2);
	rill_data *vector = register_ints(NULL, INTS), *seen = register_ints(NULL, INTS / 2);
	assert_ok(rill_partition(vector, 0, 2, NULL, blocks));
	assert_ok(rill_partition_boxes(vector, 1, &middle, &halo));
	for (int round = 0; round < 3; round++) {
		submit_update(ON_GPU(0), blocks[0], NULL, RAMP(round));
		submit_update(ON_GPU(1), blocks[1], NULL, RAMP(round + INTS / 2));
		submit_update(some_place(round), seen, halo, FILL(0));
		assert_data(seen, round + INTS / 4, 1);
	}
	stop_gpus();
}

TEST(the_parts_of_a_home_on_a_gpu_come_home)
{
	void *home;
	rill_data *parts[3];
	start_gpus(.ncuda = 2);
	assert_ok(rill_device_alloc(&home, INTS * sizeof(int), 1));
	rill_layout layout = rill_vector(home, INTS, sizeof(int));
	layout.node = 1;
	rill_data *vector = register_layout(layout);
	assert_ok(rill_partition(vector, 0, 3, NULL, parts));
	for (int i = 0; i < 3; i++)
		submit_update(some_place(i), parts[i], NULL, RAMP(i * INTS / 3));
	assert_ok(rill_unregister(vector));

	vector = register_layout(layout);
	assert_data(vector, 0, 1);
	assert_ok(rill_unregister(vector));
	assert_ok(rill_device_free(home));
	stop_gpus();
}

TEST_EACH(a_parent_too_large_for_the_device_is_worked_on_in_parts, 2)
{
	enum { PARTS = 16, PART_INTS = 4096, ALL_INTS = PARTS * PART_INTS };
	rill_data *parts[PARTS];
	start_gpus(.ncuda = 1, .device_limit = sizeof(int) * 3 * PART_INTS);
	int *home = _i ? alloc_ints(ALL_INTS, false) : NULL;
	rill_data *vector = register_ints(home, ALL_INTS);
	assert_ok(rill_partition(vector, 0, PARTS, NULL, parts));
	for (int i = 0; i < PARTS; i++)
		submit_update(ON_GPU(0), parts[i], NULL, RAMP(i * PART_INTS));
	submit_update(ANYWHERE, vector, NULL, ADD(1));
	for (int i = 0; i < PARTS; i++)
		submit_update(ON_GPU(0), parts[i], NULL, ADD(1));
	assert_data(vector, 2, 1);
	stop_gpus();
	free_ints(home, false);
}

TEST(only_the_part_that_is_used_moves)
{
	int home[INTS] = { 0 };
	rill_data *parts[4];
	start_gpus(.ncuda = 1);
	rill_data *vector = register_ints(home, INTS);
	assert_ok(rill_partition(vector, 0, 4, NULL, parts));
	submit_update(ON_GPU(0), parts[2], NULL, ADD(1));
	assert_ok(rill_unregister(vector));
	ck_assert_uint_eq(stats_now().bytes_in, sizeof home / 4);
	ck_assert_uint_eq(stats_now().bytes_out, sizeof home / 4);
	assert_ints(home + INTS / 2, INTS / 4, 1, 0);
	stop_gpus();
}

/* The part's result is on its way home behind the slow kernel when its value is given up. */
TEST(an_invalidated_part_has_left_the_home_before_its_parent_is_read)
{
	enum { PART_INTS = 32 << 10, ALL_INTS = 2 * PART_INTS };
	rill_data *parts[2];
	start_gpus(.ncuda = 1, .workers_per_gpu = 1);
	int *home = alloc_ints(ALL_INTS, true);
	rill_data *vector = register_ints(home, ALL_INTS);
	assert_ok(rill_partition(vector, 0, 2, NULL, parts));
	assert_ok(rill_pause());
	submit_update(ON_GPU(0), parts[1], NULL, ADD_SLOWLY(1));
	assert_ok(rill_wont_use(parts[1]));
	assert_ok(rill_invalidate(parts[1]));
	assert_ok(rill_prefetch(vector, 1, RILL_R));
	assert_ok(rill_resume());
	submit_update(ON_GPU(0), parts[1], NULL, FILL(0));
	assert_data(vector, 0, 0);
	stop_rill();
	free_ints(home, true);
	check_machine();
}
