/* How a thread, or a task, waits for one task or for the program. */
#ifndef RILL_TASK_EVENT_H
#define RILL_TASK_EVENT_H

#include "base/park.h"
#include "task/task.h"
#include <pthread.h>

/* Tasks go on once the event is released, as its task's other successors do. Threads wait until it fires. */
struct rill_event {
	_Atomic unsigned references; /* the program's, its task's, and each follower's */
	_Atomic bool taken;          /* a task or a trigger will fire it */

	/* Whether its task's codelet is called: whoever changes it first has decided. */
	_Atomic enum fate { FATE_OPEN, FATE_SEALED, FATE_CALLED_OFF } fate;
	_Atomic(struct task *) own_task; /* its task, if that has TRAIT_AFTER. The slot may be reused */
	_Atomic uint64_t trace_number;   /* 0 until a trace mentions it */

	/* Fixed before anything waits for it: see rill_event_explain(). */
	void (*explain)(void *arg, char *text, size_t size);
	void *explain_arg;

	pthread_mutex_t lock;
	bool released;
	struct dependency *followers, *last_follower;
	/* Fixed once released. */
	struct failure *early_failure;
	struct fence fence;

	struct gate fired;
	struct failure *failure; /* released by `fired` */
};

int event_create(rill_event **event);
void event_drop(rill_event *event);

/* Reserves the event for a task, or undoes that. */
int event_take(rill_event *event);
void event_put_back(rill_event *event);

/* Lets the followers go. The task's work ends at `fence`. */
void event_release(rill_event *event, struct failure *failure, struct fence fence, struct task_list *ready);

/* Ends the task's reference. */
void event_fire(rill_event *event, struct failure *failure);

/* Makes the dependency one of its event's followers. False if the event has already let them go. */
bool event_follow(struct dependency *dependency);

/* Undoes event_follow(), and has the dependency name an event that fired well instead. False if the event has
 * let its followers go. The caller has called edge_removal_begin(), has pinned the follower, and ends its
 * edge. */
bool event_unfollow(struct dependency *dependency);

bool event_is_released(rill_event *event);

/* Since the process began. */
bool events_have_had_followers(void);

/* These two return whether the event's task has that fate now. */
bool event_seal(rill_event *event);
bool event_call_off(rill_event *event);

static inline bool event_is_called_off(const rill_event *event)
{
	return atomic_load(&event->fate) == FATE_CALLED_OFF;
}

/* Once it is released. Its failure, or NULL. The caller gets a reference. */
struct failure *event_failure(const rill_event *event);

/* For diagnosis. Calls `visit` on each task that waits for the event. */
void event_visit_followers(rill_event *event, void (*visit)(struct task *follower, void *arg), void *arg);

/* The rest is for a task with TRAIT_AFTER. */

/* Returns the number of edges added: none if the task has been called off already. */
int32_t events_follow(struct task *task);

/* Once it is ready. The failure of an event that it comes after, or NULL. The caller gets a reference. */
struct failure *events_failure(const struct task *task);

/* Once it is ready. What is left to wait for. */
static inline struct fence event_fence(const rill_event *event)
{
	return gate_is_open(&event->fired) ? (struct fence){ 0 } : event->fence;
}

void events_drop(const struct task *task);

#endif
