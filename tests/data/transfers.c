/* Large pageable data, which the couriers copy, and small pinned data, which goes in batches. */
#include "device/support/gpus.h"

#include <stdlib.h>

enum { KIB = 1 << 10, MIB = 1 << 20, PADDING = -7, PAGE = 4096 };
enum { LARGE = 70001 }; /* ints: just enough for the couriers in both directions */

static const struct array large_layouts[] = {
	{ .dims = 1, .shape = { 530007 }, .stride = { 1 } },                   /* slices of one row */
	{ .dims = 2, .shape = { 140001, 4 }, .stride = { 1, 140004 } },        /* of several */
	{ .dims = 3, .shape = { 101, 53, 61 }, .stride = { 1, 103, 5665 } },   /* of whole layers */
	{ .dims = 3, .shape = { 601, 451, 2 }, .stride = { 1, 603, 272003 } }, /* of rows of a layer */
	{ .dims = 4, .shape = { 64, 40, 3, 12 }, .stride = { 1, 65, 2601, 7809 } },
};

enum copier { COURIERS, ONE_COURIER, WORKERS, UNPINNED_COURIERS, COPIERS };

static void start_with(enum copier copier, rill_config config)
{
	config.copy_threads = copier == WORKERS ? RILL_NONE : copier == ONE_COURIER ? 1 : 3;
	config.pinned_limit = copier == UNPINNED_COURIERS;
	start_gpus_with(config);
}

static void check_round_trip(const struct array *array)
{
	rill_layout layout = { .element_size = sizeof(int), .dims = array->dims };
	size_t count = 1, wrong = 0;

	for (unsigned dim = 0; dim < array->dims; dim++) {
		count *= layout.shape[dim] = array->shape[dim];
		layout.stride[dim] = array->stride[dim];
	}

	size_t span = offset_in(array, count - 1) + 2;
	int *area = layout.ptr = alloc_ints(span, false);

	for (size_t i = 0; i < span; i++)
		area[i] = PADDING;
	for (size_t i = 0; i < count; i++)
		area[offset_in(array, i)] = (int)i;

	rill_data *data = register_layout(layout);

	submit_update(ON_GPU(0), data, NULL, ((struct step){ .keep = 1, .ramp = 1 }));
	assert_ok(rill_unregister(data));
	for (size_t i = 0; i < count; i++) {
		int *element = &area[offset_in(array, i)];

		wrong += *element != 2 * (int)i;
		*element = PADDING;
	}
	ck_assert_uint_eq(wrong, 0);
	assert_ints(area, span, PADDING, 0);
	free_ints(area, false);
}

TEST_EACH(large_pageable_arrays_arrive_whole_and_keep_their_padding, COPIERS)
{
	start_with((enum copier)_i, (rill_config){ .ncuda = 1 });
	for (int i = 0; i < LENGTH(large_layouts); i++)
		check_round_trip(&large_layouts[i]);
	stop_gpus();
}

/* Every block is reused while copies of its last tenant are under way, by data of the other kind too. */
TEST_EACH(pageable_and_pinned_data_share_a_device_that_is_too_small, 2 * COPIERS)
{
	enum { BLOCKS = 7, ROUNDS = 3 };
	int *values[BLOCKS];
	rill_data *data[BLOCKS];

	start_with((enum copier)(_i / 2), (rill_config){ .ncuda = 2,
							 .workers_per_gpu = 2,
							 .device_limit = sizeof(int) * 3 * LARGE,
							 .enable_gpu_direct = _i % 2 ? RILL_ON : RILL_OFF });
	for (int i = 0; i < BLOCKS; i++) {
		values[i] = i % 3 == 2 ? NULL : alloc_ints(LARGE, i % 3);
		data[i] = register_ints(values[i], LARGE);
		submit_update(ON_GPU(0), data[i], NULL, RAMP(i));
	}
	for (int round = 0; round < ROUNDS; round++)
		for (int i = 0; i < BLOCKS; i++)
			submit_update(i == round ? ON_CPU : ON_GPU(round / 2), data[i], NULL, ADD(10));
	for (int i = 0; i < BLOCKS; i++) {
		assert_data(data[i], i + 10 * ROUNDS, 1);
		assert_ok(rill_unregister(data[i]));
		if (values[i])
			free_ints(values[i], i % 3);
	}
	ck_assert_int_gt(stats_now().evictions, BLOCKS);
	stop_gpus();
}

