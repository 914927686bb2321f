/* Declared dependencies: between tasks, on a task's end, and between tags. */
#include "starpu/task_support.h"

#define TAG(number) ((starpu_tag_t)(number))

/* ---- Tasks ---- */

TEST(a_chain_runs_in_order_whichever_way_it_is_submitted)
{
	const char *words[] = { "a", "b", "c", "d" };
	struct starpu_task *tasks[LENGTH(words)];
	start_starpu(2);
	for (int i = 0; i < LENGTH(tasks); i++) {
		tasks[i] = logging_task(words[i]);
		starpu_task_declare_deps_array(tasks[i], i, tasks);
	}
	for (int i = LENGTH(tasks) - 1; i > 0; i--)
		assert_ok(starpu_task_submit(tasks[i]));
	let_workers_catch_up();
	assert_logged("");
	ck_assert_int_eq(tasks[1]->status, STARPU_TASK_BLOCKED_ON_TASK);
	assert_ok(starpu_task_submit(tasks[0]));
	stop_starpu();
	assert_logged("abcd");
}

TEST(a_dependency_on_a_finished_task_is_met)
{
	start_starpu(1);
	struct starpu_task *first = logging_task("a"), *second = logging_task("b");
	first->destroy = 0;
	first->synchronous = second->synchronous = 1;
	assert_ok(starpu_task_submit(first));
	starpu_task_declare_deps(second, 1, first);
	assert_ok(starpu_task_submit(second));
	assert_logged("ab");
	starpu_task_destroy(first);
	stop_starpu();
}

TEST(a_blocked_task_takes_more_dependencies)
{
	start_starpu(1);
	struct starpu_task *first = logging_task("a"), *second = logging_task("b"), *last = logging_task("c");
	starpu_task_declare_deps(last, 1, first);
	assert_ok(starpu_task_submit(last));
	starpu_task_declare_deps(last, 1, second);
	first->synchronous = 1;
	assert_ok(starpu_task_submit(first));
	let_workers_catch_up();
	assert_logged("a");
	assert_ok(starpu_task_submit(second));
	stop_starpu();
	assert_logged("abc");
}

static void follow_current(void *word)
{
	struct starpu_task *current = starpu_task_get_current();
	assert_ok(starpu_task_insert(&log_arg, STARPU_CL_ARGS_NFREE, "b", (size_t)2, STARPU_TASK_DEPS_ARRAY,
				     1, &current, 0));
	if (word) {
		usleep(2000);
		log_word(word);
	}
}

static void follow_current_cpu(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
	follow_current("a");
}

TEST_EACH(a_task_depends_on_the_current_one, 2)
{
	struct starpu_codelet cl = { .cpu_funcs = { follow_current_cpu } };
	start_starpu(2);
	if (_i)
		assert_ok(starpu_task_insert(&cl, 0));
	else
		assert_ok(starpu_task_insert(&log_arg, STARPU_CL_ARGS_NFREE, "a", (size_t)2, STARPU_CALLBACK,
					     follow_current, 0));
	stop_starpu();
	assert_logged("ab");
}

TEST(a_task_destroyed_unsubmitted_holds_nothing_back)
{
	start_starpu(1);
	struct starpu_task *never = logging_task("x"), *task = logging_task("a");
	starpu_task_declare_deps(task, 1, never);
	starpu_task_declare_end_deps(task, 1, never);
	assert_ok(starpu_task_submit(task));
	starpu_task_destroy(never);
	stop_starpu();
	assert_logged("a");
}

TEST(a_refused_submission_leaves_the_dependencies_as_they_were)
{
	start_starpu(1);
	struct starpu_task *first = logging_task("a"), *task = tagged_task("b", 1);
	first->destroy = 0;
	first->synchronous = task->synchronous = 1;
	starpu_task_declare_deps(task, 1, first);
	starpu_tag_declare_deps(1, 1, TAG(0));
	task->execute_on_a_specific_worker = 1;
	task->workerid = 9;
	capture_stderr();
	assert_fails(starpu_task_submit(task), -ENODEV, "worker 9");
	assert_ok(starpu_task_submit(first));
	starpu_tag_notify_from_apps(0);
	assert_fails(starpu_task_submit(task), -ENODEV, "worker 9");
	restore_stderr();
	task->workerid = 0;
	assert_ok(starpu_task_submit(task));
	assert_logged("ab");
	starpu_task_destroy(first);
	stop_starpu();
}

