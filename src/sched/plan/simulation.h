/* What a device would load and drop if it ran tasks in a given order, always evicting the data that is next
 * used last. */
#ifndef RILL_SCHED_PLAN_SIMULATION_H
#define RILL_SCHED_PLAN_SIMULATION_H

#include "sched/plan/outlook.h"

struct simulation {
	struct task_order order; /* a task's place in it is its step */
	/* For each use of the outlook. */
	uint32_t *step;
	uint32_t *next;      /* the next use of the same data, or NO_INDEX */
	bool *loads;         /* the data is not on the device before it */
	uint32_t *first_use; /* for each piece of data, or NO_INDEX */

	/* For each step: the bytes that have arrived up to and with it, counting those that were there at the
	 * start, and the bytes that could have gone before it. */
	uint64_t *arrived, *gone;
	uint64_t time; /* to run it all, with the loads overlapping the tasks as far as `window` allows */
	uint64_t link_time; /* of the loads alone */
};

struct device_limits {
	size_t room;      /* for the data that stays between uses */
	size_t window;    /* for that, and for what is loaded ahead */
	double load_time; /* for a byte */
};

/* False when out of memory. */
bool simulate(struct simulation *simulation, const struct outlook *outlook, struct task_order order,
	      struct device_limits limits, struct workspace *workspace);

/* Whether the data of `step` may be loaded while the steps from `head` on are unfinished. */
static inline bool simulation_allows(const struct simulation *simulation, uint32_t head, uint32_t step,
				     size_t window)
{
	return step <= head || simulation->arrived[step] <= simulation->gone[head] + window;
}

#endif
