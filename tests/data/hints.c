/* Prefetches, eviction hints, invalidation, copies between handles, and acquires on any node. */
#include "device/support/gpus.h"
#include "support/threads.h"

enum { INTS = 4096, BYTES = INTS * sizeof(int), SLACK = 512 };

static rill_replica_info replica_on(rill_data *data, int node)
{
	rill_replica_info info;
	assert_ok(rill_get_replica(data, node, &info));
	return info;
}

static rill_data *register_ramp(int first)
{
	rill_data *data = register_ints(NULL, INTS);
	submit_update(ON_CPU, data, NULL, RAMP(first));
	return data;
}

TEST(a_prefetch_makes_the_one_copy_that_the_task_needs)
{
	start_gpus(.ncuda = 1);
	rill_data *data = register_ramp(0);
	assert_ok(rill_prefetch(data, 1, RILL_R));
	wait_until(replica_on(data, 1).valid);
	ck_assert(replica_on(data, RILL_HOST).valid);
	submit_update(ON_GPU(0), data, NULL, ADD(1));
	assert_ok(rill_prefetch(data, RILL_HOST, RILL_R));
	wait_until(stats_now().copies_out);
	assert_data(data, 1, 1);
	ck_assert_uint_eq(stats_now().bytes_in, BYTES);
	ck_assert_uint_eq(stats_now().bytes_out, BYTES);
	stop_gpus();
}

TEST_EACH(a_block_prefetched_for_writing_never_counts_as_valid, 3)
{
	start_gpus(.ncuda = 2);
	rill_data *data = register_ramp(5), *seen = register_ints(NULL, INTS),
		  *blank = register_ints(NULL, INTS);
	assert_ok(rill_prefetch(data, 1, RILL_W));
	assert_ok(rill_prefetch(blank, 1, RILL_W));
	wait_until(replica_on(data, 1).view.ptr);
	ck_assert(!replica_on(data, 1).valid);
	submit_update(_i == 2 ? ON_CPU : ON_GPU(_i), seen, data, FILL(0));
	assert_data(seen, 5, 1);
	assert_fails(rill_acquire(blank, RILL_R, NULL), -ENODATA, "written");
	stop_gpus();
}

TEST(a_holder_finds_the_replica_after_the_unregistration_is_submitted)
{
	rill_view view;
	start_gpus(.ncuda = 1);
	rill_data *data = register_ramp(0);
	assert_ok(rill_acquire(data, RILL_R, &view));
	assert_ok(rill_unregister_async(data));
	ck_assert_ptr_eq(replica_on(data, RILL_HOST).view.ptr, view.ptr);
	assert_ok(rill_release(data));
	stop_gpus();
}

TEST(a_prefetch_that_cannot_fit_is_no_error)
{
	start_gpus(.ncuda = 1, .device_limit = BYTES / 2);
	rill_data *data = register_ramp(0);
	assert_ok(rill_prefetch(data, 1, RILL_RW));
	assert_data(data, 0, 1);
	stop_gpus();
}

TEST(hints_on_a_temporary_with_no_value_do_nothing)
{
	start_gpus(.ncuda = 1);
	rill_data *data = register_ints(NULL, INTS);
	assert_ok(rill_wont_use(data));
	assert_ok(rill_evict(data, RILL_HOST));
	assert_ok(rill_evict(data, 1));
	assert_ok(rill_wait_all());
	ck_assert(!replica_on(data, RILL_HOST).view.ptr && !replica_on(data, 1).view.ptr);
	assert_ok(rill_prefetch(data, 1, RILL_R));
	assert_ok(rill_wait_all());
	ck_assert(!replica_on(data, 1).valid);
	assert_fails(rill_acquire(data, RILL_R, NULL), -ENODATA, "written");
	stop_gpus();
}

