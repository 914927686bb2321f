/* Dependencies between tasks: on their starts, and on their ends. */
#include "starpu/task/blockers.h"
#include "starpu/task/frame.h"
#include "starpu/task/job.h"
#include "starpu/task/submit.h"

#include <stdarg.h>

/* ---- Holds on a task's end ---- */

static int add_holds(struct job *job, unsigned count)
{
	uint64_t holds = atomic_load(&job->holds);
	while (holds)
		if (atomic_compare_exchange_weak(&job->holds, &holds,
						 holds + (uint64_t)count * END_DEPENDENCY))
			return 0;
	return rill_fail(-EBUSY, "task \"%s\" is already ending", task_label(job->task));
}

static void run_epilogue(struct starpu_task *task)
{
	task_call_back(task, task->epilogue_callback_func, task->epilogue_callback_arg);
}

static void after_last_hold(struct job *job)
{
	rill_event *gate = job->end_gate;
	if (!gate) {
		job_end(job->task, job->failure);
		return;
	}
	job->end_gate = NULL;
	run_epilogue(job->task);
	rill_event_trigger(gate, 0, NULL);
	rill_event_destroy(gate);
}

/* False if it has no end dependency. */
static bool drop_end_dependency(struct job *job)
{
	uint64_t holds = atomic_load(&job->holds);
	do
		if (holds < END_DEPENDENCY)
			return false;
	while (!atomic_compare_exchange_weak(&job->holds, &holds, holds - END_DEPENDENCY));
	if (holds == END_DEPENDENCY)
		after_last_hold(job);
	return true;
}

static void drop_codelet_hold(struct job *job)
{
	if (atomic_fetch_sub(&job->holds, CODELET_HOLD) == CODELET_HOLD)
		after_last_hold(job);
}

int job_leave_codelet(struct starpu_task *task, const rill_call *call, bool *held)
{
	struct job *job = task->starpu_private;
	uint64_t alone = CODELET_HOLD;
	*held = job && !atomic_compare_exchange_strong(&job->holds, &alone, 0);
	if (!*held) {
		run_epilogue(task);
		return 0;
	}
	rill_event *gate = NULL;
	int status = rill_event_create(&gate);
	if (!status) {
		rill_event_explain(gate, explain_end, job);
		status = rill_complete_after(call, gate);
	}
	if (status) {
		rill_event_destroy(gate);
		return status;
	}
	job->end_gate = gate;
	drop_codelet_hold(job);
	return 0;
}

void job_abandon(struct starpu_task *task, int status)
{
	struct job *job = task->starpu_private;
	if (!job) {
		job_end(task, status);
		return;
	}
	job->failure = status;
	drop_codelet_hold(job);
}

void followers_release(struct follower *first)
{
	for (struct follower *follower = first, *next; follower; follower = next) {
		next = follower->next;
		drop_end_dependency(follower->job);
		graph_lock();
		job_drop(follower->job);
		graph_unlock();
		free(follower);
	}
}

int task_add_end_dependencies(struct starpu_task *task, int count)
{
	if (count < 0)
		return rill_fail(-EINVAL, "the number of end dependencies is %d", count);
	struct job *job = NULL;
	graph_lock();
	int status = job_get(task, &job);
	if (!status)
		status = add_holds(job, (unsigned)count);
	graph_unlock();
	return status;
}

void starpu_task_end_dep_add(struct starpu_task *task, int nb_deps)
{
	layer_report(task_add_end_dependencies(task, nb_deps), __func__);
}

void starpu_task_end_dep_release(struct starpu_task *task)
{
	if (!layer_report(task_check(task), __func__) &&
	    !(task->starpu_private && drop_end_dependency(task->starpu_private)))
		layer_fail(-EINVAL, __func__, "task \"%s\" has no end dependency left", task_label(task));
}

/* ---- Declaring ---- */

typedef int link_function(struct job *job, struct job *earlier);

