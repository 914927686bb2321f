/* Reductions, commuting and scratch across devices. */
#include "device/support/gpus.h"

enum { INTS = 4096, BYTES = INTS * sizeof(int) };

static int run_step(const rill_call *call, struct step step)
{
	rill_call with_step = *call;
	with_step.arg = &step;
	return (call->node == RILL_HOST ? update_codelet.cpu : update_codelet.cuda)(&with_step);
}

static int clear(const rill_call *call)
{
	return run_step(call, FILL(0));
}

static int merge(const rill_call *call)
{
	return run_step(call, ADD(0));
}

static const rill_codelet clear_anywhere = { .name = "clear", .cpu = clear, .cuda = clear },
			  clear_on_cpu = { .name = "clear", .cpu = clear };
static const rill_codelet merge_codelets[] = {
	{ .name = "merge", .cpu = merge, .cuda = merge },
	{ .name = "merge on a CPU", .cpu = merge },
	{ .name = "merge on a GPU", .cuda = merge },
};

static rill_data *register_sum(const rill_codelet *init, const rill_codelet *merging)
{
	rill_data *sum = register_ints(NULL, INTS);
	assert_ok(rill_set_reduction(sum, (rill_reduction){ .init = init, .merge = merging }));
	return sum;
}

static int try_access(rill_place place, rill_data *data, rill_access access, struct step step)
{
	rill_task task = update_task(place, data, NULL, &step);
	task.uses[0].access = access;
	return rill_submit(&task);
}

TEST_EACH(every_worker_of_every_kind_adds_to_a_reduction, 2 * LENGTH(merge_codelets))
{
	start_gpus(.ncpu = 2, .ncuda = 2, .workers_per_gpu = 2,
		   .enable_gpu_direct = _i % 2 ? RILL_OFF : RILL_ON);
	rill_data *sum = register_sum(&clear_anywhere, &merge_codelets[_i / 2]);
	submit_update(ON_GPU(1), sum, NULL, RAMP(0));
	for (int round = 1; round <= 2; round++) {
		for (int i = 0; i < 3 * rill_worker_count(); i++)
			assert_ok(try_access(ON_WORKER(i % rill_worker_count()), sum, RILL_REDUCE,
					     ADD_SLOWLY(1)));
		assert_data(sum, round * 3 * rill_worker_count(), 1);
	}
	stop_gpus();
}

TEST(a_task_reduces_only_where_its_copy_can_be_initialised)
{
	start_gpus(.ncuda = 1);
	rill_data *sum = register_sum(&clear_on_cpu, &merge_codelets[0]);
	assert_fails(try_access(ON_GPU(0), sum, RILL_REDUCE, ADD(1)), -ENODEV, "init");
	for (int i = 0; i < 20; i++)
		assert_ok(try_access(ANYWHERE, sum, RILL_REDUCE, ADD(1)));
	assert_data(sum, 20, 0);
	stop_gpus();
}

TEST(private_copies_that_overflow_the_device_are_evicted)
{
	enum { SUMS = 4, ROUNDS = 3, WORKERS = 4 };
	rill_data *sums[SUMS];
	start_gpus(.ncuda = 1, .workers_per_gpu = WORKERS, .device_limit = 2 * BYTES + 512);
	for (int i = 0; i < SUMS; i++)
		sums[i] = register_sum(&clear_anywhere, &merge_codelets[0]);
	rill_data *workspace = register_ints(NULL, INTS);
	for (int i = 0; i < SUMS * ROUNDS * WORKERS; i++) {
		rill_place place = ON_WORKER(node_info(1).first_worker + i % WORKERS);
		assert_ok(try_access(place, sums[i / WORKERS % SUMS], RILL_REDUCE, ADD(1)));
		assert_ok(try_access(place, workspace, RILL_SCRATCH, FILL(-1)));
	}
	for (int i = 0; i < SUMS; i++)
		assert_data(sums[i], ROUNDS * WORKERS, 0);
	ck_assert_uint_gt(stats_now().evictions, 0);
	stop_gpus();
}

TEST_EACH(tasks_that_take_turns_pass_the_data_between_workers, 2)
{
	start_gpus(.ncuda = 2, .workers_per_gpu = 2);
	rill_data *sum = register_ints(NULL, INTS);
	submit_update(ON_GPU(0), sum, NULL, RAMP(0));
	assert_ok(rill_set_ordered(sum, !_i));
	for (int i = 0; i < 4 * rill_worker_count(); i++)
		assert_ok(try_access(ON_WORKER(i % rill_worker_count()), sum, _i ? RILL_RW : RILL_COMMUTE,
				     ADD_SLOWLY(1)));
	assert_ok(rill_set_ordered(sum, 1));
	assert_data(sum, 4 * rill_worker_count(), 1);
	stop_gpus();
}

TEST(scratch_is_never_copied_and_goes_with_its_handle)
{
	start_gpus(.ncuda = 2, .workers_per_gpu = 2);
	rill_data *workspace = register_ints(NULL, INTS);
	for (int i = 0; i < 4 * rill_worker_count(); i++)
		assert_ok(try_access(ON_WORKER(i % rill_worker_count()), workspace, RILL_SCRATCH, FILL(i)));
	assert_ok(rill_unregister(workspace));
	assert_ok(rill_wait_all());
	rill_stats stats = stats_now();
	ck_assert_uint_eq(stats.bytes_in + stats.bytes_out + stats.bytes_peer, 0);
	ck_assert_uint_eq(node_info(1).used + node_info(2).used, 0);
	stop_gpus();
}