TEST_EACH(data_that_wont_be_used_is_evicted_first, 3)
{
	rill_data *data[4];
	start_gpus(.ncuda = 1, .workers_per_gpu = 1, .device_limit = 3 * BYTES + SLACK);
	for (int i = 0; i < 4; i++) {
		data[i] = register_ints(NULL, INTS);
		if (i == 3)
			assert_ok(rill_wont_use(data[_i]));
		assert_ok(rill_wait_all());
		submit_update(ON_GPU(0), data[i], NULL, RAMP(i));
	}
	assert_ok(rill_wait_all());
	for (int i = 0; i < 4; i++) {
		ck_assert_int_eq(replica_on(data[i], 1).valid, i != _i);
		assert_data(data[i], i, 1);
	}
	stop_gpus();
}

TEST(invalidated_data_is_not_read_and_does_not_come_home)
{
	int home[INTS] = { 0 };
	start_gpus(.ncuda = 1);
	rill_data *data = register_ints(home, INTS), *seen = register_ints(NULL, INTS);
	assert_ok(rill_set_name(data, "stale"));
	submit_update(ON_GPU(0), data, NULL, FILL(1));
	submit_update(ON_GPU(0), seen, data, ((struct step){ .microseconds = SLOW }));
	assert_ok(rill_invalidate(data));
	assert_fails(try_update(ANYWHERE, data, NULL, ADD(1)), -ENODATA, "update", "stale");
	assert_fails(rill_acquire(data, RILL_R, NULL), -ENODATA, "stale");
	assert_ok(rill_unregister(data));
	ck_assert_uint_eq(stats_now().bytes_out, 0);
	assert_data(seen, 1, 0);
	stop_gpus();
}

TEST_EACH(an_eviction_frees_the_copy_and_keeps_the_value, 2)
{
	static int home[INTS];
	start_gpus(.ncuda = 2);
	rill_data *data = register_ints(_i ? home : NULL, INTS);
	submit_update(ON_GPU(1), data, NULL, ((struct step){ .add = 3, .ramp = 1, .microseconds = SLOW }));
	for (int node = 2; node >= RILL_HOST; node--)
		assert_ok(rill_evict(data, node));
	assert_ok(rill_wait_data(data));
	ck_assert_uint_eq(node_info(2).used, 0);
	ck_assert_uint_eq(node_info(2).evictions, 1);
	ck_assert_uint_eq(stats_now().evictions, 1);
	assert_data(data, 3, 1);
	assert_fails(rill_evict(data, 3), -EINVAL, "node 3");
	stop_gpus();
}

TEST_EACH(invalidation_frees_a_temporary_unless_it_is_anchored, 2)
{
	start_gpus(.ncuda = 1);
	rill_data *data = register_ramp(0);
	if (_i)
		assert_ok(rill_anchor(data));
	void *address = _i ? replica_on(data, RILL_HOST).view.ptr : NULL;
	submit_update(ON_GPU(0), data, NULL, ADD_SLOWLY(1));
	assert_ok(rill_invalidate(data));
	assert_ok(rill_wait_data(data));
	ck_assert_uint_eq(node_info(1).used, 0);
	ck_assert_uint_eq(node_info(RILL_HOST).used, _i ? BYTES : 0);
	ck_assert_ptr_eq(replica_on(data, RILL_HOST).view.ptr, address);
	submit_update(ON_CPU, data, NULL, RAMP(5));
	assert_data(data, 5, 1);
	stop_gpus();
}

TEST(invalidation_clears_a_failure)
{
	start_gpus(.ncuda = 1);
	rill_data *data = register_ramp(0);
	rill_event *failed;
	assert_ok(rill_event_create(&failed));
	assert_ok(rill_event_trigger(failed, 42, NULL));
	assert_ok(rill_copy(data, register_ramp(1), &(rill_task){ .after = &failed, .after_count = 1 }));
	rill_event_destroy(failed);
	ck_assert_int_eq(rill_wait_data(data), 42);
	assert_ok(rill_invalidate(data));
	assert_ok(rill_unregister(data));
	ck_assert_int_eq(rill_wait_all(), 42);
	stop_gpus();
}

