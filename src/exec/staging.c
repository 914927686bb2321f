#include "exec/staging.h"

#include "data/coherency.h"
#include "exec/control.h"
#include "exec/dispatch.h"
#include "exec/retire.h"
#include "task/handle.h"

static bool needs_care(const struct use *use)
{
	return use->access && load_acquire(&use->handle->data.attention);
}

static struct failure *capture(const struct task *task, int status)
{
	if (!status)
		return NULL;
	return task->kind == TASK_CODELET ? task_failure(task, status) : failure_capture(status);
}

/* Issues every copy that this thread can. Returns a device that must issue others, or the host. */
static int fetch_inputs(struct task *task)
{
	int needed = RILL_HOST;
	task->failure = input_failure(task);
	for_each_use (use, task)
		if (!task->failure && use->access & RILL_R && needs_care(use))
			task->failure = capture(task, data_fetch(&use->handle->data, RILL_HOST, &needed));
	return task->failure ? RILL_HOST : needed;
}

/* An unregistration brings home what it can even of failed data, and always waits for the work in flight. */
static int fetch_home(struct task *task)
{
	struct data *data = &task->uses[0].handle->data;
	int needed = RILL_HOST, status = 0;
	/* Data that needs no care is on the host, which need not be its home. */
	if (task->kind == TASK_UNREGISTER && data->home &&
	    (needs_care(&task->uses[0]) || !data_is_home(data, RILL_HOST)))
		status = data_fetch(data, data->home_node, &needed);
	if (needed == RILL_HOST)
		task->failure = data->failure ? failure_share(data->failure) : capture(task, status);
	return needed;
}

static struct fence claim_uses(struct task *task)
{
	struct fence pending = { 0 };
	for (; !task->failure && task->uses_staged < task->use_count; task->uses_staged++) {
		const struct use *use = &task->uses[task->uses_staged];
		if (needs_care(use))
			task->failure =
				capture(task, data_claim_on_host(&use->handle->data, use->access, &pending));
		if (pending.stream)
			break;
	}
	return pending;
}

static struct fence settle(struct task *task)
{
	struct data *data = &task->uses[0].handle->data;
	/* Nobody wants the value of a discarded temporary, and its blocks keep their fences. */
	if (!data->home && !task->extras)
		return (struct fence){ 0 };
	struct fence pending = data_pending(data);
	if (!pending.stream && !task->failure)
		task->failure = capture(task, data_check_value(data));
	return pending;
}

bool stage_on_host(struct task *task)
{
	bool accesses = task->kind == TASK_CODELET || task->kind == TASK_ACQUIRE;
	if (load_relaxed(&task->stage) == STAGE_NEW) {
		int needed = accesses ? fetch_inputs(task) : fetch_home(task);
		if (needed != RILL_HOST) {
			dispatch_chore(needed, task);
			return false;
		}
		task->uses_staged = 0;
		store_relaxed(&task->stage, STAGE_FETCHING);
	}
	task->waiter.fence = accesses ? claim_uses(task) : settle(task);
	if (task->waiter.fence.stream) {
		port_forward(&task->waiter);
		return false;
	}
	store_relaxed(&task->stage, STAGE_STAGED);
	return true;
}

void stage_further(struct task *task, struct task_list *ready)
{
	if (task->kind == TASK_ABANDONED) {
		control_pass_on(task, ready);
	} else if (load_relaxed(&task->stage) == STAGE_STAGED) {
		control_call_back(task, ready);
	} else if (stage_on_host(task)) {
		if (task->kind != TASK_CODELET) {
			control_conclude(task, ready);
		} else if (task->failure) {
			retire(task, task->failure, ready);
		} else {
			task->job.nodes = node_bit(RILL_HOST);
			task_list_append(ready, task);
		}
	}
}
