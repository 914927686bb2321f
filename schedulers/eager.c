/* eager: one queue, in the order in which jobs become ready. It ignores priorities. */
#include "central.h"

/* With the host alone, jobs of no rank already keep their order. Falling ranks also keep it between jobs for
 * different nodes, and among those that a device has taken. */
static void sort_by_arrival(rill_job *job, uint32_t turn)
{
	job->priority = 0;
	if (!job->rank && rill_node_count() > 1)
		job->rank = ~(2 * turn); /* odd, so never 0 */
}

static int start(void **state)
{
	return central_start(state, sort_by_arrival);
}

const rill_scheduler eager_scheduler = {
	.name = "eager", .start = start, .stop = central_stop, .push = central_push, .pop = central_pop
};
