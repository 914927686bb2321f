/* Registering each interface, and moving it. */
#include "starpu/data/rig.h"

enum { ROOM = 6 * 4 * 3 * 2, STRIDED_KINDS = 6 };

/* A corner of 5 x 3 x 2 x 2 elements, or its first `kind` dimensions. */
static starpu_data_handle_t corner_of(int *values, int kind)
{
	starpu_data_handle_t handle;
	uintptr_t ptr = (uintptr_t)values;
	int home = values ? STARPU_MAIN_RAM : -1;
	if (kind == 0)
		starpu_variable_data_register(&handle, home, ptr, sizeof(int));
	else if (kind == 1)
		starpu_vector_data_register(&handle, home, ptr, 5, sizeof(int));
	else if (kind == 2)
		starpu_matrix_data_register(&handle, home, ptr, 6, 5, 3, sizeof(int));
	else if (kind == 3)
		starpu_block_data_register(&handle, home, ptr, 6, 24, 5, 3, 2, sizeof(int));
	else if (kind == 4)
		starpu_tensor_data_register(&handle, home, ptr, 6, 24, 72, 5, 3, 2, 2, sizeof(int));
	else
		starpu_ndim_data_register(&handle, home, ptr, (uint32_t[]){ 1, 6, 24, 72 },
					  (uint32_t[]){ 5, 3, 2, 2 }, 4, sizeof(int));
	return handle;
}

static bool in_corner(int index, int kind)
{
	static const int ends[] = { 1, 6, 24, 72, ROOM, ROOM };
	return index < ends[kind] && index % 6 < 5 && index / 6 % 4 < 3 && index / 24 % 3 < 2;
}

TEST_EACH(strided_data_travels_and_its_padding_is_never_written, STRIDED_KINDS)
{
	int values[ROOM];
	count_up(values, ROOM);
	start_rig();
	starpu_data_handle_t handle = corner_of(values, _i);
	for (int turn = 0; turn < 6; turn++)
		scale(handle, 2, 1, turn);
	starpu_data_unregister(handle);
	for (int i = 0; i < ROOM; i++)
		ck_assert_int_eq(values[i], in_corner(i, _i) ? 64 * i + 63 : i);
	stop_rig();
}

TEST_EACH(a_temporary_is_copied_packed_and_unpacked, STRIDED_KINDS)
{
	int values[ROOM] = { 0 };
	start_rig();
	starpu_data_handle_t model = corner_of(values, _i), temporary = corner_of(NULL, _i), twin;
	starpu_data_register_same(&twin, model);
	ck_assert_int_eq(starpu_data_get_home_node(twin), -1);
	ck_assert_ptr_null(starpu_data_get_local_ptr(twin));
	fill(temporary, 7, 1);
	assert_ok(starpu_data_cpy(twin, temporary, 0, NULL, NULL));
	assert_all(twin, 7);

	void *packed;
	starpu_ssize_t size;
	assert_ok(starpu_data_acquire(twin, STARPU_R));
	assert_ok(starpu_data_pack(twin, &packed, &size));
	starpu_data_release(twin);
	ck_assert_uint_eq((size_t)size, starpu_data_get_size(model));
	assert_ok(starpu_data_acquire(model, STARPU_W));
	assert_fails(starpu_data_peek(model, packed, (size_t)size + 1), -EINVAL, "bytes");
	assert_ok(starpu_data_unpack(model, packed, (size_t)size));
	starpu_data_release(model);
	stop_rig();
	for (int i = 0; i < ROOM; i++)
		ck_assert_int_eq(values[i], in_corner(i, _i) ? 7 : 0);
}

