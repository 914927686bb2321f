/* Filters and partitions. */
#include "starpu/data/rig.h"
#include "support/threads.h"

#define FILTER(function, count, ...)                                                                         \
	(&(struct starpu_data_filter){ .filter_func = (function), .nchildren = (count), __VA_ARGS__ })
#define NUMBER(value) .filter_arg_ptr = (void *)(value) /* NOLINT(performance-no-int-to-ptr) */

/* Adds 1 to the elements of part 0, 10 to those of part 1, and so on, and unpartitions. */
static void mark_parts(starpu_data_handle_t parent, struct starpu_data_filter *filter)
{
	starpu_data_partition(parent, filter);
	ck_assert_int_gt(starpu_data_get_nb_children(parent), 0);
	for (int id = 0, mark = 1; id < starpu_data_get_nb_children(parent); id++, mark *= 10)
		scale(starpu_data_get_sub_data(parent, 1, id), 1, mark, id + 1);
	starpu_data_unpartition(parent, STARPU_MAIN_RAM);
	ck_assert_int_eq(starpu_data_get_nb_children(parent), 0);
}

TEST_EACH(the_filters_of_vectors, 7)
{
	struct {
		struct starpu_data_filter *filter;
		int marks[7];
	} cases[] = {
		{ FILTER(starpu_vector_filter_block, 3), { 1, 1, 1, 10, 10, 100, 100 } },
		{ FILTER(starpu_vector_filter_block_shadow, 2, NUMBER(1)), { 1, 1, 1, 11, 11, 10, 10 } },
		{ FILTER(starpu_vector_filter_divide_in_2, 2, .filter_arg = 2),
		  { 1, 1, 10, 10, 10, 10, 10 } },
		{ FILTER(starpu_vector_filter_list, 3, .filter_arg_ptr = (uint32_t[]){ 4, 0, 2 }),
		  { 1, 1, 1, 1, 100, 100, 0 } },
		{ FILTER(starpu_vector_filter_list_long, 2, .filter_arg_ptr = (long[]){ 1, 6 }),
		  { 1, 10, 10, 10, 10, 10, 10 } },
		{ FILTER(starpu_vector_filter_pick_variable, 2, NUMBER(5),
			 .get_child_ops = starpu_vector_filter_pick_variable_child_ops),
		  { 0, 0, 0, 0, 0, 1, 10 } },
		{ FILTER(starpu_vector_filter_block, 8), { 1, 10, 100, 1000, 10000, 100000, 1000000 } },
	};
	int values[7] = { 0 };
	start_rig();
	mark_parts(vector_of(values, 7), cases[_i].filter);
	assert_ints(values, cases[_i].marks, 7);
	stop_rig();
}

TEST_EACH(the_filters_of_a_padded_matrix, 5)
{
	struct {
		struct starpu_data_filter *filter;
		int marks[12];
	} cases[] = {
		{ FILTER(starpu_matrix_filter_block, 2), { 1, 1, 10, 0, 1, 1, 10, 0, 1, 1, 10, 0 } },
		{ FILTER(starpu_matrix_filter_vertical_block, 2), { 1, 1, 1, 0, 1, 1, 1, 0, 10, 10, 10, 0 } },
		{ FILTER(starpu_matrix_filter_vertical_block_shadow, 1, NUMBER(1)),
		  { 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0 } },
		{ FILTER(starpu_matrix_filter_pick_vector_y, 2, NUMBER(1),
			 .get_child_ops = starpu_matrix_filter_pick_vector_child_ops),
		  { 0, 0, 0, 0, 1, 1, 1, 0, 10, 10, 10, 0 } },
		{ FILTER(starpu_matrix_filter_pick_variable, 1, .filter_arg_ptr = (uint32_t[]){ 2, 1 },
			 .get_child_ops = starpu_matrix_filter_pick_variable_child_ops),
		  { 0, 0, 0, 0, 0, 0, 1 } },
	};
	int values[12] = { 0 };
	start_rig();
	mark_parts(matrix_of(values, 4, 3, 3), cases[_i].filter);
	assert_ints(values, cases[_i].marks, 12);
	stop_rig();
}

