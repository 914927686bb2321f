/* An order of tasks that needs few loads.
 *
 * The work is cut into phases. A phase is a set of strands whose results fit the device together, grown one
 * at a time by the strand that adds the fewest bytes for its work. Its strands then advance side by side, so
 * that an input is loaded once for all of them. For a matrix product that gives square blocks of the result,
 * and it turns a right-looking factorisation into a blocked, left-looking one. */
#ifndef RILL_SCHED_PLAN_PHASES_H
#define RILL_SCHED_PLAN_PHASES_H

#include "sched/plan/strands.h"

/* No phase needs more than `room` bytes at a time. The order is empty when out of memory. */
struct task_order phases_order(const struct outlook *outlook, const struct strands *strands, size_t room,
			       struct workspace *workspace);

#endif
