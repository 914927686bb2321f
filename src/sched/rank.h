/* The search behind rill_job_rank(). */
#ifndef RILL_SCHED_RANK_H
#define RILL_SCHED_RANK_H

#include "task/task.h"

/* Whether the task's rank was found after that epoch, when more may have been known. */
bool rank_is_newer(const struct task *task, uint16_t epoch);

/* For a task that the caller has taken from the policy. Brings its rank, if it has one, up to date. */
void rank_again(struct task *task);

/* After the workers have stopped. */
void ranks_stop(void);

#endif