TEST_EACH(the_filters_of_four_dimensions_each_cut_their_own, 14)
{
	starpu_filter_ops_function_t *blocks = starpu_tensor_filter_pick_block_child_ops;
	struct {
		struct starpu_data_filter *filter;
		int dim;
	} cases[] = {
		{ FILTER(starpu_tensor_filter_block, 2), 0 },
		{ FILTER(starpu_tensor_filter_vertical_block, 2), 1 },
		{ FILTER(starpu_tensor_filter_depth_block, 2), 2 },
		{ FILTER(starpu_tensor_filter_time_block, 2), 3 },
		{ FILTER(starpu_tensor_filter_pick_block_y, 2, .get_child_ops = blocks), 1 },
		{ FILTER(starpu_tensor_filter_pick_block_z, 2, .get_child_ops = blocks), 2 },
		{ FILTER(starpu_tensor_filter_pick_block_t, 2, .get_child_ops = blocks), 3 },
		{ FILTER(starpu_ndim_filter_block, 2, .filter_arg = 0), 0 },
		{ FILTER(starpu_ndim_filter_block, 2, .filter_arg = 3), 3 },
		{ FILTER(starpu_ndim_filter_pick_ndim, 2, .filter_arg = 0), 0 },
		{ FILTER(starpu_ndim_filter_pick_ndim, 2, .filter_arg = 2), 2 },
		{ FILTER(starpu_ndim_filter_4d_pick_block, 2, .filter_arg = 1, .get_child_ops = blocks), 1 },
		{ FILTER(starpu_ndim_filter_to_tensor, 2, .filter_arg = 0,
			 .get_child_ops = starpu_ndim_filter_to_tensor_child_ops),
		  0 },
		{ FILTER(starpu_ndim_filter_to_tensor, 2, .filter_arg = 2,
			 .get_child_ops = starpu_ndim_filter_to_tensor_child_ops),
		  2 },
	};
	int values[16] = { 0 };
	starpu_data_handle_t handle;
	start_rig();
	if (_i < 7)
		starpu_tensor_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values, 2, 4, 8, 2, 2, 2, 2,
					    sizeof(int));
	else
		starpu_ndim_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values,
					  (uint32_t[]){ 1, 2, 4, 8 }, (uint32_t[]){ 2, 2, 2, 2 }, 4,
					  sizeof(int));
	mark_parts(handle, cases[_i].filter);
	for (int i = 0; i < 16; i++)
		ck_assert_int_eq(values[i], i >> cases[_i].dim & 1 ? 10 : 1);
	stop_rig();
}

TEST_EACH(a_slice_can_be_cut_again_and_copied, 2)
{
	int values[12] = { 0 }, row[] = { 7, 8 };
	starpu_data_handle_t block, home;
	start_rig();
	starpu_block_data_register(&home, STARPU_MAIN_RAM, (uintptr_t)values, 2, 4, 2, 2, 3, sizeof(int));
	block = home;
	if (_i)
		starpu_data_register_same(&block, home);
	fill(block, 1, 1);
	starpu_data_map_filters(block, 2,
				FILTER(starpu_block_filter_pick_matrix_y, 2,
				       .get_child_ops = starpu_block_filter_pick_matrix_child_ops),
				FILTER(starpu_matrix_filter_pick_vector_y, 3,
				       .get_child_ops = starpu_matrix_filter_pick_vector_child_ops));
	scale(starpu_data_get_sub_data(block, 1, 0), 2, 0, 3);
	scale(starpu_data_get_sub_data(block, 2, 1, 2), 3, 0, 1);
	assert_ok(
		starpu_data_cpy(starpu_data_get_sub_data(block, 2, 0, 1), vector_of(row, 2), 1, NULL, NULL));
	starpu_data_unpartition(block, STARPU_MAIN_RAM);
	if (_i)
		assert_ok(starpu_data_cpy(home, block, 1, NULL, NULL));
	stop_rig();
	assert_ints(values, (int[]){ 2, 2, 1, 1, 7, 8, 1, 1, 2, 2, 3, 3 }, 12);
}

