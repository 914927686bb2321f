/* Explicit dependencies: three stages on data that has opted out of the inferred order.
 *
 * The stages are submitted last to first, and only events order them. The first waits for an event that the
 * program triggers, as it might when a message arrives. */
#include "must.h"

enum { STAGES = 3 };

static int append_cpu(const rill_call *call)
{
	int *number = call->data[0].ptr;
	*number = 10 * *number + *(const int *)call->arg;
	return 0;
}

static const rill_codelet append_digit = { .name = "append", .cpu = append_cpu };

int main(void)
{
	int number = 0;
	rill_data *data = NULL;
	must(rill_init(NULL));
	must(rill_register(&data, rill_scalar(&number, sizeof number)));
	must(rill_set_ordered(data, 0));

	/* Event 0 is the program's, and event n that of stage n. */
	rill_event *events[STAGES + 1];
	for (int i = 0; i <= STAGES; i++)
		must(rill_event_create(&events[i]));
	for (int stage = STAGES; stage >= 1; stage--)
		must(rill_submit(&(rill_task){
			.codelet = &append_digit,
			.uses = { { data, RILL_RW } },
			RILL_ARG(stage),
			.after = &events[stage - 1],
			.after_count = 1,
			.done = events[stage],
		}));

	confirm(!rill_event_has_fired(events[1]), "no stage runs before the trigger");
	must(rill_event_trigger(events[0], 0, NULL));
	must(rill_event_wait(events[STAGES]));
	for (int i = 0; i <= STAGES; i++)
		rill_event_destroy(events[i]);
	must(rill_shutdown());
	confirm(number == 123, "the stages ran in the order of their events");
	return 0;
}