TEST(a_fault_ends_the_wait_for_a_pageable_result_and_leaves_its_home_alone)
{
	int *values = alloc_ints(LARGE, false);

	start_gpus(.ncuda = 1);
	rill_data *data = register_ints(values, LARGE);

	assert_ok(rill_acquire(data, RILL_RW, NULL));
	submit_update(ON_GPU(0), data, NULL, ADD_SLOWLY(1));
	submit_codelet(&faulty_codelet, ON_GPU(0), data);
	assert_ok(rill_release(data));
	ck_assert_int_eq(rill_unregister(data), -EIO);
	assert_ints(values, LARGE, 0, 0);
	ck_assert_int_eq(rill_wait_all(), -EIO);
	stop_rill();
	free_ints(values, false);
}

TEST_EACH(many_small_pinned_blocks_stream_through, 2)
{
	enum { BLOCKS = 100, INTS = 16 * KIB };

	start_gpus(.ncuda = 1, .workers_per_gpu = 2, .device_limit = _i ? 512 * KIB : 0);
	int *values = alloc_ints((size_t)BLOCKS * INTS, true);

	for (int i = 0; i < BLOCKS * INTS; i++)
		values[i] = i;
	for (size_t i = 0; i < BLOCKS; i++) {
		rill_data *data = register_ints(values + i * INTS, INTS);

		submit_update(ON_GPU(0), data, NULL, ADD(5));
		assert_ok(rill_unregister_async(data));
	}
	assert_ok(rill_wait_all());
	assert_ints(values, (size_t)BLOCKS * INTS, 5, 1);
	free_ints(values, true);
	stop_gpus();
}

static bool is_pinned(const void *ptr)
{
	struct cudaPointerAttributes attributes;

	assert_cuda(cudaPointerGetAttributes(&attributes, ptr));
	return attributes.type == cudaMemoryTypeHost;
}

TEST(temporaries_past_the_pinned_limit_are_pageable_and_still_right)
{
	enum { COUNT = 12, INTS = MIB / sizeof(int), LIMIT = 8 };
	rill_data *data[COUNT];
	int pinned = 0;

	start_gpus(.ncuda = 1, .pinned_limit = (size_t)LIMIT * MIB);
	for (int i = 0; i < COUNT; i++) {
		rill_view view;

		data[i] = register_ints(NULL, INTS);
		submit_update(ON_CPU, data[i], NULL, RAMP(i));
		assert_ok(rill_acquire(data[i], RILL_R, &view));
		pinned += is_pinned(view.ptr);
		assert_ok(rill_release(data[i]));
	}
	ck_assert(pinned > 0 && pinned <= LIMIT);
	for (int i = 0; i < COUNT; i++) {
		submit_update(ON_GPU(0), data[i], NULL, ADD(1));
		assert_data(data[i], i + 1, 1);
	}

	/* What the program asks for by name is not rill's own. */
	int *own = alloc_ints((size_t)2 * LIMIT * INTS, true);

	ck_assert(is_pinned(own));
	free_ints(own, true);
	stop_gpus();
}

/* Each block is pinned at both ends, yet CUDA takes no copy that spans two ranges. */
TEST_EACH(homes_that_span_two_pinned_ranges_work, 2)
{
	enum { BLOCKS = 6 };
	size_t size = _i ? 512 * KIB : 64 * KIB, ints = size / sizeof(int);
	int *values = memset(aligned_alloc(PAGE, BLOCKS * size), 0, BLOCKS * size);

	setenv("FAKE_CUDA_TOLERATE", "1", 1);
	start_gpus(.ncuda = 1, .workers_per_gpu = 1);
	for (size_t i = 0; i < (size_t)2 * BLOCKS; i++)
		assert_cuda(cudaHostRegister(values + i * ints / 2, size / 2, cudaHostRegisterPortable));
	assert_ok(rill_pause());
	for (size_t i = 0; i < BLOCKS; i++) {
		rill_data *data = register_ints(values + i * ints, ints);

		submit_update(ON_GPU(0), data, NULL,
			      ((struct step){ .keep = 1, .add = (int)(i * ints), .ramp = 1 }));
		assert_ok(rill_unregister_async(data));
	}
	assert_ok(rill_resume());
	assert_ok(rill_wait_all());
	assert_ints(values, BLOCKS * ints, 0, 1);
	for (size_t i = 0; i < (size_t)2 * BLOCKS; i++)
		assert_cuda(cudaHostUnregister(values + i * ints / 2));
	stop_rill();
	free(values);
}
