#include "exec/retire.h"

#include "exec/dispatch.h"
#include "task/event.h"
#include "task/order.h"
#include "task/progress.h"

/* How many tasks a busy worker finishes between looks for a throttled submitter. */
enum { ANNOUNCE_INTERVAL = 256 };

struct failure *task_failure(const struct task *task, int status)
{
	return failure_capture(error_add_context(status, "task \"%s\" failed", task_name(task)));
}

struct failure *input_failure(const struct task *task)
{
	for_each_use (use, task)
		if (use->access & RILL_R && unlikely(use->handle->data.failure))
			return failure_share(use->handle->data.failure);
	return NULL;
}

void record_failure(struct failure *failure)
{
	counter_add(&this_worker->failed_tasks, 1);
	failure_log(failure);
}

void fail_outputs(struct task *task, struct failure *failure)
{
	record_failure(failure);
	for_each_use (use, task)
		if (use->access & RILL_W)
			data_mark_failed(&use->handle->data, failure);
}

static void tell_program(const struct task_extras *extras, struct failure *failure)
{
	if (extras->callback) {
		port_flush(this_port);
		extras->callback(failure_raise(failure), extras->callback_arg);
	}
	if (extras->done)
		event_fire(extras->done, failure);
}

void finish(struct task *task, struct failure *failure)
{
	if (unlikely(task->extras))
		tell_program(task->extras, failure);
	if (unlikely(failure))
		failure_drop(failure);
	task_free(task);
	progress_count_finished();
	if (unlikely(load_relaxed(&this_submitter->finished) % ANNOUNCE_INTERVAL == 0))
		progress_announce();
}

void retire(struct task *task, struct failure *failure, struct task_list *ready)
{
	if (unlikely(failure))
		fail_outputs(task, failure);
	order_release(task, ready);
	if (unlikely(task->extras) && task->extras->callback)
		dispatch(ready);
	finish(task, failure);
}
