/* What may start while a kernel is still running, and what must wait for it. */
#include "support/gpus.h"

enum { INTS = 64 };

TEST(a_chain_is_released_early_and_never_leaves_the_gpu)
{
	enum { CHAIN = 100 };
	int values[INTS] = { 0 };

	start_gpus(.ncuda = 1, .workers_per_gpu = 2);
	rill_data *data = register_ints(values, INTS);

	assert_ok(rill_acquire(data, RILL_RW, NULL));
	for (int i = 0; i < CHAIN; i++)
		submit_update(ON_ANY_GPU, data, NULL, i == 0 ? ADD_SLOWLY(1) : ADD(1));
	assert_ok(rill_release(data));
	assert_ok(rill_unregister(data));
	assert_ints(values, INTS, CHAIN, 0);

	rill_stats stats = stats_now();

	ck_assert_int_gt(stats.early_releases, 0);
	ck_assert(stats.copies_in == 1 && stats.copies_out == 1);
	stop_gpus();
}

TEST(a_chain_across_the_workers_of_a_gpu_keeps_its_order)
{
	enum { WORKERS = 3, CHAIN = 12 };
	int values[INTS] = { 0 };
	int expected = 0;

	start_gpus(.ncuda = 1, .workers_per_gpu = WORKERS);
	rill_data *data = register_ints(values, INTS);

	for (int i = 0; i < CHAIN; i++) {
		struct step step = { .keep = 3, .add = i, .microseconds = i % 2 ? 0 : SLOW / 5 };

		submit_update(ON_WORKER(node_info(1).first_worker + i % WORKERS), data, NULL, step);
		expected = 3 * expected + i;
	}
	assert_data(data, expected, 0);
	stop_gpus();
}

/* A pinned int that a slow kernel sets behind rill's back, and what the host then saw in it. */
static int *witness;
static int witnessed;

static int set_witness_slowly(const rill_call *call)
{
	launch_update(rill_cuda_stream(call),
		      &(struct update){ .out.ptr = witness, .count = 1, .step = ADD_SLOWLY(1) });
	return 0;
}

static void look_in_callback(int status, void *arg)
{
	(void)arg;
	witnessed = status == 0 ? *witness : status;
}

static int look_in_codelet(const rill_call *call)
{
	(void)call;
	witnessed = *witness;
	return 0;
}

enum observer { CALLBACK, CPU_TASK, SYNCHRONOUS_TASK, EVENT, DATA_WAIT, FULL_WAIT, OBSERVERS };

static void observe(enum observer observer, rill_data *data, rill_event *done)
{
	static const rill_codelet look = {
		.name = "look", .cpu = look_in_codelet, .cuda = look_in_codelet, .flags = RILL_SYNCHRONOUS
	};

	/* A pure write moves no data, so nothing but the dependency holds it back. */
	if (observer == CPU_TASK || observer == SYNCHRONOUS_TASK)
		assert_ok(rill_submit(&(rill_task){ .codelet = &look,
						    .uses = { { data, RILL_W } },
						    .place = observer == CPU_TASK ? ON_CPU : ON_ANY_GPU }));
	else if (observer == EVENT)
		look_in_callback(rill_event_wait(done), NULL);
	else if (observer == DATA_WAIT)
		look_in_callback(rill_wait_data(data), NULL);
	else if (observer == FULL_WAIT)
		look_in_callback(rill_wait_all(), NULL);
}

TEST_EACH(the_host_goes_on_only_once_the_kernel_is_complete, OBSERVERS)
{
	static const rill_codelet set_witness = { .name = "set witness", .cuda = set_witness_slowly };
	rill_task task = { .codelet = &set_witness, .callback = _i == CALLBACK ? look_in_callback : NULL };

	start_gpus(.ncuda = 1, .workers_per_gpu = 2);
	witness = alloc_ints(1, true);
	task.uses[0] = (rill_use){ register_ints(NULL, INTS), RILL_W };
	if (_i == EVENT)
		assert_ok(rill_event_create(&task.done));
	assert_ok(rill_submit(&task));
	observe((enum observer)_i, task.uses[0].data, task.done);
	assert_ok(rill_wait_all());
	ck_assert_int_eq(witnessed, 1);
	rill_event_destroy(task.done);
	free_ints(witness, true);
	stop_gpus();
}

/* The default stream is ordered with none of rill's. */
static int update_on_default_stream(const rill_call *call)
{
	struct update update = update_for(call);

	launch_update(NULL, &update);
	return rill_cuda_status(cudaStreamSynchronize(NULL));
}

TEST(a_synchronous_codelet_finds_its_inputs_complete)
{
	static const rill_codelet synchronous = { .cuda = update_on_default_stream,
						  .flags = RILL_SYNCHRONOUS };
	enum { ROUNDS = 3 };

	start_gpus(.ncuda = 2, .workers_per_gpu = 2);
	int *values = alloc_ints(INTS, true);
	rill_data *data = register_ints(values, INTS);
	struct step doubling = { .keep = 2 };
	rill_task task = update_task(ON_GPU(0), data, NULL, &doubling);
	const rill_place writers[ROUNDS] = { ON_CPU, ON_GPU(0), ON_GPU(1) };

	task.codelet = &synchronous;
	for (int i = 0; i < ROUNDS; i++) {
		submit_update(writers[i], data, NULL, ADD_SLOWLY(1));
		assert_ok(rill_submit(&task));
	}
	assert_ok(rill_unregister(data));
	assert_ints(values, INTS, 14, 0);
	free_ints(values, true);
	stop_gpus();
}

static int check_own_device(const rill_call *call)
{
	struct cudaPointerAttributes attributes;
	rill_node_info node;
	int device;

	if (rill_get_node(call->node, &node) != 0 || cudaGetDevice(&device) != cudaSuccess ||
	    cudaPointerGetAttributes(&attributes, call->data[0].ptr) != cudaSuccess)
		return rill_fail(-EIO, "a query failed");
	if (device != node.ordinal || attributes.type != cudaMemoryTypeDevice || attributes.device != device)
		return rill_fail(-EINVAL, "device %d is current and the data is on %d, for a task on %d",
				 device, attributes.device, node.ordinal);
	return call->stream ? 0 : rill_fail(-EINVAL, "the stream is the default one");
}

TEST_EACH(a_codelet_has_its_own_device_current_after_copies_from_others, 2)
{
	static const rill_codelet check = { .name = "check", .cuda = check_own_device };
	int values[INTS] = { 0 };

	start_gpus(.ncuda = 3, .workers_per_gpu = 1, .enable_gpu_direct = _i ? RILL_ON : RILL_OFF);
	rill_data *data = register_ints(values, INTS);

	for (int i = 0; i < 6; i++)
		submit_codelet(&check, ON_GPU(i % 3), data);
	assert_ok(rill_wait_all());
	stop_gpus();
}
