/* A task's life: making, submitting, waiting, submitting again and destroying. */
#include "starpu/task_support.h"

TEST(detached_tasks_run_in_the_order_of_their_data)
{
	int value = 0;
	start_starpu(2);
	starpu_data_handle_t handle = int_handle(&value);
	for (int i = 0; i < 2000; i++) {
		struct starpu_task *task = starpu_task_create();
		task->cl = &add_one;
		task->handles[0] = handle;
		assert_ok(starpu_task_submit(task));
	}
	assert_ok(starpu_task_wait_for_all());
	ck_assert_int_eq(starpu_task_nsubmitted(), 0);
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, 2000);
	stop_starpu();
}

TEST(a_wait_covers_the_callback)
{
	start_starpu(2);
	struct starpu_task *task = logging_task("a");
	task->detach = task->destroy = 0;
	task->callback_func = log_word;
	task->callback_arg = "c";
	ck_assert(!starpu_task_finished(task));
	assert_ok(starpu_task_submit(task));
	assert_ok(starpu_task_wait(task));
	assert_logged("ac");
	ck_assert(starpu_task_finished(task));
	ck_assert_str_eq(starpu_task_status_get_as_string(task->status), "STARPU_TASK_FINISHED");
	assert_ok(starpu_task_wait(task));
	stop_starpu();
	starpu_task_destroy(task);
}

static void wait_for(void *task)
{
	assert_ok(starpu_task_wait(task));
	log_word("w");
}

TEST(a_wait_may_begin_before_the_submission)
{
	struct test_thread thread;
	start_starpu(1);
	struct starpu_task *task = logging_task("a");
	task->detach = 0;
	start_thread(&thread, wait_for, task);
	wait_until_blocked(&thread);
	assert_ok(starpu_task_submit(task));
	join_thread(&thread);
	assert_logged("aw");
	stop_starpu();
}

TEST(an_array_of_tasks_is_waited_for)
{
	struct starpu_task *tasks[3];
	start_starpu(2);
	for (int i = 0; i < LENGTH(tasks); i++) {
		tasks[i] = logging_task("a");
		tasks[i]->detach = 0;
		assert_ok(starpu_task_submit(tasks[i]));
	}
	assert_ok(starpu_task_wait_array(tasks, LENGTH(tasks)));
	assert_logged("aaa");
	stop_starpu();
}

TEST_EACH(a_task_in_the_program_s_memory_is_submitted_again, 2)
{
	struct starpu_task task = STARPU_TASK_INITIALIZER;
	if (_i)
		starpu_task_init(&task);
	start_starpu(2);
	task.cl = &log_arg;
	task.synchronous = 1;
	for (int i = 0; i < 3; i++) {
		task.cl_arg = (char *)"abc" + i;
		assert_ok(starpu_task_submit(&task));
	}
	assert_logged("abcbcc");
	starpu_task_clean(&task);
	assert_fails(starpu_task_submit(&task), -EINVAL, "cleaned");
	stop_starpu();
	starpu_task_clean(&task);
}

TEST(the_initialiser_and_the_call_agree)
{
	static struct starpu_task by_macro = STARPU_TASK_INITIALIZER, by_call;
	memset(&by_call, 0xff, sizeof by_call);
	starpu_task_init(&by_call);
	ck_assert_mem_eq(&by_macro, &by_call, sizeof by_call);
}

TEST(cleaning_waits_for_the_task)
{
	struct starpu_task task;
	start_starpu(1);
	starpu_task_init(&task);
	task.cl = &log_arg;
	task.cl_arg = "a";
	assert_ok(starpu_task_submit(&task));
	starpu_task_clean(&task);
	assert_logged("a");
	stop_starpu();
}

