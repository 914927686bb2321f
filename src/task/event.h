/* How a thread waits for one task. */
#ifndef RILL_TASK_EVENT_H
#define RILL_TASK_EVENT_H

#include "base/failure.h"
#include "base/park.h"

struct rill_event {
	_Atomic unsigned references; /* the program's, and the task's */
	_Atomic bool taken;          /* a task will fire it */
	struct gate fired;
	struct failure *failure; /* released by `fired` */
};

int event_create(rill_event **event);
void event_drop(rill_event *event);

/* Reserves the event for a task, or undoes that. */
int event_take(rill_event *event);
void event_put_back(rill_event *event);

/* Ends the task's reference. */
void event_fire(rill_event *event, struct failure *failure);

#endif
