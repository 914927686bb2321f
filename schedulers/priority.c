/* prio: one queue, by priority. Long jobs that have none go in the order of the critical path. */
#include "central.h"
#include "urgency.h"

static void sort_by_urgency(rill_job *job, uint32_t turn)
{
	(void)turn;
	rill_node_info last = { 0 };
	rill_get_node(last_node_of(job), &last);
	rank_if_long(job, last.kind);
}

static int start(void **state)
{
	return central_start(state, sort_by_urgency);
}

const rill_scheduler priority_scheduler = {
	.name = "prio", .start = start, .stop = central_stop, .push = central_push, .pop = central_pop
};