/* A leak or a bad free shows under AddressSanitizer. */
TEST_EACH(a_task_frees_what_it_owns, 4)
{
	start_starpu(1);
	struct starpu_task *task = _i & 1 ? malloc(sizeof *task) : starpu_task_create();
	starpu_task_init(task);
	task->destroy = 1;
	task->cl = &log_arg;
	task->cl_arg = strdup("a");
	task->cl_arg_free = 1;
	if (_i & 2) {
		task->callback_arg = malloc(1);
		task->cl_ret = malloc(1);
		task->callback_arg_free = task->cl_ret_free = 1;
	}
	assert_ok(starpu_task_submit(task));
	stop_starpu();
	assert_logged("a");
}

TEST_EACH(destroying_a_running_task_takes_effect_at_its_end, 2)
{
	struct latch latch = { 0 };
	start_starpu(1);
	struct starpu_task *task =
		starpu_task_build(&stay_at_latch, STARPU_CL_ARGS_NFREE, &latch, sizeof latch,
				  STARPU_CALLBACK_WITH_ARG, log_word, strdup("c"), 0);
	task->destroy = 0;
	assert_ok(starpu_task_submit(task));
	wait_until(latch.reached);
	(_i ? starpu_task_set_destroy : starpu_task_destroy)(task);
	latch.open = true;
	assert_ok(starpu_task_wait_for_all());
	assert_logged("c");
	assert_prints(starpu_task_destroy(task), "already destroyed");
	stop_starpu();
}

TEST(a_duplicate_is_a_task_of_its_own)
{
	int value = 0;
	start_starpu(1);
	struct starpu_task *task = starpu_task_create();
	task->cl = &add_one;
	task->dyn_handles = malloc(sizeof *task->dyn_handles);
	starpu_data_handle_t handle = task->dyn_handles[0] = int_handle(&value);
	assert_ok(starpu_task_submit(starpu_task_dup(task)));
	assert_ok(starpu_task_submit(task));
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, 2);
	stop_starpu();
}

static void make_task(void *task)
{
	*(struct starpu_task **)task = logging_task("a");
}

TEST(a_task_outlives_its_thread_and_a_restart)
{
	struct starpu_task *task = NULL;
	run_in_threads(1, make_task, &task);
	start_starpu(1);
	stop_starpu();
	start_starpu(1);
	assert_ok(starpu_task_submit(task));
	stop_starpu();
	assert_logged("a");
}

/* ---- Codelets ---- */

static void log_x(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
	log_word("x");
}

static void log_y(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
	log_word("y");
}

TEST(a_codelet_may_be_const_or_change_between_submissions)
{
	static const struct starpu_codelet fixed = { .cpu_func = log_x };
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the marker is an integer
	struct starpu_codelet changing = { .cpu_func = STARPU_MULTIPLE_CPU_IMPLEMENTATIONS };
	start_starpu(1);
	assert_ok(starpu_insert_task((struct starpu_codelet *)&fixed, STARPU_TASK_SYNCHRONOUS, 1, 0));
	for (int i = 0; i < 4; i++) {
		changing.cpu_funcs[0] = i % 2 ? log_x : log_y;
		assert_ok(starpu_task_insert(&changing, 0));
		assert_ok(starpu_task_wait_for_all());
	}
	assert_logged("xyxyx");
	stop_starpu();
}

TEST(codelets_with_ever_new_names_all_run)
{
	static char names[6000];
	int value = 0;
	start_starpu(1);
	starpu_data_handle_t handle = int_handle(&value);
	struct starpu_codelet *codelets = malloc(sizeof names * sizeof *codelets);
	for (int i = 0; i < LENGTH(names); i++) {
		codelets[i] = add_one;
		codelets[i].name = &names[i];
		assert_ok(starpu_task_insert(&codelets[i], STARPU_RW, handle, 0));
	}
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, LENGTH(names));
	stop_starpu();
	free(codelets);
}