TEST_EACH(a_task_opts_out_of_the_order, 3)
{
	int value = 0;
	unsigned char unordered = 0;
	start_starpu(1);
	starpu_data_handle_t handle = int_handle(&value);
	starpu_tag_declare_deps(1, 1, TAG(0));
	assert_ok(starpu_task_insert(&log_with_data, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, "b", (size_t)2,
				     STARPU_TAG, TAG(1), 0));
	struct starpu_task *task =
		starpu_task_build(&log_with_data, STARPU_RW, handle, STARPU_CL_ARGS_NFREE, "a", (size_t)2,
				  STARPU_SEQUENTIAL_CONSISTENCY, _i != 0,
				  STARPU_HANDLES_SEQUENTIAL_CONSISTENCY, _i == 1 ? &unordered : NULL, 0);
	assert_ok(_i == 2 ? starpu_task_submit_nodeps(task) : starpu_task_submit(task));
	wait_until(*logged());
	starpu_tag_notify_from_apps(0);
	starpu_data_unregister(handle);
	stop_starpu();
	assert_logged("ab");
}

/* ---- Ends ---- */

TEST(a_task_ends_after_its_end_dependencies)
{
	start_starpu(1);
	struct starpu_task *task = tagged_task("a", 1), *other = logging_task("b");
	task->epilogue_callback_func = task->callback_func = log_word;
	task->epilogue_callback_arg = "e";
	task->callback_arg = "c";
	task->detach = 0;
	starpu_task_declare_end_deps(task, 1, other);
	starpu_task_end_dep_add(task, 1);
	assert_ok(starpu_task_submit(task));
	wait_until(*logged());
	assert_ok(starpu_task_submit(other));
	let_workers_catch_up();
	assert_logged("ab");
	ck_assert(!starpu_task_finished(task));
	starpu_task_end_dep_release(task);
	assert_ok(starpu_task_wait(task));
	assert_logged("abec");
	stop_starpu();
}

static void hold_own_end(void *buffers[], void *held)
{
	(void)buffers;
	starpu_task_end_dep_add(starpu_task_get_current(), 1);
	*(_Atomic(struct starpu_task *) *)held = starpu_task_get_current();
}

TEST(a_codelet_holds_back_its_own_end)
{
	_Atomic(struct starpu_task *) held = NULL;
	struct starpu_codelet cl = { .cpu_funcs = { hold_own_end } };
	start_starpu(1);
	assert_ok(starpu_task_insert(&cl, STARPU_CL_ARGS_NFREE, &held, sizeof held, 0));
	wait_until(held);
	struct starpu_task *next = logging_task("b");
	starpu_task_declare_deps(next, 1, held);
	assert_ok(starpu_task_submit(next));
	let_workers_catch_up();
	log_word("a");
	starpu_task_end_dep_release(held);
	stop_starpu();
	assert_logged("ab");
}

static void split_work(void *buffers[], void *arg)
{
	(void)buffers, (void)arg;
	struct starpu_task *parent = starpu_task_get_current();
	struct starpu_task *child = starpu_task_build(&log_with_data, STARPU_RW, parent->handles[0],
						      STARPU_SEQUENTIAL_CONSISTENCY, 0, STARPU_CL_ARGS_NFREE,
						      "c", (size_t)2, STARPU_TAG, TAG(1), 0);
	starpu_task_declare_end_deps(parent, 1, child);
	assert_ok(starpu_task_submit(child));
	log_word("p");
}

TEST_EACH(the_next_user_of_the_data_waits_for_a_child_that_uses_it, 2)
{
	int value = 0;
	struct starpu_codelet cl = { .cpu_funcs = { split_work }, .nbuffers = 1, .modes = { STARPU_RW } };
	start_starpu(1);
	starpu_data_handle_t handle = int_handle(&value);
	starpu_tag_declare_deps(1, 1, TAG(0));
	assert_ok(starpu_task_insert(&cl, STARPU_RW, handle, STARPU_SEQUENTIAL_CONSISTENCY, _i, 0));
	if (_i)
		assert_ok(starpu_task_insert(&log_with_data, STARPU_R, handle, STARPU_CL_ARGS_NFREE, "n",
					     (size_t)2, 0));
	wait_until(*logged());
	let_workers_catch_up();
	starpu_tag_notify_from_apps(0);
	starpu_data_unregister(handle);
	stop_starpu();
	assert_logged(_i ? "pcn" : "pc");
}

/* ---- Tags ---- */