static int fail_on_gpu(const rill_call *call)
{
	(void)call;
	return 42;
}

TEST(empty_data_can_be_read_after_a_failed_write_is_invalidated)
{
	static const rill_codelet doomed = { .name = "doomed", .cuda = fail_on_gpu };
	start_gpus(.ncuda = 1);
	rill_data *empty = register_ints(NULL, 0);
	assert_ok(rill_submit(&(rill_task){ .codelet = &doomed, .uses = { { empty, RILL_W } } }));
	ck_assert_int_eq(rill_wait_all(), 42);
	assert_ok(rill_invalidate(empty));
	submit_update(ON_GPU(0), empty, NULL, ADD(1));
	submit_update(ON_CPU, empty, NULL, ADD(1));
	assert_ok(rill_wait_all());
	stop_gpus();
}

TEST_EACH(a_copy_changes_the_strides_on_any_kind_of_worker, 3)
{
	enum { ROWS = 5, COLUMNS = 4, LD = 7 };
	int padded[LD * COLUMNS] = { 0 };
	start_gpus(.ncuda = 2);
	rill_data *from = register_layout(rill_matrix(NULL, ROWS, COLUMNS, ROWS, sizeof(int)));
	rill_data *to = register_layout(rill_matrix(padded, ROWS, COLUMNS, LD, sizeof(int)));
	submit_update(ON_GPU(0), from, NULL, ((struct step){ .add = 1, .ramp = 1, .microseconds = SLOW }));
	assert_ok(rill_copy(to, from, &(rill_task){ .place = _i == 2 ? ON_CPU : ON_GPU(_i) }));
	submit_update(ON_GPU(0), from, NULL, FILL(-1));
	stop_gpus();
	for (size_t column = 0; column < COLUMNS; column++) {
		assert_ints(padded + column * LD, ROWS, 1 + (int)column * ROWS, 1);
		assert_ints(padded + column * LD + ROWS, LD - ROWS, 0, 0);
	}
}

TEST(a_bad_copy_or_hint_is_refused)
{
	rill_replica_info info;
	start_gpus(.ncuda = 1);
	rill_data *data = register_ramp(0), *blank = register_ints(NULL, INTS);
	assert_fails(rill_copy(NULL, data, NULL), -EINVAL, "NULL");
	assert_fails(rill_copy(data, blank, NULL), -ENODATA, "written");
	assert_fails(rill_copy(register_ints(NULL, INTS + 1), data, NULL), -EINVAL, "shape");
	assert_fails(rill_copy(register_layout(rill_vector(NULL, INTS, 2)), data, NULL), -EINVAL, "size");
	assert_fails(rill_copy(blank, data, &(rill_task){ .codelet = &update_codelet }), -EINVAL, "codelet");
	assert_fails(rill_prefetch(data, 2, RILL_R), -EINVAL, "node 2");
	assert_fails(rill_prefetch(data, RILL_NO_NODE, RILL_R), -EINVAL, "node -1");
	assert_fails(rill_acquire_on(data, 2, RILL_R, NULL), -EINVAL, "node 2");
	assert_fails(rill_get_replica(data, 2, &info), -EINVAL, "node 2");
	assert_fails(rill_wont_use(NULL), -EINVAL, "NULL");
	assert_fails(rill_invalidate(NULL), -EINVAL, "NULL");
	assert_data(data, 0, 1);
	stop_gpus();
}

