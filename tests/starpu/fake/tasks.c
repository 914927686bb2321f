/* Tasks on devices. */
#include "starpu/fake/fixture.h"
#include "starpu/task_support.h"

static void add_one_kernel(void *const *data, const void *arg)
{
	(void)arg;
	++*(int *)data[0];
}

static void launch_on(void *buffer, void (*run)(void *const *, const void *), void *arg,
		      enum fake_cuda_outcome outcome)
{
	struct fake_cuda_range range = { .ptr = int_in(buffer),
					 .size = sizeof(int),
					 .access = FAKE_CUDA_READ_WRITE };
	fake_cuda_launch(starpu_cuda_get_local_stream(), &(struct fake_cuda_kernel){ .name = "test",
										     .run = run,
										     .ranges = &range,
										     .range_count = 1,
										     .arg = &arg,
										     .arg_size = sizeof arg,
										     .nanoseconds = 1000,
										     .outcome = outcome });
}

static void add_one_cuda(void *buffers[], void *arg)
{
	launch_on(buffers[0], add_one_kernel, arg, FAKE_CUDA_RUNS);
}

static void add_one_and_wait(void *buffers[], void *arg)
{
	add_one_cuda(buffers, arg);
	cudaStreamSynchronize(starpu_cuda_get_local_stream());
}

static struct starpu_codelet on_gpu(starpu_cuda_func_t function)
{
	return (struct starpu_codelet){ .cuda_funcs = { function },
					.cuda_flags = { STARPU_CUDA_ASYNC },
					.nbuffers = 1,
					.modes = { STARPU_RW } };
}

static void use_default_stream(void *buffers[], void *arg)
{
	int *read = arg;
	ck_assert_int_eq(cudaMemcpy(read, int_in(buffers[0]), sizeof *read, cudaMemcpyDeviceToHost),
			 cudaSuccess);
}

/* The fake reports a race if the copy is only ordered on the worker's stream. */
TEST(a_codelet_without_the_async_flag_has_complete_inputs)
{
	int value = 0, read = -1;
	struct starpu_codelet async = on_gpu(add_one_cuda), sync = on_gpu(use_default_stream);
	sync.cuda_flags[0] = 0;
	start_starpu_on_fake(1, 1);
	starpu_data_handle_t handle = int_handle(&value);
	for (int i = 0; i < 5; i++)
		assert_ok(starpu_task_insert(&async, STARPU_RW, handle, 0));
	assert_ok(starpu_task_insert(&sync, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, &read, sizeof read, 0));
	starpu_data_unregister(handle);
	stop_starpu_on_fake();
	ck_assert_int_eq(read, 5);
}

TEST_EACH(a_chain_of_plain_tasks_is_enqueued_without_waiting, 2)
{
	int value = 0;
	struct starpu_codelet cl = on_gpu(add_one_cuda);
	start_starpu_on_fake(1, 1);
	starpu_data_handle_t handle = int_handle(&value);
	starpu_pause();
	for (int i = 0; i < 200; i++)
		assert_ok(_i ? starpu_task_submit(starpu_task_build(&cl, STARPU_RW, handle, 0))
			     : starpu_task_insert(&cl, STARPU_RW, handle, STARPU_VALUE, &i, sizeof i,
						  STARPU_NAME, "link", 0));
	starpu_resume();
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, 200);
	rill_stats stats;
	assert_ok(rill_get_stats(&stats));
	ck_assert_uint_ge(stats.early_releases, 199);
	ck_assert_uint_lt(stats.events, 150);
	stop_starpu_on_fake();
}

static void log_kernel(void *const *data, const void *word)
{
	(void)data;
	log_word(*(void *const *)word);
}

static void log_cuda(void *buffers[], void *word)
{
	launch_on(buffers[0], log_kernel, word, FAKE_CUDA_RUNS);
}

