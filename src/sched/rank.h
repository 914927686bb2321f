/* The search behind rill_job_rank(). */
#ifndef RILL_SCHED_RANK_H
#define RILL_SCHED_RANK_H

/* After the workers have stopped. */
void ranks_stop(void);

#endif