TEST(names_fall_back_on_the_model_and_the_codelet)
{
	struct starpu_perfmodel model = { .type = STARPU_HISTORY_BASED, .symbol = "symbol" };
	struct starpu_codelet cl = { .name = "codelet" };
	struct starpu_task task = STARPU_TASK_INITIALIZER;
	ck_assert_ptr_null(starpu_task_get_name(&task));
	task.cl = &cl;
	ck_assert_str_eq(starpu_task_get_name(&task), "codelet");
	cl.model = &model;
	ck_assert_str_eq(starpu_task_get_name(&task), "symbol");
	task.name = "task";
	ck_assert_str_eq(starpu_task_get_name(&task), "task");
	ck_assert_str_eq(starpu_task_get_model_name(&task), "symbol");
}

/* ---- Where and when ---- */

TEST(a_higher_priority_runs_sooner)
{
	struct latch latch = { 0 };
	start_starpu(1);
	assert_ok(starpu_task_insert(&stay_at_latch, STARPU_CL_ARGS_NFREE, &latch, sizeof latch, 0));
	wait_until(latch.reached);
	const int priorities[] = { STARPU_MIN_PRIO, STARPU_DEFAULT_PRIO, STARPU_MAX_PRIO };
	const char *words[] = { "l", "d", "h" };
	for (int i = 0; i < LENGTH(words); i++)
		assert_ok(starpu_task_insert(&log_arg, STARPU_CL_ARGS_NFREE, words[i], (size_t)2,
					     STARPU_PRIORITY, priorities[i], 0));
	latch.open = true;
	stop_starpu();
	assert_logged("hdl");
}

static void note_worker(void *buffers[], void *workers)
{
	(void)buffers;
	atomic_fetch_or((atomic_uint *)workers, 1U << starpu_worker_get_id());
}

static int second_on_odd_workers(unsigned worker, struct starpu_task *task, unsigned number)
{
	(void)task;
	return worker % 2 && number == 1;
}

TEST_EACH(a_task_runs_only_on_the_workers_it_allows, 3)
{
	atomic_uint workers = 0;
	uint32_t mask = 0xa;
	struct starpu_codelet cl = { .cpu_funcs = { note_worker } };
	if (_i == 2)
		cl = (struct starpu_codelet){ .cpu_funcs = { log_x, note_worker },
					      .can_execute = second_on_odd_workers };
	start_starpu(4);
	for (int i = 0; i < 20; i++)
		assert_ok(starpu_task_insert(&cl, STARPU_CL_ARGS_NFREE, &workers, sizeof workers,
					     STARPU_EXECUTE_ON_WORKER, _i == 0 ? 1 + i % 2 * 2 : -1,
					     STARPU_TASK_WORKERIDS, 1, _i == 1 ? &mask : NULL, 0));
	stop_starpu();
	ck_assert_uint_eq(workers, mask);
	assert_logged("");
}

TEST_EACH(a_limit_bounds_the_unfinished_tasks, 2)
{
	int value = 0;
	if (_i) {
		setenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS", "5", 1);
		setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", " 10 ", 1);
	}
	start_starpu(1);
	if (!_i)
		starpu_set_limit_max_submitted_tasks(10);
	starpu_data_handle_t handle = int_handle(&value);
	for (int i = 0; i < 500; i++) {
		assert_ok(starpu_task_insert(&add_one, STARPU_RW, handle, 0));
		ck_assert_int_le(starpu_task_nsubmitted(), 11);
	}
	assert_ok(starpu_task_wait_for_n_submitted(0));
	ck_assert_int_eq(starpu_task_nsubmitted(), 0);
	starpu_data_unregister(handle);
	ck_assert_int_eq(value, 500);
	stop_starpu();
}

TEST(a_limit_yields_to_tasks_that_wait_for_the_submitter)
{
	start_starpu(1);
	starpu_set_limit_max_submitted_tasks(2);
	for (starpu_tag_t tag = 1; tag <= 5; tag++) {
		starpu_tag_declare_deps(tag, 1, (starpu_tag_t)0);
		assert_ok(starpu_task_submit(tagged_task("a", tag)));
	}
	starpu_tag_notify_from_apps(0);
	stop_starpu();
	assert_logged("aaaaa");
}

/* ---- Lists ---- */

