/* What rill_init() makes of the settings and the machine. */
#include "affinity.h"
#include "scratch.h"
#include "support/test.h"

#include <fake_cuda.h>
#include <stdlib.h>

static rill_worker_info worker(int index)
{
	rill_worker_info info;
	assert_ok(rill_get_worker(index, &info));
	return info;
}

static int note_affinity(const rill_call *call)
{
	*(int *)call->data[0].ptr = affinity_count();
	return 0;
}

/* How many CPUs the worker's thread may really run on. */
static int cpus_of_worker(int index)
{
	static const rill_codelet codelet = { .name = "note_affinity", .cpu = note_affinity };
	int count = 0;
	rill_data *data;
	assert_ok(rill_register(&data, rill_scalar(&count, sizeof count)));
	assert_ok(rill_submit(&(rill_task){
		.codelet = &codelet, .uses = { { data, RILL_W } }, .place = { RILL_ON_WORKER, index } }));
	assert_ok(rill_unregister(data));
	return count;
}

TEST_EACH(workers_stay_within_the_mask, 2)
{
	const char *cpu = confine_to_one_cpu();
	start_rill(.ncuda = RILL_NONE, .bind = _i ? RILL_ON : RILL_OFF);
	ck_assert_int_eq(rill_worker_count(), 1);
	ck_assert_str_eq(worker(0).cpus, _i ? cpu : "");
	ck_assert_int_eq(cpus_of_worker(0), 1);
	stop_rill();
}

TEST(workers_are_bound_and_the_caller_is_not)
{
	int allowed = affinity_count();
	setenv("HWLOC_THISSYSTEM", "1", 1);
	pretend_machine("pu:1024");
	start_rill(.ncuda = RILL_NONE);
	ck_assert_int_eq(rill_worker_count(), allowed);
	ck_assert_int_eq(cpus_of_worker(allowed - 1), 1);
	ck_assert_int_eq(affinity_count(), allowed);
	stop_rill();
}

TEST(default_worker_counts)
{
	static const struct {
		const char *machine, *cpu_max;
		int gpus, cpu_workers, workers_per_gpu;
	} cases[] = {
		{ "core:4 pu:2", "max 100000", 0, 4, 0 },    { "pu:3", "max 100000", 0, 3, 0 },
		{ "core:8 pu:1", "300000 100000", 0, 3, 0 }, { "core:8 pu:1", "10000 100000", 0, 1, 0 },
		{ "core:1 pu:1", "max 100000", 2, 1, 2 },    { "core:12 pu:2", "max 100000", 2, 10, 3 },
		{ "core:20 pu:1", "max 100000", 1, 19, 8 },  { "core:16 pu:1", "400000 100000", 2, 2, 2 },
	};
	for (int i = 0; i < LENGTH(cases); i++) {
		pretend_machine(cases[i].machine);
		scratch_set_quota(cases[i].cpu_max);
		fake_cuda_reset(&(struct fake_cuda_config){ .devices = 2 });
		start_rill(.ncuda = cases[i].gpus ? cases[i].gpus : RILL_NONE);
		rill_node_info host;
		assert_ok(rill_get_node(RILL_HOST, &host));
		ck_assert_int_eq(host.worker_count, cases[i].cpu_workers);
		int gpu_workers = cases[i].gpus * cases[i].workers_per_gpu;
		ck_assert_int_eq(rill_worker_count(), cases[i].cpu_workers + gpu_workers);
		stop_rill();
	}
}

TEST(a_refused_start_can_be_tried_again)
{
	setenv("RILL_NCPU", "many", 1);
	assert_fails(rill_init(NULL), -EINVAL, "RILL_NCPU", "many");
	setenv("RILL_NCPU", "2", 1);
	pretend_machine("nonsense");
	assert_fails(rill_init(NULL), -EINVAL, "HWLOC_SYNTHETIC", "nonsense");
	ck_assert_int_eq(rill_worker_count(), 0);
	pretend_machine("pu:1");
	start_rill(.ncuda = RILL_NONE);
	ck_assert_int_eq(rill_worker_count(), 2);
	stop_rill();
}