TEST(tags_order_tasks_that_are_submitted_in_any_order)
{
	start_starpu(2);
	starpu_tag_declare_deps(UINT64_MAX, 2, TAG(1), TAG(2));
	assert_ok(starpu_task_submit(tagged_task("c", UINT64_MAX)));
	starpu_create_sync_task(3, 1, &(starpu_tag_t){ UINT64_MAX }, NULL, NULL);
	assert_ok(starpu_task_submit(tagged_task("a", 1)));
	assert_ok(starpu_tag_wait(1));
	let_workers_catch_up();
	assert_logged("a");
	assert_ok(starpu_task_submit(tagged_task("b", 2)));
	assert_ok(starpu_tag_wait_array(2, (starpu_tag_t[]){ 3, 1 }));
	assert_logged("abc");
	stop_starpu();
}

TEST(thousands_of_tags_form_a_chain)
{
	enum { COUNT = 3000 };
	int value = 0;
	start_starpu(2);
	starpu_data_handle_t handle = int_handle(&value);
	for (starpu_tag_t i = COUNT; i > 0; i--) {
		starpu_tag_declare_deps(i << 32, 1, (i - 1) << 32);
		assert_ok(starpu_task_insert(&add_one, STARPU_RW, handle, STARPU_SEQUENTIAL_CONSISTENCY, 0,
					     STARPU_TAG, i << 32, 0));
	}
	starpu_tag_notify_from_apps(0);
	assert_ok(starpu_tag_wait(TAG(COUNT) << 32));
	ck_assert_int_eq(value, COUNT);
	starpu_data_unregister(handle);
	stop_starpu();
}

TEST(tasks_submitted_again_wait_for_their_tags_again)
{
	start_starpu(2);
	struct starpu_task *first = tagged_task("a", 1), *second = tagged_task("b", 2);
	first->destroy = second->destroy = 0;
	starpu_tag_declare_deps(2, 1, TAG(1));
	for (int i = 0; i < 4; i++) {
		assert_ok(starpu_task_submit(second));
		assert_ok(starpu_task_submit(first));
		assert_ok(starpu_tag_wait(2));
	}
	assert_logged("abababab");
	ck_assert_ptr_eq(starpu_tag_get_task(2), second);
	starpu_task_destroy(first);
	starpu_task_destroy(second);
	ck_assert_ptr_null(starpu_tag_get_task(2));
	stop_starpu();
}

static void wait_for_two(void *unused)
{
	(void)unused;
	assert_ok(starpu_tag_wait_array(2, (starpu_tag_t[]){ 1, 2 }));
}

TEST(a_restarted_tag_is_waited_for_again)
{
	struct test_thread thread;
	start_starpu(1);
	starpu_tag_notify_from_apps(1);
	starpu_tag_restart(1);
	start_thread(&thread, wait_for_two, NULL);
	wait_until_blocked(&thread);
	starpu_tag_notify_restart_from_apps(2);
	let_workers_catch_up();
	ck_assert(!thread.finished);
	starpu_tag_notify_from_apps(1);
	join_thread(&thread);

	starpu_tag_declare_deps(3, 1, TAG(2));
	assert_ok(starpu_task_submit(tagged_task("b", 3)));
	let_workers_catch_up();
	log_word("a");
	starpu_tag_notify_restart_from_apps(2);
	stop_starpu();
	assert_logged("ab");
}

TEST(a_tag_with_dependencies_serves_a_new_task_once_removed)
{
	start_starpu(1);
	starpu_tag_notify_from_apps(0);
	starpu_tag_declare_deps(1, 1, TAG(0));
	assert_ok(starpu_task_submit(tagged_task("a", 1)));
	assert_ok(starpu_task_wait_for_all());
	struct starpu_task *task = tagged_task("b", 1);
	assert_fails(starpu_task_submit(task), -EBUSY, "tag 0x1", "remove or restart");
	starpu_tag_remove(1);
	assert_ok(starpu_task_submit(task));
	assert_ok(starpu_task_submit(tagged_task("b", 1)));
	stop_starpu();
	assert_logged("abb");
}

static void wait_for_removed(void *unused)
{
	(void)unused;
	assert_fails(starpu_tag_wait(5), -EIDRM, "tag 0x5 was removed");
}

TEST(removing_a_tag_frees_what_waits_for_it)
{
	struct test_thread thread;
	start_starpu(1);
	starpu_tag_declare_deps(6, 1, TAG(5));
	assert_ok(starpu_task_submit(tagged_task("a", 6)));
	start_thread(&thread, wait_for_removed, NULL);
	wait_until_blocked(&thread);
	starpu_tag_remove(5);
	join_thread(&thread);
	stop_starpu();
	assert_logged("a");
}
