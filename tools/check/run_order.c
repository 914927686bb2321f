/* Triggers events, pauses, runs functions on workers, and submits runs of unordered tasks. */
#include "random.h"
#include "run.h"

#include <stdlib.h>
#include <time.h>

/* A task that has jumped the queue gets time to start. */
static void linger(const struct record *record)
{
	if (record->step->salt % 2)
		nanosleep(&(struct timespec){ .tv_nsec = 200000 }, NULL);
}

static void *trigger(void *arg)
{
	struct record *record = arg;
	unsigned failure = record->step->task.failure;
	expect(record, !rill_event_has_fired(record->done), NO_DATUM,
	       "the event fired before it was triggered");
	count_up(&record->calls);
	expect_success(record, "rill_event_trigger()",
		       rill_event_trigger(record->done, failure ? failure_code(failure) : 0, NULL));
	expect(record, rill_event_has_fired(record->done), NO_DATUM, "the triggered event has not fired");
	return NULL;
}

void run_gate(struct record *record)
{
	if (!create_event(record))
		return;
	run_body(record);
	linger(record);
	run_as_agent(record, trigger);
	drop_event(record);
}

void run_pause(struct record *record)
{
	if (!expect_success(record, "rill_pause()", rill_pause()))
		return;
	run_body(record);
	linger(record);
	for (const struct record *inner = record + 1; inner < record->run->records + record->step->end;
	     inner++)
		if (step_is_task(inner->step))
			expect(inner, !count_of(&inner->calls), NO_DATUM,
			       "the task started in the pause of step %zu", record->step->number);
	expect_success(record, "rill_resume()", rill_resume());
}

static int visit_worker(const rill_call *call)
{
	atomic_uint *visits = (atomic_uint *)call->arg;
	if (call->worker != rill_current_worker() || call->count)
		return rill_fail(-EINVAL, "worker %d was called wrongly", call->worker);
	count_up(&visits[call->worker]);
	return 0;
}

void run_on_workers(struct record *record)
{
	rill_place place = record->step->task.place;
	atomic_uint *visits = allocate((size_t)rill_worker_count() * sizeof *visits);
	expect_success(record, "rill_run_on_workers()", rill_run_on_workers(place, visit_worker, visits));
	for (int worker = 0; worker < rill_worker_count(); worker++)
		expect(record, count_of(&visits[worker]) == place_has_worker(place, worker), NO_DATUM,
		       "worker %d ran the function %u times", worker, count_of(&visits[worker]));
	free(visits);
}

/* Goes on after a mismatch, since the tasks so far may be waiting for the others. */
void run_unordered(struct record *record)
{
	struct random random = { record->step->salt };
	struct record *tasks[MAX_AFTER];
	size_t count = record->step->end - record->step->number - 1;
	for (size_t i = 0; i < count; i++) {
		size_t place = record->step->shuffled ? random_below(&random, i + 1) : i;
		tasks[i] = place < i ? tasks[place] : NULL;
		tasks[place] = record + 1 + i;
		if (!create_event(tasks[place]))
			return;
	}
	for (size_t i = 0; i < count; i++)
		run_task(tasks[i]);
}

static void set_ordered(const struct record *record, bool ordered)
{
	for_each_datum (datum, step_data(record->step))
		expect_success(record, "rill_set_ordered()",
			       rill_set_ordered(record->run->handles[datum], ordered));
}

void run_opted_out(struct record *record)
{
	set_ordered(record, false);
	run_unordered(record);
	set_ordered(record, true);
}
