#include "exec/control.h"

#include "exec/dispatch.h"
#include "task/event.h"
#include "task/hold.h"
#include "task/order.h"
#include "task/progress.h"

void control_pass_on(struct task *task, struct task_list *ready)
{
	order_release(task, ready);
	task_free(task);
}

static void count_finished(struct failure *failure)
{
	failure_drop(failure);
	progress_count_finished();
	progress_announce();
}

void control_call_back(struct task *task, struct task_list *ready)
{
	struct hold *hold = task->arg;
	struct failure *failure = task->failure;
	rill_acquire_callback callback = hold->callback;
	void *arg = hold->callback_arg;
	rill_view view = { 0 };
	if (failure) {
		control_pass_on(task, ready);
		dispatch(ready);
	} else {
		view = task->uses[0].handle->data.host_view;
		store_relaxed(&task->stage, STAGE_HELD);
		hold_begin(hold, NULL);
	}
	port_flush(this_port);
	callback(failure_report(failure), failure ? NULL : &view, arg);
	count_finished(failure);
}

void control_conclude(struct task *task, struct task_list *ready)
{
	/* A callback never runs inside the call that made it ready, where the caller may hold its own locks.
	 */
	if (task->kind == TASK_ACQUIRE && ((struct hold *)task->arg)->callback) {
		dispatch_chore(workers[0].node, task);
		return;
	}
	struct failure *failure = task->failure;
	rill_event *done = task->extras ? task->extras->done : NULL;
	rill_data *unregistered = task->kind == TASK_UNREGISTER ? task->uses[0].handle : NULL;
	if (unregistered && !done && failure != unregistered->data.failure)
		failure_log(failure);
	/* An acquire counts as finished from here on, so that holding data never keeps rill_wait_all()
	 * waiting. */
	if (task->kind == TASK_ACQUIRE && !failure)
		store_relaxed(&task->stage, STAGE_HELD);
	else
		control_pass_on(task, ready);
	if (unregistered)
		handle_destroy(unregistered);
	if (done)
		event_fire(done, failure);
	count_finished(failure);
}