TEST(the_getters_give_the_dimensions)
{
	int values[ROOM];
	start_rig();
	starpu_data_handle_t matrix = corner_of(values, 2), tensor = corner_of(values, 4),
			     array = corner_of(NULL, 5);
	assert_ints((int[]){ (int)starpu_matrix_get_nx(matrix), (int)starpu_matrix_get_ny(matrix),
			     (int)starpu_matrix_get_local_ld(matrix), (int)starpu_matrix_get_elemsize(matrix),
			     (int)starpu_tensor_get_nt(tensor), (int)starpu_tensor_get_local_ldz(tensor),
			     (int)starpu_ndim_get_ndim(array), (int)starpu_ndim_get_nn(array)[1],
			     (int)starpu_ndim_get_local_ldi(array, 2) },
		    (int[]){ 5, 3, 6, sizeof(int), 2, 24, 4, 3, 15 }, 9);
	ck_assert_uint_eq(starpu_matrix_get_local_ptr(matrix), (uintptr_t)values);
	assert_prints(ck_assert_uint_eq(starpu_vector_get_nx(matrix), 0), "starpu_vector_get_nx", "MATRIX");
	assert_prints(starpu_ndim_get_ni(array, 4), "no dimension 4");
	stop_rig();
}

TEST(a_handle_remembers_the_programs_notes)
{
	int value = 0, coordinates[3] = { 0 };
	start_rig();
	starpu_data_handle_t handle = vector_of(&value, 1);
	starpu_data_set_coordinates(handle, 2, 8, 9);
	starpu_data_set_user_data(handle, &value);
	starpu_data_set_ooc_flag(handle, 0);
	ck_assert_uint_eq(starpu_data_get_coordinates_array(handle, 3, coordinates), 2);
	assert_ints(coordinates, (int[]){ 8, 9, 0 }, 3);
	ck_assert_ptr_eq(starpu_data_get_user_data(handle), &value);
	ck_assert_uint_eq(starpu_data_get_ooc_flag(handle), 0);
	starpu_data_set_default_sequential_consistency_flag(0);
	ck_assert_uint_eq(starpu_data_get_sequential_consistency_flag(vector_of(NULL, 1)), 0);
	ck_assert_uint_eq(starpu_data_get_sequential_consistency_flag(handle), 1);
	stop_rig();
}

TEST_EACH(sparse_matrices_travel_with_their_indices, 3)
{
	int values[8], copies[8] = { 0 };
	uint32_t columns[] = { 0, 1, 2, 3, 0, 1, 2, 3 }, rows[] = { 0, 1, 2, 2, 3, 4, 5, 6 },
		 indices[2][8] = { 0 };
	starpu_data_handle_t handles[2];
	count_up(values, 8);
	start_rig();
	for (int i = 0; i < 2; i++) {
		uintptr_t ptr = (uintptr_t)(i ? copies : values);
		uint32_t *across = i ? indices[0] : columns, *down = i ? indices[1] : rows;
		if (_i == 0)
			starpu_csr_data_register(&handles[i], STARPU_MAIN_RAM, 8, 7, ptr, across, down, 0,
						 sizeof(int));
		else if (_i == 1)
			starpu_bcsr_data_register(&handles[i], STARPU_MAIN_RAM, 2, 2, ptr, across, down, 0, 2,
						  2, sizeof(int));
		else
			starpu_coo_data_register(&handles[i], STARPU_MAIN_RAM, 4, 7, 8, across, down, ptr,
						 sizeof(int));
	}
	starpu_data_handle_t between;
	starpu_data_register_same(&between, handles[0]);
	scale(handles[0], 2, 0, 1);
	assert_ok(starpu_data_cpy(between, handles[0], 1, NULL, NULL));
	scale(between, 1, 1, 3);
	assert_ok(starpu_data_cpy(handles[1], between, 1, NULL, NULL));
	stop_rig();
	assert_ints(copies, (int[]){ 1, 3, 5, 7, 9, 11, 13, 15 }, 8);
	ck_assert_mem_eq(indices[0], columns, (_i == 1 ? 2 : 8) * sizeof *columns);
	ck_assert_mem_eq(indices[1], rows, (_i == 1 ? 3 : 8) * sizeof *rows);
}

