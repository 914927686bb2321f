#include "task/event.h"

#include <stdlib.h>

int event_create(rill_event **event)
{
	*event = calloc(1, sizeof **event);
	if (!*event)
		return rill_fail(-ENOMEM, "out of memory for an event");
	atomic_init(&(*event)->references, 1);
	return 0;
}

void event_drop(rill_event *event)
{
	if (atomic_fetch_sub(&event->references, 1) == 1) {
		failure_drop(event->failure);
		free(event);
	}
}

int event_take(rill_event *event)
{
	if (atomic_exchange(&event->taken, true))
		return rill_fail(-EBUSY, "its event already belongs to another task");
	atomic_fetch_add(&event->references, 1);
	return 0;
}

void event_put_back(rill_event *event)
{
	atomic_store(&event->taken, false);
	event_drop(event);
}

void event_fire(rill_event *event, struct failure *failure)
{
	event->failure = failure_share(failure);
	gate_open(&event->fired);
	event_drop(event);
}