/* Each kernel reads its `cl_arg` when it runs, long after the codelet has returned. */
TEST(callbacks_and_frees_wait_for_the_kernel)
{
	int value = 0;
	struct starpu_codelet cl = on_gpu(log_cuda);
	start_starpu_on_fake(1, 1);
	starpu_data_handle_t handle = int_handle(&value);
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, STARPU_CL_ARGS, strdup("1"), (size_t)2, 0));
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, STARPU_CL_ARGS, strdup("3"), (size_t)2,
				     STARPU_PROLOGUE_CALLBACK, log_word, STARPU_PROLOGUE_CALLBACK_ARG_NFREE,
				     "2", 0));
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, STARPU_CL_ARGS, strdup("4"), (size_t)2,
				     STARPU_EPILOGUE_CALLBACK, log_word, STARPU_EPILOGUE_CALLBACK_ARG,
				     strdup("5"), 0));
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, STARPU_CL_ARGS, strdup("6"), (size_t)2,
				     STARPU_CALLBACK_WITH_ARG_NFREE, log_word, "7", STARPU_TASK_SYNCHRONOUS,
				     1, 0));
	assert_logged("1234567");
	starpu_data_unregister(handle);
	stop_starpu_on_fake();
}

TEST(a_tag_orders_kernels_that_share_no_data)
{
	const char *words[] = { "a", "b", "c", "d" };
	int values[LENGTH(words)] = { 0 };
	starpu_data_handle_t handles[LENGTH(words)];
	struct starpu_codelet cl = on_gpu(log_cuda);
	start_starpu_on_fake(1, 2);
	for (int i = 0; i < LENGTH(words); i++) {
		handles[i] = int_handle(&values[i]);
		starpu_tag_declare_deps(i + 1, 1, (starpu_tag_t)i);
		assert_ok(starpu_task_insert(&cl, STARPU_RW, handles[i], STARPU_CL_ARGS_NFREE, words[i],
					     (size_t)2, STARPU_TAG, (starpu_tag_t)i + 1,
					     STARPU_EXECUTE_ON_WORKER,
					     starpu_worker_get_by_devid(STARPU_CUDA_WORKER, i % 2), 0));
	}
	starpu_tag_notify_from_apps(0);
	assert_ok(starpu_tag_wait(LENGTH(words)));
	assert_logged("abcd");
	for (int i = 0; i < LENGTH(words); i++)
		starpu_data_unregister(handles[i]);
	stop_starpu_on_fake();
}

static void log_node(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
	log_word((char[]){ (char)('0' + starpu_task_get_current_data_node(0)), 0 });
}

static int on_second_gpu(unsigned worker, struct starpu_task *task, unsigned number)
{
	(void)task, (void)number;
	return starpu_worker_get_memory_node(worker) == 2;
}

TEST(where_and_the_nodes_place_a_task)
{
	int value = 0;
	struct starpu_codelet anywhere = on_gpu(log_node);
	anywhere.cpu_funcs[0] = log_node;
	struct starpu_codelet on_cpu = anywhere, on_host = anywhere, on_first = anywhere,
			      on_second = anywhere;
	on_cpu.where = STARPU_CPU;
	on_host.specific_nodes = on_first.specific_nodes = 1;
	on_host.nodes[0] = STARPU_SPECIFIC_NODE_CPU;
	on_first.nodes[0] = 1;
	on_second.can_execute = on_second_gpu;
	start_starpu_on_fake(1, 2);
	starpu_data_handle_t handle = int_handle(&value);
	struct starpu_codelet *codelets[] = { &on_first, &on_cpu, &on_second, &on_host };
	for (int i = 0; i < LENGTH(codelets); i++)
		assert_ok(starpu_task_insert(codelets[i], STARPU_RW, handle, 0));
	assert_ok(starpu_task_insert(&on_cpu, STARPU_RW, handle, STARPU_EXECUTE_WHERE, STARPU_CUDA,
				     STARPU_EXECUTE_ON_WORKER, 1, 0));
	assert_fails(starpu_task_insert(&on_cpu, STARPU_RW, handle, STARPU_EXECUTE_ON_WORKER, 1, 0), -ENODEV,
		     "`where`");
	assert_fails(starpu_task_insert(&on_host, STARPU_RW, handle, STARPU_EXECUTE_WHERE, STARPU_CUDA, 0),
		     -ENODEV, "`specific_nodes`");
	starpu_data_unregister(handle);
	stop_starpu_on_fake();
	assert_logged("10201");
}