TEST(tasks_interleave_on_a_parent_and_two_plans)
{
	int values[] = { 1, 2, 3, 4 };
	starpu_data_handle_t columns[2], rows[2];
	start_rig();
	starpu_data_handle_t matrix = matrix_of(values, 2, 2, 2);
	starpu_data_partition_plan(matrix, FILTER(starpu_matrix_filter_block, 2), rows);
	starpu_data_partition_plan(matrix, FILTER(starpu_matrix_filter_vertical_block, 2), columns);
	scale(rows[1], 10, 0, 1);
	scale(matrix, 1, 1, 2);
	starpu_data_partition_submit(matrix, 2, columns);
	assert_ok(submit_add(columns[0], columns[1], 3));
	starpu_data_unpartition_submit(matrix, 2, columns, STARPU_MAIN_RAM);
	scale(rows[0], 2, 0, 4);
	starpu_data_partition_clean(matrix, 2, rows);
	assert_prints(starpu_data_partition_clean(matrix, 2, rows), "not the parts of a plan");
	starpu_data_unregister(matrix);
	assert_ints(values, (int[]){ 12, 62, 8, 41 }, 4);
	stop_rig();
}

static void note_sum(void *arg)
{
	int *values = arg;
	values[2] = values[0] + values[1];
}

TEST(unpartitioning_calls_back_after_the_parts_tasks)
{
	int values[3] = { 0 };
	starpu_data_handle_t parts[2];
	start_rig();
	starpu_data_handle_t vector = vector_of(values, 2);
	starpu_data_partition_plan(vector, FILTER(starpu_vector_filter_block, 2), parts);
	starpu_data_partition_submit_sequential_consistency(vector, 2, parts, 0);
	fill(parts[0], 3, 1);
	fill(parts[1], 4, 2);
	starpu_data_unpartition_submit_sequential_consistency_cb(vector, 2, parts, STARPU_MAIN_RAM, 1,
								 note_sum, values);
	assert_ok(starpu_task_wait_for_all());
	ck_assert_int_eq(values[2], 7);
	stop_rig();
}

TEST_EACH(a_temporary_has_a_value_once_any_part_is_gathered, 2)
{
	starpu_data_handle_t parts[3];
	start_rig();
	starpu_data_handle_t parent = _i ? pairs_of(NULL, NULL, 3) : vector_of(NULL, 3);
	struct starpu_data_filter filter = _i ? pairs_in_blocks(3) : *FILTER(starpu_vector_filter_block, 3);
	starpu_data_partition_plan(parent, &filter, parts);
	starpu_data_unpartition_submit(parent, 3, parts, -1);
	assert_fails(starpu_data_acquire(parent, STARPU_R), -ENODATA, "nothing has written");
	fill(parts[1], 8, 1);
	fill(parts[2], 9, 3);
	starpu_data_invalidate_submit(parts[2]);
	starpu_data_unpartition_submit(parent, 3, parts, -1);
	assert_ok(starpu_data_acquire(parent, STARPU_R));
	starpu_data_release(parent);
	assert_all(parts[1], 8);
	stop_rig();
}

/* ---- Parts that are not boxes ---- */

TEST(a_sparse_matrix_is_cut_into_bands_of_rows)
{
	int values[5] = { 0 };
	uint32_t columns[] = { 1, 2, 2, 1, 3 }, rows[] = { 1, 3, 4, 4, 6 };
	starpu_data_handle_t matrix;
	start_rig();
	starpu_csr_data_register(&matrix, STARPU_MAIN_RAM, 5, 4, (uintptr_t)values, columns, rows, 1,
				 sizeof(int));
	scale(matrix, 1, 100, 3);
	starpu_data_partition(matrix, FILTER(starpu_csr_filter_vertical_block, 2));
	starpu_data_handle_t lower = starpu_data_get_child(matrix, 1);
	ck_assert_uint_eq(starpu_csr_get_firstentry(lower), 4);
	ck_assert_ptr_eq(starpu_csr_get_local_rowptr(lower), rows + 2);
	ck_assert_ptr_eq(starpu_csr_get_local_colind(lower), columns + 3);
	scale(lower, 2, 0, 1);
	starpu_data_unpartition(matrix, STARPU_MAIN_RAM);
	assert_ints(values, (int[]){ 100, 100, 100, 200, 200 }, 5);
	rows[2] = 9;
	assert_prints(starpu_data_partition(matrix, FILTER(starpu_csr_filter_vertical_block, 2)),
		      "entry 1 to 9");
	stop_rig();
}

