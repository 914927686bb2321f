#include "starpu/task_support.h"

static struct {
	pthread_mutex_t lock;
	char text[4096];
} history = { .lock = PTHREAD_MUTEX_INITIALIZER };

void log_word(void *word)
{
	pthread_mutex_lock(&history.lock);
	size_t length = strlen(history.text);
	snprintf(history.text + length, sizeof history.text - length, "%s", (const char *)word);
	pthread_mutex_unlock(&history.lock);
}

const char *logged(void)
{
	static char copy[sizeof history.text];
	pthread_mutex_lock(&history.lock);
	memcpy(copy, history.text, sizeof copy);
	pthread_mutex_unlock(&history.lock);
	return copy;
}

void pass_latch(struct latch *latch)
{
	latch->reached = true;
	wait_until(latch->open);
}

void let_workers_catch_up(void)
{
	assert_ok(starpu_task_insert(&starpu_codelet_nop, STARPU_PRIORITY, STARPU_MIN_PRIO,
				     STARPU_TASK_SYNCHRONOUS, 1, 0));
}

static void log_cpu(void *buffers[], void *word)
{
	(void)buffers;
	log_word(word);
}

static void add_one_cpu(void *buffers[], void *arg)
{
	(void)arg;
	++*int_in(buffers[0]);
}

static void stay_cpu(void *buffers[], void *latch)
{
	(void)buffers;
	pass_latch(latch);
}

struct starpu_codelet log_arg = { .cpu_funcs = { log_cpu }, .name = "log" };
struct starpu_codelet log_with_data = { .cpu_funcs = { log_cpu },
					.nbuffers = STARPU_VARIABLE_NBUFFERS,
					.name = "log" };
struct starpu_codelet add_one = {
	.cpu_funcs = { add_one_cpu }, .nbuffers = 1, .modes = { STARPU_RW }, .name = "add one"
};
struct starpu_codelet stay_at_latch = { .cpu_funcs = { stay_cpu }, .name = "stay" };

struct starpu_task *logging_task(const char *word)
{
	struct starpu_task *task = starpu_task_create();
	ck_assert_ptr_nonnull(task);
	task->cl = &log_arg;
	task->cl_arg = (void *)word;
	task->name = word;
	return task;
}

struct starpu_task *tagged_task(const char *word, starpu_tag_t tag)
{
	struct starpu_task *task = logging_task(word);
	task->use_tag = 1;
	task->tag_id = tag;
	return task;
}

starpu_data_handle_t int_handle(int *home)
{
	starpu_data_handle_t handle = NULL;
	starpu_variable_data_register(&handle, home ? STARPU_MAIN_RAM : -1, (uintptr_t)home, sizeof *home);
	ck_assert_ptr_nonnull(handle);
	return handle;
}