TEST_EACH(a_programs_interface_travels_and_frees_what_it_allocated, 2)
{
	int left[] = { 1, 2, 3 }, right[] = { 4, 5, 6 };
	pairs_ops.dontcache = (char)_i;
	start_rig();
	starpu_data_handle_t pairs = pairs_of(left, right, 3), temporary = pairs_of(NULL, NULL, 3);
	ck_assert_int_ge(starpu_data_get_interface_id(pairs), STARPU_MAX_INTERFACE_ID);
	fill(temporary, 10, 0);
	scale(temporary, 2, 0, 3);
	assert_all(temporary, 20);
	assert_ok(submit_add(pairs, temporary, 1));
	starpu_data_unregister_submit(temporary);
	starpu_data_unregister(pairs);
	assert_ints(left, (int[]){ 21, 22, 23 }, 3);
	assert_ints(right, (int[]){ 24, 25, 26 }, 3);
	stop_rig();
	ck_assert_int_gt(pairs_allocated, 0);
	ck_assert_int_eq(pairs_freed, pairs_allocated);
	ck_assert_int_eq(pairs_unregistered, 2);
}

TEST(interface_copies_follow_the_pitches)
{
	int from[ROOM], nested[ROOM] = { 0 }, general[ROOM] = { 0 };
	size_t size = sizeof(int);
	count_up(from, ROOM);
	assert_ok(starpu_interface_copy4d((uintptr_t)from, size, 0, (uintptr_t)nested, 0, 0, 2 * size, 1,
					  6 * size, 2 * size, 2, 24 * size, 2 * size, 2, 72 * size, 4 * size,
					  NULL));
	assert_ok(starpu_interface_copynd((uintptr_t)from, size, 0, (uintptr_t)general, 0, 0, size, 3,
					  (uint32_t[]){ 2, 2, 2 }, (uint32_t[]){ 1, 24, 72 },
					  (uint32_t[]){ 1, 2, 4 }, NULL));
	assert_ints(nested, (int[]){ 1, 2, 25, 26, 73, 74, 97, 98, 0 }, 9);
	assert_ints(general, nested, ROOM);
}

TEST(a_copy_of_a_stock_table_is_an_interface_too)
{
	int values[] = { 1, 2, 0, 3, 4, 0 };
	struct starpu_data_interface_ops ops = starpu_interface_matrix_ops;
	struct starpu_matrix_interface matrix = { .id = STARPU_MATRIX_INTERFACE_ID,
						  .ptr = (uintptr_t)values,
						  .nx = 2,
						  .ny = 2,
						  .ld = 3,
						  .elemsize = sizeof(int) };
	starpu_data_handle_t handle;
	start_rig();
	starpu_data_register(&handle, STARPU_MAIN_RAM, &matrix, &ops);
	ck_assert_uint_eq(starpu_matrix_get_local_ld(handle), 3);
	scale(handle, 1, 10, 1);
	stop_rig();
	assert_ints(values, (int[]){ 11, 12, 0, 13, 14, 0 }, 6);
}

TEST(a_program_may_give_its_interface_memory_on_a_node)
{
	int left[2] = { 0 }, right[2] = { 0 };
	start_rig();
	starpu_data_handle_t handle = pairs_of(NULL, NULL, 2);
	*(struct pairs *)starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM) =
		(struct pairs){ PAIRS_ID, 2, left, right };
	starpu_data_ptr_register(handle, STARPU_MAIN_RAM);
	fill(handle, 5, 1);
	assert_all(handle, 5);
	ck_assert_int_eq(left[0] + right[1], 10);
	assert_prints(starpu_data_ptr_register(vector_of(NULL, 1), STARPU_MAIN_RAM), "strided");
	stop_rig();
}

static void do_nothing(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
}