static int start_after(struct job *job, struct job *earlier)
{
	const char *name = task_label(job->task);
	if (job == earlier || (!earlier->vertex.done && vertex_leads_to(&job->vertex, &earlier->vertex)))
		return rill_fail(
			-EDEADLK,
			"task \"%s\" would wait for itself through \"%s\"; that dependency is left out", name,
			task_label(earlier->task));
	/* A task that regenerates must not get a lap ahead of its dependents. */
	if (!vertex_link(&earlier->vertex, &job->vertex, false) ||
	    (earlier->task->regenerate && !vertex_link(&job->vertex, &earlier->vertex, true)))
		return rill_fail(-ENOMEM, "out of memory for a dependency of task \"%s\"", name);
	if (job_is_under_way(job) && !earlier->vertex.done)
		return rill_fail(-EBUSY,
				 "task \"%s\" is already under way, so only its next run waits for \"%s\"",
				 name, task_label(earlier->task));
	return 0;
}

static int end_after(struct job *job, struct job *earlier)
{
	if (job == earlier)
		return rill_fail(-EDEADLK, "task \"%s\" cannot end after itself", task_label(job->task));
	if (earlier->vertex.done)
		return 0;
	struct follower *follower = malloc(sizeof *follower);
	if (!follower)
		return rill_fail(-ENOMEM, "out of memory for a dependency of task \"%s\"",
				 task_label(job->task));
	int status = add_holds(job, 1);
	if (status) {
		free(follower);
		return status;
	}
	job->references++;
	*follower = (struct follower){ job, earlier->followers };
	earlier->followers = follower;
	return 0;
}

static int link_tasks(link_function *link, struct starpu_task *task, struct starpu_task *earlier_task)
{
	struct job *job = NULL, *earlier = NULL;
	int status = job_get(task, &job);
	if (!status)
		status = job_get(earlier_task, &earlier);
	return status ? status : link(job, earlier);
}

/* With a `function` to print its errors for, it goes on after one. */
static int link_array(link_function *link, struct starpu_task *task, struct task_array array,
		      const char *function)
{
	if (!array.count)
		return 0;
	if (!array.tasks)
		return function ? layer_fail(-EINVAL, function, "the array is NULL")
				: rill_fail(-EINVAL, "an array of tasks is NULL");
	int status = 0;
	graph_lock();
	for (unsigned i = 0; i < array.count && (function || !status); i++) {
		status = link_tasks(link, task, array.tasks[i]);
		if (function)
			layer_report(status, function);
	}
	graph_unlock();
	return status;
}

static void link_list(link_function *link, struct starpu_task *task, unsigned count, va_list list,
		      const char *function)
{
	graph_lock();
	for (unsigned i = 0; i < count; i++)
		layer_report(link_tasks(link, task, va_arg(list, struct starpu_task *)), function);
	graph_unlock();
}

int task_start_after(struct starpu_task *task, struct task_array earlier)
{
	return link_array(start_after, task, earlier, NULL);
}

int task_end_after(struct starpu_task *task, struct task_array earlier)
{
	return link_array(end_after, task, earlier, NULL);
}

void starpu_task_declare_deps_array(struct starpu_task *task, unsigned ndeps,
				    struct starpu_task *task_array[])
{
	link_array(start_after, task, (struct task_array){ ndeps, task_array }, __func__);
}

void starpu_task_declare_end_deps_array(struct starpu_task *task, unsigned ndeps,
					struct starpu_task *task_array[])
{
	link_array(end_after, task, (struct task_array){ ndeps, task_array }, __func__);
}

void starpu_task_declare_deps(struct starpu_task *task, unsigned ndeps, ...)
{
	va_list list;
	va_start(list, ndeps);
	link_list(start_after, task, ndeps, list, __func__);
	va_end(list);
}

void starpu_task_declare_end_deps(struct starpu_task *task, unsigned ndeps, ...)
{
	va_list list;
	va_start(list, ndeps);
	link_list(end_after, task, ndeps, list, __func__);
	va_end(list);
}