TEST(a_matrix_of_blocks_is_cut_into_its_blocks)
{
	int values[6] = { 0 };
	uint32_t columns[] = { 0, 0, 1 }, rows[] = { 0, 1, 3 };
	starpu_data_handle_t matrix;
	start_rig();
	starpu_bcsr_data_register(&matrix, STARPU_MAIN_RAM, 3, 2, (uintptr_t)values, columns, rows, 0, 1, 2,
				  sizeof(int));
	mark_parts(matrix, FILTER(starpu_bcsr_filter_canonical_block, 0,
				  .get_nchildren = starpu_bcsr_filter_canonical_block_get_nchildren,
				  .get_child_ops = starpu_bcsr_filter_canonical_block_child_ops));
	assert_ints(values, (int[]){ 1, 1, 10, 10, 100, 100 }, 6);
	stop_rig();
}

/* Cuts a packed matrix into runs that straddle its columns. */
static void cut_runs(void *parent, void *part, struct starpu_data_filter *filter, unsigned id, unsigned count)
{
	const struct starpu_matrix_interface *matrix = parent;
	struct starpu_vector_interface all = { .id = STARPU_VECTOR_INTERFACE_ID,
					       .ptr = matrix->ptr,
					       .nx = matrix->nx * matrix->ny,
					       .elemsize = matrix->elemsize };
	starpu_vector_filter_block(&all, part, filter, id, count);
}

TEST_EACH(a_programs_filter_need_not_cut_boxes, 2)
{
	int values[6] = { 0 };
	start_rig();
	starpu_data_handle_t home = matrix_of(values, 2, 2, 3), matrix = _i ? matrix_of(NULL, 2, 2, 3) : home;
	fill(matrix, 100, 1);
	mark_parts(matrix, FILTER(cut_runs, 2, .get_child_ops = starpu_matrix_filter_pick_vector_child_ops));
	if (_i)
		assert_ok(starpu_data_cpy(home, matrix, 1, NULL, NULL));
	stop_rig();
	assert_ints(values, (int[]){ 101, 101, 101, 110, 110, 110 }, 6);
}

/* Random reads and writes of a parent, of two plans and of a plan under one of their parts, against the same
 * in sequence. A handle is a set of the 8 elements, and a read adds them to the handle's own total. */
TEST_EACH(a_programs_interface_and_its_plans_give_the_sequential_result, 8)
{
	enum { HANDLES = 7 };
	static const unsigned sets[HANDLES] = { 0xff, 0x33, 0xcc, 0x0f, 0xf0, 0x30, 0xc0 };
	int values[8] = { 0 }, expected[8] = { 0 }, totals[HANDLES][8] = { 0 },
	    expected_totals[HANDLES][8] = { 0 };
	starpu_data_handle_t handles[HANDLES], sums[HANDLES];
	struct starpu_data_filter blocks = pairs_in_blocks(2), vectors = pairs_as_vectors();
	start_rig();
	starpu_data_handle_t home = pairs_of(values, values + 4, 4);
	handles[0] = _i % 2 ? pairs_of(NULL, NULL, 4) : home;
	starpu_data_partition_plan(handles[0], &blocks, &handles[1]);
	starpu_data_partition_plan(handles[0], &vectors, &handles[3]);
	starpu_data_partition_plan(handles[4], FILTER(starpu_vector_filter_block, 2), &handles[5]);
	fill(handles[0], 0, 1);
	for (int i = 0; i < HANDLES; i++)
		sums[i] = vector_of(totals[i], (uint32_t)__builtin_popcount(sets[i]));
	unsigned seed = (unsigned)_i;
	for (int step = 0; step < 200; step++) {
		int which = rand_r(&seed) % HANDLES, turn = rand_r(&seed) % 6;
		bool writes = rand_r(&seed) % 2;
		if (writes)
			scale(handles[which], -1, step, turn);
		else
			assert_ok(submit_add(sums[which], handles[which], turn));
		for (int i = 0, place = 0; i < 8; i++)
			if (sets[which] >> i & 1 && writes)
				expected[i] = step - expected[i];
			else if (sets[which] >> i & 1)
				expected_totals[which][place++] += expected[i];
	}
	if (_i % 2)
		assert_ok(starpu_data_cpy(home, handles[0], 1, NULL, NULL));
	if (_i % 4 < 2)
		starpu_data_unregister_submit(handles[0]);
	stop_rig();
	assert_ints(values, expected, 8);
	for (int i = 0; i < HANDLES; i++)
		assert_ints(totals[i], expected_totals[i], 8);
	ck_assert_int_eq(pairs_freed, pairs_allocated);
}

