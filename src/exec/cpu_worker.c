/* A CPU worker's loop. */
#include "exec/dispatch.h"
#include "exec/idle.h"
#include "exec/nursery.h"
#include "exec/postponement.h"
#include "exec/privates.h"
#include "exec/retire.h"
#include "exec/staging.h"
#include "task/handle.h"

static bool needs_staging(const struct task *task)
{
	bool attention = task->traits & TRAIT_AFTER;
	for_each_use (use, task)
		attention |= load_acquire(&use->handle->data.attention);
	return attention && load_relaxed(&task->stage) != STAGE_STAGED;
}

static inline void fill_views(struct worker *worker, const struct task *task)
{
	for (uint32_t i = 0; i < task->use_count; i++)
		worker->views[i] = task->uses[i].handle->data.host_view;
}

static int prepare_privates(struct worker *worker, struct task *task)
{
	int status = privates_bind(worker, task);
	if (status || (status = privates_stage_on_host(task)))
		return status;
	fill_views(worker, task);
	return privates_initialise(worker, task);
}

static struct failure *call(struct worker *worker, struct task *task)
{
	int status = worker_reserve_views(worker, task);
	if (unlikely(task->traits & TRAIT_PRIVATE) && !status)
		status = prepare_privates(worker, task);
	if (unlikely(status))
		return task_failure(task, status);
	fill_views(worker, task);
	return worker_call(worker, task);
}

/* Returns the task to run next, if any. */
static struct task *run(struct worker *worker, struct task *task)
{
	prefetch_to_write(&task->state);
	struct failure *failure = NULL;
	if (unlikely(needs_staging(task))) {
		if (!stage_on_host(task))
			return NULL;
		failure = task->failure;
	}
	struct task_list ready = { 0 };
	if (likely(!failure))
		failure = call(worker, task);
	if (unlikely(requested_postponement)) {
		postponement_adopt(task);
		postponement_begin(task, failure, &ready);
	} else {
		retire(task, failure, &ready);
	}
	return dispatch_but_one(worker, &ready);
}

void run_cpu_worker(struct worker *worker)
{
	struct task *task = NULL;
	while (task || !load_relaxed(&workers_stopping)) {
		/* A chore may take long, so the task at hand goes where others can take it. */
		if (unlikely(rill_shared_queue_length(&worker->crew->chores))) {
			if (task)
				dispatch_one(task);
			task = NULL;
			do_chore(worker);
			continue;
		}
		if (!task && !workers_paused())
			task = worker_take(worker);
		/* Asked again, since the task may have been submitted after a pause. */
		if (task && workers_paused()) {
			dispatch_one(task);
			task = NULL;
		}
		if (task) {
			idle_end(worker);
			task = nursery_sets_aside(worker, task) ? NULL : run(worker, task);
		} else {
			idle_step(worker, false);
		}
	}
}
