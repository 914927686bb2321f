/* Strands: runs of tasks that update the same data one after the other, while no other task waits for them.
 * The updates of one tile of a matrix product are a strand. Strands depend on each other without cycles, so
 * each can be run from start to end with its data on the device. */
#ifndef RILL_SCHED_PLAN_STRANDS_H
#define RILL_SCHED_PLAN_STRANDS_H

#include "sched/plan/outlook.h"

struct strands {
	uint32_t count;
	uint32_t *of_task;         /* NO_INDEX for a task that is not in the order */
	struct lists predecessors; /* of each task */
	/* Of each strand. Successors may repeat. */
	struct lists tasks, successors, data, written;
	float *time;
	struct lists users; /* of each piece of data */
};

/* False when out of memory. */
bool strands_find(struct strands *strands, const struct outlook *outlook, struct task_order order,
		  struct workspace *workspace);

#endif
