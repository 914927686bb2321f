/* The entry points for events. */
#include "exec/dispatch.h"
#include "exec/postponement.h"
#include "runtime/runtime.h"
#include "runtime/wait.h"
#include "task/event.h"
#include "task/task_trace.h"
#include <rill_library.h>
#include <stdio.h>

int rill_event_create(rill_event **event)
{
	int status = require_running();
	if (status || !event)
		return status ? status : null_argument(__func__, "event");
	return event_create(event);
}

int rill_event_explain(rill_event *event, void (*explain)(void *arg, char *text, size_t size), void *arg)
{
	if (!event)
		return null_argument(__func__, "event");
	event->explain = explain;
	event->explain_arg = arg;
	return 0;
}

int rill_event_wait(rill_event *event)
{
	if (!event)
		return null_argument(__func__, "event");
	/* An event that has fired outlives rill_shutdown(). */
	int status = gate_is_open(&event->fired) && !this_worker ? 0 : enter_blocking(__func__);
	if (!status)
		status = wait_for_event(__func__, event);
	return status ? status : failure_report(event->failure);
}

bool rill_event_has_fired(const rill_event *event)
{
	return event && gate_is_open(&event->fired);
}

/* The event has been taken. This drops the failure. */
static void fire_now(rill_event *event, struct failure *failure)
{
	struct task_list ready = { 0 };
	if (is_tracing())
		trace_trigger(event);
	event_release(event, failure, (struct fence){ 0 }, &ready);
	event_fire(event, failure);
	failure_drop(failure);
	dispatch(&ready);
}

static struct failure *failure_of_trigger(int status, const char *reason)
{
	if (reason)
		return failure_create(status, reason);
	char message[MESSAGE_SIZE];
	snprintf(message, sizeof message, "an event was triggered with the status %d", status);
	return failure_create(status, message);
}

int rill_event_trigger(rill_event *event, int status, const char *reason)
{
	int refusal = submitter_enter();
	if (refusal || !event)
		return refusal ? refusal : null_argument(__func__, "event");
	if ((refusal = event_take(event)))
		return in_function(refusal, __func__);
	fire_now(event, status ? failure_of_trigger(status, reason) : NULL);
	return 0;
}

int rill_complete_after(const rill_call *call, rill_event *event)
{
	if (!call || !event)
		return null_argument(__func__, call ? "event" : "call");
	if (!this_worker || call->worker != this_worker->id)
		return in_function(rill_fail(-EPERM, "only the codelet that was given `call` may call this"),
				   __func__);
	int status = postponement_request(event);
	return status ? in_function(status, __func__) : 0;
}

void rill_event_destroy(rill_event *event)
{
	if (!event)
		return;
	/* Nothing could fire it any more, and tasks hold the other references. */
	if (!atomic_load(&event->taken) && atomic_load(&event->references) > 1 && submitter_running() &&
	    !submitter_enter() && !event_take(event))
		fire_now(event,
			 failure_create(-EINVAL,
					"a task comes after an event that was destroyed before it fired"));
	event_drop(event);
}
