#include "runtime/diagnosis.h"

#include "base/text.h"
#include "runtime/runtime.h"
#include "sched/policy.h"
#include "task/event.h"
#include "task/hold.h"
#include "task/order.h"
#include "task/progress.h"
#include <stdio.h>

enum { MOST_CAUSES = 8 };

/* One thread at a time looks into blocked tasks, or changes one. */
static pthread_mutex_t diagnosis_lock = PTHREAD_MUTEX_INITIALIZER;

struct task_label {
	char text[256];
};

static struct task_label task_label(const struct task *task)
{
	static const char *const actions[] = {
		[TASK_ACQUIRE] = "an acquire of",
		[TASK_WAIT] = "a wait for",
		[TASK_UNREGISTER] = "the unregistration of",
		[TASK_PREFETCH] = "a prefetch of",
		[TASK_COOL] = "an eviction hint for",
		[TASK_EVICT] = "an eviction of",
		[TASK_INVALIDATE] = "the invalidation of",
		[TASK_JOIN] = "a change of access to",
		[TASK_MERGE] = "the end of a reduction into",
		[TASK_SWITCH] = "a change of partition for",
		[TASK_ABANDONED] = "an abandoned wait for",
	};
	struct task_label label;
	if (task->kind == TASK_CODELET || task->kind == TASK_POSTPONED)
		snprintf(label.text, sizeof label.text, "task \"%s\"", task_name(task));
	else
		snprintf(label.text, sizeof label.text, "%s %s", actions[task->kind],
			 data_label(&task->uses[0].handle->data).text);
	return label;
}

/* ---- A thread behind its own hold ---- */

/* The tasks behind a hold cannot become ready, so their jobs' links are free to make the search's list. */
static void reach(struct task *task, void *reached)
{
	const struct task_list *list = reached;
	if (!task->job.next && list->last != &task->job)
		task_list_append(reached, task);
}

static void reach_successors(struct task *task, struct task_list *reached)
{
	if (order_pin(task)) {
		order_visit_successors(task, reach, reached);
		order_unpin(task);
	}
}

static bool is_awaited(const struct task *task, const rill_event *event)
{
	return task->kind != TASK_ABANDONED && (!event || (task->extras && task->extras->done == event));
}

static int search_behind(const struct hold *hold, const char *function, const rill_event *event)
{
	struct task_list reached = { 0 };
	reach_successors(hold->task, &reached);
	struct task *task = task_of(reached.first);
	for (; task && !is_awaited(task, event); task = task_of(task->job.next))
		reach_successors(task, &reached);
	int status = 0;
	if (task)
		status = rill_fail(-EDEADLK,
				   "%s() could never return: %s comes after %s, which this thread acquired "
				   "and has not released",
				   function, task_label(task).text,
				   data_label(&hold->task->uses[0].handle->data).text);
	while ((task = task_list_take(&reached)))
		task->job.next = NULL;
	return status;
}

int find_own_deadlock(const char *function, const rill_event *event)
{
	int status = 0;
	pthread_mutex_lock(&diagnosis_lock);
	for (struct hold *hold = LIST_FIRST(&this_submitter->holds); hold && !status;
	     hold = LIST_NEXT(hold, of_holder))
		status = search_behind(hold, function, event);
	pthread_mutex_unlock(&diagnosis_lock);
	return status;
}

void abandon(struct task *task)
{
	pthread_mutex_lock(&diagnosis_lock);
	order_pin(task);
	task->kind = TASK_ABANDONED;
	event_put_back(task->extras->done);
	task->extras->done = NULL;
	order_unpin(task);
	pthread_mutex_unlock(&diagnosis_lock);
	progress_count_finished();
	progress_announce();
}

/* ---- The stall report ---- */

static void note_first(struct task *successor, void *first)
{
	if (!*(struct task **)first)
		*(struct task **)first = successor;
}

static bool awaits_the_program(const struct task *task)
{
	for_each_dependency (dependency, task)
		if (!atomic_load(&dependency->event->taken))
			return true;
	return false;
}

static bool describe_cause(struct task *task, char *text, size_t size)
{
	struct task *behind = NULL;
	order_visit_successors(task, note_first, &behind);
	if (load_relaxed(&task->stage) == STAGE_HELD && behind) {
		snprintf(text, size, "%s waits for %s, which was acquired and has not been released",
			 task_label(behind).text, data_label(&task->uses[0].handle->data).text);
		return true;
	}
	if (task->kind == TASK_POSTPONED && atomic_load(&task->pending)) {
		snprintf(text, size, "%s has run, and completes after an event that has not fired",
			 task_label(task).text);
		return true;
	}
	if (task->traits & TRAIT_AFTER && awaits_the_program(task)) {
		snprintf(text, size,
			 "%s comes after an event that has not been triggered, and belongs to no task",
			 task_label(task).text);
		return true;
	}
	if (task->kind != TASK_CODELET || atomic_load(&task->pending) || workers_paused() ||
	    load_relaxed(&task->stage) == STAGE_AWAITING_TURN)
		return false;
	snprintf(text, size, "%s is ready, and the scheduler \"%s\" has not given it to a worker",
		 task_label(task).text, policy.calls.name);
	return true;
}

/* With no other cause, such tasks wait for each other. */
static void report_cycle(void *object, void *causes)
{
	struct task *task = object;
	if (!order_pin(task))
		return;
	if (task->traits & TRAIT_AFTER && atomic_load(&task->pending) > 0 &&
	    ++*(size_t *)causes <= MOST_CAUSES)
		warning("  %s comes after events, whose tasks may in turn be waiting for it",
			task_label(task).text);
	order_unpin(task);
}

static void report_cause(void *object, void *causes)
{
	struct task *task = object;
	char text[MESSAGE_SIZE];
	if (!order_pin(task))
		return;
	bool is_cause = describe_cause(task, text, sizeof text);
	order_unpin(task);
	if (is_cause && ++*(size_t *)causes <= MOST_CAUSES)
		warning("  %s", text);
}

void report_stall(const char *function, const rill_event *event, bool goes_on)
{
	size_t causes = 0;
	pthread_mutex_lock(&diagnosis_lock);
	warning("%s() has waited %s with nothing running%s (unfinished tasks: %llu)", function,
		duration_text(runtime.settings.stall_after).text, goes_on ? ", and keeps waiting" : "",
		(unsigned long long)progress_unfinished());
	if (event && !atomic_load(&event->taken))
		warning("  it waits for an event that no submitted task has as its `done`, and that nothing "
			"has triggered");
	for (struct submitter *record = submitter_first(); record; record = record->next)
		pool_visit(&record->tasks, report_cause, &causes);
	if (workers_paused())
		warning("  rill is paused: see rill_resume()");
	else if (!causes)
		for (struct submitter *record = submitter_first(); record; record = record->next)
			pool_visit(&record->tasks, report_cycle, &causes);
	if (causes > MOST_CAUSES)
		warning("  and %zu more", causes - MOST_CAUSES);
	pthread_mutex_unlock(&diagnosis_lock);
}