TEST(data_with_no_elements_works)
{
	struct starpu_codelet idle = { .cpu_funcs = { do_nothing },
				       .cuda_funcs = { do_nothing },
				       .nbuffers = 1,
				       .modes = { STARPU_RW } };
	starpu_data_handle_t handles[4];
	start_rig();
	starpu_void_data_register(&handles[0]);
	starpu_vector_data_register(&handles[1], STARPU_MAIN_RAM, 0, 0, sizeof(int));
	starpu_variable_data_register(&handles[2], -1, 0, 0);
	starpu_matrix_data_register(&handles[3], STARPU_MAIN_RAM, 0, 0, 0, 3, sizeof(int));
	for (int i = 0; i < LENGTH(handles); i++) {
		for (int turn = 0; turn < 2; turn++)
			assert_ok(starpu_task_insert(&idle, STARPU_RW, handles[i], STARPU_EXECUTE_ON_WORKER,
						     worker_for(turn), 0));
		ck_assert_uint_eq(starpu_data_get_size(handles[i]), 0);
	}
	assert_ok(starpu_task_wait_for_all());
	stop_rig();
}

TEST(a_matrix_may_have_more_than_four_billion_elements)
{
	starpu_data_handle_t huge, parts[2];
	start_rig();
	starpu_matrix_data_register(&huge, -1, 0, 0, 1 << 20, 1 << 14, 1);
	ck_assert_uint_eq(starpu_data_get_size(huge), (size_t)1 << 34);
	starpu_data_partition_plan(
		huge,
		&(struct starpu_data_filter){ .filter_func = starpu_matrix_filter_vertical_block,
					      .nchildren = 2 },
		parts);
	ck_assert_uint_eq(starpu_data_get_size(parts[1]), (size_t)1 << 33);
	stop_rig();
}

#define assert_refused(call, ...)                                                                            \
	do {                                                                                                 \
		handle = (starpu_data_handle_t)&handle;                                                      \
		assert_prints(call, __VA_ARGS__);                                                            \
		ck_assert_ptr_null(handle);                                                                  \
	} while (0)

TEST(a_bad_registration_gives_a_null_handle_and_says_why)
{
	int values[ROOM];
	uint32_t ones[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1 };
	uintptr_t ptr = (uintptr_t)values;
	starpu_data_handle_t handle;
	assert_refused(starpu_variable_data_register(&handle, 0, ptr, 4), "starpu_init()");
	start_rig();
	assert_refused(starpu_vector_data_register(&handle, 9, ptr, 1, 4), "starpu_vector_data_register",
		       "node 9");
	assert_refused(starpu_vector_data_register(&handle, -2, ptr, 1, 4), "node -2");
	assert_refused(starpu_vector_data_register(&handle, 0, 0, 1, 4), "pointer is NULL");
	assert_refused(starpu_matrix_data_register(&handle, 0, ptr, 2, 3, 3, 4), "overlap");
	assert_refused(starpu_vector_data_register(&handle, -1, 0, UINT32_MAX, SIZE_MAX / 2), "overflows");
	assert_refused(starpu_block_data_register(&handle, -1, 0, 0, 0, 1 << 20, 1 << 20, 2, 1), "overflows");
	assert_refused(starpu_csr_data_register(&handle, -1, UINT32_MAX, 1, 0, NULL, NULL, 0, SIZE_MAX / 2),
		       "overflows");
	assert_refused(starpu_csr_data_register(&handle, 0, 1, 1, ptr, NULL, ones, 0, 4), "column indices");
	assert_refused(starpu_ndim_data_register(&handle, 0, ptr, ones, ones, 9, 4), "9 dimensions");
	assert_refused(starpu_data_register(&handle, 0, values, &(struct starpu_data_interface_ops){ 0 }),
		       "register_data_handle");
	assert_refused(starpu_data_register_same(&handle, NULL), "NULL");
	assert_prints(starpu_void_data_register(NULL), "NULL");
	stop_rig();
}