TEST_EACH(unpartitioning_waits_for_parts_that_opted_out_of_ordering, 2)
{
	int values[4] = { 0 };
	start_rig();
	starpu_data_handle_t parent = _i ? pairs_of(values, values + 2, 2) : matrix_of(values, 2, 2, 2);
	struct starpu_data_filter filter = _i ? pairs_in_blocks(2) : *FILTER(starpu_matrix_filter_block, 2);
	starpu_data_set_sequential_consistency_flag(parent, 0);
	mark_parts(parent, &filter);
	assert_ints(values, (int[]){ 1, 10, 1, 10 }, 4);
	stop_rig();
}

TEST_EACH(partitioning_goes_on_during_a_pause, 2)
{
	int values[4] = { 0 };
	start_rig();
	starpu_data_handle_t parent = _i ? pairs_of(values, values + 2, 2) : matrix_of(values, 2, 2, 2);
	struct starpu_data_filter filter = _i ? pairs_in_blocks(2) : *FILTER(starpu_matrix_filter_block, 2);
	starpu_pause();
	starpu_data_partition(parent, &filter);
	assert_ok(starpu_data_acquire(starpu_data_get_child(parent, 1), STARPU_W));
	values[1] = values[3] = 7;
	starpu_data_release(starpu_data_get_child(parent, 1));
	starpu_data_unpartition(parent, STARPU_MAIN_RAM);
	starpu_resume();
	scale(parent, 1, 1, 1);
	stop_rig();
	assert_ints(values, (int[]){ 1, 8, 1, 8 }, 4);
}

static void use_own_part(void *parent)
{
	static _Atomic unsigned next;
	starpu_data_handle_t *parts = starpu_data_get_user_data(parent), sum = vector_of(NULL, 4);
	unsigned id = next++;
	fill(sum, 0, 0);
	for (int turn = 0; turn < 50; turn++) {
		scale(parts[id], 1, 1, turn);
		assert_ok(submit_add(sum, parts[id], turn + 1));
	}
	assert_all(sum, 50 * 51 / 2);
}

TEST(threads_work_on_the_parts_of_one_plan_at_once)
{
	int values[12] = { 0 };
	starpu_data_handle_t parts[3];
	struct starpu_data_filter filter = pairs_in_blocks(3);
	start_rig();
	starpu_data_handle_t parent = pairs_of(values, values + 6, 6);
	starpu_data_partition_plan(parent, &filter, parts);
	starpu_data_set_user_data(parent, parts);
	run_in_threads(3, use_own_part, parent);
	assert_all(parent, 50);
	stop_rig();
}

TEST(a_bad_filter_is_refused_and_the_parent_stays_whole)
{
	int values[] = { 1, 1, 1, 1 };
	start_rig();
	starpu_data_handle_t vector = vector_of(values, 4);
	assert_prints(starpu_data_partition(vector, FILTER(starpu_vector_filter_block, 0)), "0 parts");
	assert_prints(starpu_data_partition(vector, FILTER(NULL, 2)), "filter_func");
	assert_prints(starpu_data_partition(vector, FILTER(starpu_matrix_filter_block, 2)), "MATRIX");
	assert_prints(starpu_data_partition(vector, FILTER(starpu_vector_filter_pick_variable, 2)),
		      "get_child_ops");
	assert_prints(starpu_data_partition(vector, FILTER(starpu_vector_filter_block_shadow, 2, NUMBER(3))),
		      "shadows of 3");
	assert_prints(starpu_data_partition(vector, FILTER(starpu_vector_filter_list, 2,
							   .filter_arg_ptr = (uint32_t[]){ 3, 2 })),
		      "2 elements from index 3");
	assert_prints(starpu_data_unpartition(vector, 0), "not partitioned");
	starpu_data_partition(vector, FILTER(starpu_vector_filter_block, 2));
	assert_prints(starpu_data_partition(vector, FILTER(starpu_vector_filter_block, 2)),
		      "already partitioned");
	assert_prints(ck_assert_ptr_null(starpu_data_get_sub_data(vector, 1, 2)), "no part 2");
	assert_prints(starpu_data_unregister(starpu_data_get_child(vector, 0)), "is a part");
	scale(vector, 2, 0, 1);
	assert_all(vector, 2);
	stop_rig();
}