TEST(data_held_on_a_gpu_is_the_holders_to_write_and_is_not_evicted)
{
	rill_view view;
	cudaStream_t stream;
	start_gpus(.ncuda = 1, .device_limit = 2 * BYTES + SLACK);
	rill_data *data = register_ramp(0);
	assert_ok(rill_acquire_on(data, 1, RILL_RW, &view));
	for (int i = 0; i < 4; i++)
		submit_update(ON_GPU(0), register_ints(NULL, INTS), NULL, FILL(-1));
	assert_ok(rill_wait_all());

	struct update update = update_for(&(rill_call){ .data = &view, .count = 1, .arg = &ADD(3) });
	assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	launch_update(stream, &update);
	assert_cuda(cudaStreamSynchronize(stream));
	assert_cuda(cudaStreamDestroy(stream));
	assert_ok(rill_release(data));
	assert_data(data, 3, 1);
	stop_gpus();
}

/* rill_release() names no node, so it may be meant for either hold. */
TEST_EACH(a_copy_held_on_a_gpu_stays_until_the_datas_last_release, 2)
{
	rill_view view;
	rill_replica_info replica;
	start_gpus(.ncuda = 1, .device_limit = 2 * BYTES + SLACK);
	rill_data *data = register_ramp(0);
	assert_ok(rill_acquire_on(data, _i ? 1 : RILL_HOST, RILL_R, NULL));
	assert_ok(rill_acquire_on(data, 1, RILL_R, &view));
	assert_ok(rill_release(data));
	for (int i = 0; i < 4; i++)
		submit_update(ON_GPU(0), register_ints(NULL, INTS), NULL, FILL(-1));
	assert_ok(rill_wait_all());
	assert_ok(rill_get_replica(data, 1, &replica));
	ck_assert(replica.valid && replica.view.ptr == view.ptr);

	assert_ok(rill_release(data));
	submit_update(ON_GPU(0), register_ints(NULL, (size_t)2 * INTS), NULL, FILL(-1));
	assert_ok(rill_wait_all());
	stop_gpus();
}

TEST(an_acquire_on_no_node_moves_nothing_and_one_that_cannot_fit_says_so)
{
	rill_view view;
	start_gpus(.ncuda = 1, .device_limit = BYTES + SLACK);
	rill_data *data = register_ints(NULL, INTS), *large = register_ints(NULL, (size_t)2 * INTS);
	submit_update(ON_GPU(0), data, NULL, RAMP(0));
	assert_ok(rill_acquire_on(data, RILL_NO_NODE, RILL_RW, &view));
	ck_assert_ptr_null(view.ptr);
	assert_ok(rill_release(data));
	ck_assert_uint_eq(stats_now().bytes_out, 0);
	assert_fails(rill_acquire_on(large, 1, RILL_W, &view), -ENOMEM, "32 KiB");
	assert_data(data, 0, 1);
	stop_gpus();
}

TEST(data_comes_back_from_a_gpu_during_a_pause)
{
	start_gpus(.ncuda = 1);
	rill_data *data = register_ints(NULL, INTS);
	submit_update(ON_GPU(0), data, NULL, RAMP(2));
	assert_ok(rill_wait_all());
	assert_ok(rill_pause());
	submit_update(ON_GPU(0), register_ints(NULL, INTS), NULL, FILL(0));
	assert_data(data, 2, 1);
	ck_assert_uint_eq(stats_now().tasks, 1);
	assert_ok(rill_resume());
	stop_gpus();
}

TEST(device_memory_for_a_home_needs_a_device)
{
	void *memory;
	start_gpus(.ncuda = 1, .device_limit = BYTES);
	assert_fails(rill_device_alloc(&memory, BYTES, RILL_HOST), -EINVAL, "node 0");
	assert_fails(rill_device_alloc(&memory, (size_t)1 << 50, 1), -ENOMEM, "1 PiB");
	assert_ok(rill_device_alloc(&memory, (size_t)4 * BYTES, 1));
	ck_assert_uint_eq(node_info(1).used, 0);
	assert_ok(rill_device_free(memory));
	assert_fails(rill_device_free(memory), -EINVAL, "rill_device_alloc()");
	stop_gpus();
}
