/* Registers, acquires and unregisters data. */
#include "run.h"

#include <pthread.h>
#include <stdlib.h>

static unsigned datum_of(const struct record *record)
{
	return record->step->uses[0].datum;
}

static rill_data **handle_of(const struct record *record)
{
	return &record->run->handles[datum_of(record)];
}

void run_register(struct record *record)
{
	const struct home *home = &record->run->homes[datum_of(record)];
	if (record->step->refill &&
	    !expect_success(record, "filling the home", home_fill(home, record->step->salt)))
		return;
	if (!expect_success(record, "rill_register()", rill_register(handle_of(record), home_layout(home))))
		return;
	char name[16];
	snprintf(name, sizeof name, "d%u", datum_of(record));
	expect_success(record, "rill_set_name()", rill_set_name(*handle_of(record), name));
}

void run_unregister(struct record *record)
{
	int status = rill_unregister(*handle_of(record));
	*handle_of(record) = NULL;
	expect_status(record, "rill_unregister()", status, record->step->expected.status);
	audit_users(record);
}

void run_unregister_async(struct record *record)
{
	expect_success(record, "rill_unregister_async()", rill_unregister_async(*handle_of(record)));
	*handle_of(record) = NULL;
}

void run_inspect(struct record *record)
{
	const struct home *home = &record->run->homes[datum_of(record)];
	unsigned char *image = allocate(home->size);
	if (expect_success(record, "reading the home", home_read(home, image))) {
		struct array elements = home_elements(home, image);
		expect_value(record, "after unregistration", &elements);
		size_t damage = home_find_damage(home, image);
		expect(record, damage == home->size, (int)datum_of(record),
		       "padding was overwritten, %td bytes from the first element",
		       (ptrdiff_t)damage - (ptrdiff_t)home->datum->margin);
	}
	free(image);
}

static void begin_hold(struct record *record, int status, const rill_view *view)
{
	record->held = !status;
	if (expect_status(record, "the acquire", status, record->step->expected.status) && record->held &&
	    expect_view(record, 0, view, &record->view))
		expect_value(record, "when acquired", &record->view);
}

static void *release(void *arg)
{
	struct record *record = arg;
	expect_success(record, "rill_release()", rill_release(record->handle));
	return NULL;
}

static void release_elsewhere(struct record *record)
{
	pthread_t thread;
	expect_success(record, "rill_hand_off()", rill_hand_off(record->handle));
	if (expect(record, !pthread_create(&thread, NULL, release, record), NO_DATUM,
		   "the system refused a thread"))
		pthread_join(thread, NULL);
	else
		release(record);
}

/* Writes at the last moment, so that a task which jumped the hold has read the old value. */
static void end_hold(struct record *record)
{
	const struct step *step = record->step;
	if (!record->held)
		return;
	if (verdict_is_clean(record->run->verdict) && expect_value(record, "while held", &record->view))
		array_fill(&record->view, step->uses[0].role, step->salt);
	if (step->agent == BY_OTHER_THREAD)
		release_elsewhere(record);
	else
		release(record);
}

void run_acquire(struct record *record)
{
	rill_view view;
	record->handle = *handle_of(record);
	begin_hold(record, rill_acquire(record->handle, roles[record->step->uses[0].role].access, &view),
		   &view);
	run_body(record);
	end_hold(record);
}

static void acquire_callback(int status, const rill_view *view, void *arg)
{
	struct record *record = arg;
	count_up(&record->callbacks);
	begin_hold(record, status, view);
	if (record->step->agent == BY_CALLBACK)
		end_hold(record);
	else
		sem_post(&record->answered);
}

void run_acquire_async(struct record *record)
{
	const struct step *step = record->step;
	record->handle = *handle_of(record);
	int status = rill_acquire_async(record->handle, roles[step->uses[0].role].access, acquire_callback,
					record);
	record->pending = !status;
	expect_status(record, "rill_acquire_async()", status, step->expected.status & REFUSED);
	run_body(record);
	if (!record->pending || step->agent == BY_CALLBACK)
		return;
	while (sem_wait(&record->answered) != 0)
		continue;
	end_hold(record);
}

void audit_acquire_async(struct record *record)
{
	expect(record, count_of(&record->callbacks) == 1, (int)datum_of(record),
	       "the callback had run %u times when a wait returned", count_of(&record->callbacks));
}
