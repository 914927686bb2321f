/* One queue for the whole machine, from which each worker takes the first job that it can run, wherever the
 * job's data is. The policies that use it decide only the order. */
#ifndef RILL_SCHEDULERS_CENTRAL_H
#define RILL_SCHEDULERS_CENTRAL_H

#include <rill_sched.h>

/* Sets the job's priority or rank. Calls come one at a time, in order of arrival, and as late as can be: when
 * a worker next asks for a job. `turn` counts them. */
typedef void central_sorter(rill_job *job, uint32_t turn);

/* These make the calls of a rill_scheduler. */
int central_start(void **state, central_sorter *sort);
void central_stop(void *state);
void central_push(void *state, rill_job *job, int worker);
rill_job *central_pop(void *state, int worker);

#endif