static void assert_handle_is_refused(starpu_data_handle_t handle, const char *cause)
{
	starpu_data_handle_t made[2];
	struct starpu_data_filter halves = { .filter_func = starpu_vector_filter_block, .nchildren = 2 };
	assert_fails(submit_as(STARPU_RW, handle, 1, 0, 0), -EINVAL, cause);
	assert_fails(starpu_task_insert(&start_sum, STARPU_W, handle, 0), -EINVAL, cause);
	assert_fails(starpu_data_acquire(handle, STARPU_R), -EINVAL, cause);
	assert_fails(starpu_data_acquire_cb(handle, STARPU_R, NULL, NULL), -EINVAL, cause);
	assert_fails(starpu_data_prefetch_on_node(handle, 0, 1), -EINVAL, cause);
	assert_fails(starpu_data_cpy(handle, handle, 0, NULL, NULL), -EINVAL, cause);
	assert_fails(starpu_data_dup_ro(made, handle, 0), -EINVAL, cause);
	void (*calls[])(starpu_data_handle_t) = { starpu_data_unregister, starpu_data_unregister_submit,
						  starpu_data_release, starpu_data_invalidate,
						  starpu_data_wont_use };
	for (int i = 0; i < LENGTH(calls); i++)
		assert_prints(calls[i](handle), cause);
	assert_prints(starpu_vector_get_nx(handle), cause);
	assert_prints(starpu_data_register_same(made, handle), cause);
	assert_prints(starpu_data_expected_transfer_time(handle, 0, STARPU_R), cause);
	assert_prints(starpu_data_partition(handle, &halves), cause);
	assert_prints(starpu_data_map_filters(handle, 1, &halves), cause);
	assert_prints(starpu_data_partition_plan(handle, &halves, made), cause);
	assert_prints(starpu_data_partition_clean(handle, 1, NULL), cause);
	assert_prints(starpu_data_set_reduction_methods(handle, NULL, NULL), cause);
}

TEST(what_never_was_a_handle_is_an_error)
{
	_Alignas(max_align_t) int values[4] = { 0 };
	start_rig();
	assert_handle_is_refused(NULL, "handle is NULL");
	assert_handle_is_refused((void *)values, "is not a handle");
	stop_rig();
}

TEST(a_handle_that_is_gone_is_an_error)
{
	int values[4] = { 0 };
	struct starpu_data_filter halves = { .filter_func = starpu_vector_filter_block, .nchildren = 2 };
	start_rig();
	starpu_data_handle_t first = vector_of(values, 4);
	starpu_data_unregister(first);
	starpu_data_handle_t second = vector_of(values, 4);
	assert_handle_is_refused(first, "no longer registered");

	starpu_data_partition(second, &halves);
	starpu_data_handle_t part = starpu_data_get_child(second, 0);
	starpu_data_unpartition(second, STARPU_MAIN_RAM);
	assert_ok(starpu_task_wait_for_all());
	assert_handle_is_refused(part, "no longer registered");
	stop_rig();

	assert_prints(starpu_data_unregister(second), "no longer registered");
	start_rig();
	assert_handle_is_refused(second, "no longer registered");
	stop_rig();
}

TEST(the_memory_of_old_handles_serves_again)
{
	int value = 1, reuses = 0;
	start_rig();
	starpu_data_handle_t first = vector_of(&value, 1);
	starpu_data_unregister(first);
	for (int i = 0; i < 1500; i++) {
		starpu_data_handle_t handle = vector_of(&value, 1);
		reuses += handle == first;
		ck_assert_uint_eq(starpu_vector_get_nx(handle), 1);
		starpu_data_unregister(handle);
	}
	ck_assert_int_eq(reuses, 1);
	stop_rig();
}

static void end_by_blocking(void *handle)
{
	starpu_data_invalidate(handle);
	starpu_data_unregister_no_coherency(handle);
}

TEST(a_blocking_call_refused_in_a_callback_loses_nothing)
{
	int values[4] = { 3, 3, 3, 3 };
	starpu_data_handle_t parts[2];
	struct starpu_data_filter halves = { .filter_func = starpu_vector_filter_block, .nchildren = 2 };
	start_rig();
	starpu_data_handle_t handle = vector_of(values, 4);
	starpu_data_partition_plan(handle, &halves, parts);
	capture_stderr();
	starpu_create_callback_task(end_by_blocking, handle);
	assert_ok(starpu_task_wait_for_all());
	assert_contains(restore_stderr(), "starpu_data_invalidate: it blocks", "_no_coherency: it blocks");
	assert_all(parts[1], 3);
	stop_rig();
}