TEST(a_list_keeps_its_order)
{
	struct starpu_task tasks[4];
	struct starpu_task_list list, other;
	starpu_task_list_init(&other);
	ck_assert_ptr_null(starpu_task_list_pop_back(&other));
	starpu_task_list_push_back(&other, &tasks[1]);
	starpu_task_list_push_back(&other, &tasks[2]);
	starpu_task_list_push_back(&other, &tasks[3]);
	starpu_task_list_push_front(&other, &tasks[0]);
	starpu_task_list_move(&list, &other);
	ck_assert(starpu_task_list_empty(&other));
	int count = 0;
	for (struct starpu_task *task = starpu_task_list_begin(&list); task != starpu_task_list_end(&list);
	     task = starpu_task_list_next(task))
		ck_assert_ptr_eq(task, &tasks[count++]);
	ck_assert_int_eq(count, 4);
	starpu_task_list_erase(&list, &tasks[2]);
	ck_assert(!starpu_task_list_ismember(&list, &tasks[2]) &&
		  starpu_task_list_ismember(&list, &tasks[3]));
	ck_assert_ptr_eq(starpu_task_list_pop_back(&list), &tasks[3]);
	ck_assert_ptr_eq(starpu_task_list_pop_front(&list), &tasks[0]);
	ck_assert_ptr_eq(starpu_task_list_front(&list), &tasks[1]);
	ck_assert_ptr_eq(starpu_task_list_back(&list), &tasks[1]);
}

/* ---- Models ---- */

static double one_second(struct starpu_task *task, struct starpu_perfmodel_arch *arch, unsigned number)
{
	(void)task, (void)arch, (void)number;
	return 1e6;
}

TEST(a_model_keeps_a_cost_for_each_device)
{
	struct starpu_perfmodel model = { .type = STARPU_PER_ARCH };
	start_starpu(1);
	starpu_perfmodel_init(&model);
	assert_ok(starpu_perfmodel_set_per_devices_cost_function(&model, 0, one_second, STARPU_CPU_WORKER, 0,
								 1, -1));
	ck_assert(starpu_perfmodel_get_model_per_devices(&model, 0, STARPU_CPU_WORKER, 0, 1, -1)
			  ->cost_function == one_second);
	ck_assert(!starpu_perfmodel_get_model_per_devices(&model, 0, STARPU_CUDA_WORKER, 0, 1, -1)
			   ->cost_function);
	assert_fails(starpu_perfmodel_set_per_devices_size_base(&model, 0, NULL, -1), -EINVAL, "no device");
	assert_ok(starpu_perfmodel_deinit(&model));
	ck_assert(!starpu_perfmodel_get_model_per_devices(&model, 0, STARPU_CPU_WORKER, 0, 1, -1)
			   ->cost_function);
	stop_starpu();
}

TEST(a_footprint_follows_the_shapes_of_the_data)
{
	static const uint32_t lengths[] = { 4, 4, 5 };
	uint32_t footprints[LENGTH(lengths)];
	start_starpu(1);
	for (int i = 0; i < LENGTH(lengths); i++) {
		starpu_data_handle_t handle;
		starpu_vector_data_register(&handle, -1, 0, lengths[i], sizeof(int));
		struct starpu_task *task = starpu_task_build(&add_one, STARPU_RW, handle, 0);
		footprints[i] = starpu_task_data_footprint(task);
		starpu_task_destroy(task);
		starpu_data_unregister(handle);
	}
	ck_assert(footprints[0] == footprints[1] && footprints[1] != footprints[2]);
	stop_starpu();
}

static void log_team(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
	log_word(starpu_combined_worker_get_size() == 1 && starpu_combined_worker_get_rank() == 0 ? "alone"
												  : "team");
}

TEST(a_parallel_codelet_runs_once_on_a_team_of_one)
{
	struct starpu_codelet cl = { .type = STARPU_SPMD, .max_parallelism = 4, .cpu_funcs = { log_team } };
	start_starpu(2);
	assert_ok(starpu_task_insert(&cl, 0));
	stop_starpu();
	assert_logged("alone");
}