TEST_EACH(a_task_without_code_keeps_a_value_that_is_on_a_device, 2)
{
	int value = 0;
	struct starpu_codelet cl = on_gpu(add_one_and_wait);
	cl.cuda_flags[0] = 0;
	start_starpu_on_fake(_i, 1);
	starpu_data_handle_t handle = int_handle(&value);
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, 0));
	assert_ok(starpu_task_submit(starpu_task_create_sync(handle, STARPU_W)));
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, 1);
	stop_starpu_on_fake();
}

TEST_EACH(an_end_dependency_holds_back_a_kernel_s_successor, 2)
{
	int value = 0;
	struct starpu_codelet cl = on_gpu(log_cuda);
	start_starpu_on_fake(_i, 1);
	starpu_data_handle_t handle = int_handle(&value);
	struct starpu_task *task = starpu_task_build(&cl, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, "1",
						     (size_t)2, STARPU_TASK_END_DEP, 1, 0);
	assert_ok(starpu_task_submit(task));
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, "3", (size_t)2, 0));
	wait_until(*logged());
	assert_ok(starpu_task_insert(&starpu_codelet_nop, STARPU_EXECUTE_WHERE, STARPU_CUDA, STARPU_PRIORITY,
				     -1, STARPU_TASK_SYNCHRONOUS, 1, 0));
	log_word("2");
	starpu_task_end_dep_release(task);
	starpu_data_unregister(handle);
	stop_starpu_on_fake();
	assert_logged("123");
}

static void add_one_carelessly(void *buffers[], void *arg)
{
	add_one_cuda(buffers, arg);
	ck_assert_int_eq(cudaHostRegister(NULL, 0, 0), cudaErrorInvalidValue);
}

TEST(an_invalid_argument_that_a_codelet_ignores_costs_one_warning)
{
	int value = 0;
	struct starpu_codelet cl = on_gpu(add_one_carelessly);
	start_starpu_on_fake(1, 1);
	starpu_data_handle_t handle = int_handle(&value);
	capture_stderr();
	for (int i = 0; i < 3; i++)
		assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, 0));
	assert_ok(starpu_task_wait_for_all());
	const char *warning = strstr(restore_stderr(), "cudaErrorInvalidValue");
	ck_assert(warning && !strstr(warning + 1, "cudaErrorInvalidValue"));
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, 3);
	stop_starpu_on_fake();
}

static void launch_badly(void *buffers[], void *arg)
{
	launch_on(buffers[0], NULL, arg, FAKE_CUDA_BAD_LAUNCH);
}

TEST(a_failure_skips_the_dependents_and_reaches_every_wait)
{
	int value = 0;
	struct starpu_codelet cl = on_gpu(launch_badly);
	start_starpu_on_fake(1, 1);
	starpu_data_handle_t handle = int_handle(&value);
	struct starpu_task *task =
		starpu_task_build(&cl, STARPU_RW, handle, STARPU_TAG, (starpu_tag_t)1, STARPU_NAME, "bad", 0);
	struct starpu_task *next = logging_task("x");
	task->detach = next->detach = next->destroy = 0;
	next->callback_func = log_word;
	next->callback_arg = "c";
	starpu_task_declare_deps(next, 1, task);
	assert_ok(starpu_task_submit(next));
	assert_ok(starpu_task_submit(task));
	assert_ok(starpu_task_insert(&log_with_data, STARPU_R, handle, STARPU_CL_ARGS, strdup("x"), (size_t)2,
				     0));
	assert_fails(starpu_task_wait(task), -EIO, "\"bad\"");
	assert_fails(starpu_tag_wait(1), -EIO, "tag 0x1");
	assert_fails(starpu_task_wait(next), -EIO, "skipped");
	ck_assert(next->failed);
	starpu_tag_declare_deps(2, 1, (starpu_tag_t)1);
	assert_ok(starpu_task_submit(tagged_task("x", 2)));
	assert_fails(starpu_task_wait_for_all(), -EIO, "\"bad\"");
	assert_logged("c");
	starpu_task_destroy(next);
	starpu_data_unregister(handle);
	stop_starpu_on_fake();
}
