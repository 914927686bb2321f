/* Registers, cuts, advises on and unregisters data. */
#include "layouts.h"
#include "run.h"

#include <stdlib.h>

static void count_departure(void *departures)
{
	count_up(departures);
}

static void set_up_handles(struct record *record)
{
	struct run *run = record->run;
	for_each_datum (datum, record->step->handles) {
		rill_data *handle = run->handles[datum];
		char name[16];
		snprintf(name, sizeof name, "d%u", datum);
		expect_success(record, "rill_set_name()", rill_set_name(handle, name));
		/* A part inherits its parent's. */
		if (record->step->op == OP_REGISTER || record->step->salt % 2)
			expect_success(record, "rill_set_reduction()",
				       set_reduction(handle, &run->program->data[datum]));
		if (expect_success(record, "rill_on_unregister()",
				   rill_on_unregister(handle, count_departure, &run->departures)))
			count_up(&run->arrivals);
	}
}

void run_register(struct record *record)
{
	const struct home *home = &record->run->homes[datum_of(record)];
	if (record->step->refill &&
	    !expect_success(record, "filling the home", home_fill(home, record->step->salt)))
		return;
	if (expect_success(record, "registering", home_register(home, handle_of(record))))
		set_up_handles(record);
}

static int partition(const struct run *run, const struct cut *cut, rill_data **parts)
{
	const struct datum *parent = &run->program->data[cut->parent];
	rill_box boxes[MAX_CUT_PARTS] = { 0 };
	size_t sizes[MAX_CUT_PARTS], count = set_size(cut->parts);
	for (size_t i = 0; i < count; i++) {
		const struct datum *part = &run->program->data[first_datum(cut->parts) + i];
		sizes[i] = part->array.shape[cut->dim];
		for (unsigned dim = 0; dim < part->array.dims; dim++) {
			boxes[i].first[dim] = part->origin[dim] - parent->origin[dim];
			boxes[i].shape[dim] = part->array.shape[dim];
		}
	}
	rill_data *handle = run->handles[cut->parent];
	if (cut->kind == CUT_BOXES)
		return rill_partition_boxes(handle, count, boxes, parts);
	return rill_partition(handle, cut->dim, count, cut->kind == CUT_SIZES ? sizes : NULL, parts);
}

void run_partition(struct record *record)
{
	struct run *run = record->run;
	const struct cut *cut = &run->program->cuts[record->step->cut];
	if (expect_success(record, "partitioning",
			   partition(run, cut, &run->handles[first_datum(cut->parts)])))
		set_up_handles(record);
}

static void forget_handles(const struct record *record)
{
	for_each_datum (datum, record->step->handles)
		record->run->handles[datum] = NULL;
}

void run_unregister(struct record *record)
{
	int status = rill_unregister(*handle_of(record));
	forget_handles(record);
	expect_outcome(record, "rill_unregister()", status);
	audit_users(record);
}

void run_unregister_async(struct record *record)
{
	expect_success(record, "rill_unregister_async()", rill_unregister_async(*handle_of(record)));
	forget_handles(record);
}

void run_prefetch(struct record *record)
{
	const struct step *step = record->step;
	expect_success(record, "rill_prefetch()",
		       rill_prefetch(*handle_of(record), step->node, use_access(step->uses)));
}

void run_wont_use(struct record *record)
{
	expect_success(record, "rill_wont_use()", rill_wont_use(*handle_of(record)));
}

void run_invalidate(struct record *record)
{
	expect_success(record, "rill_invalidate()", rill_invalidate(*handle_of(record)));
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
