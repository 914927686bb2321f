/* How workers rest, and how a push finds one to take it.
 *
 * A worker without a job searches for a while, then sleeps. A push wakes a sleeper only if none of the
 * crew is searching, and the last searcher to find a job wakes another, so a burst wakes workers one by
 * one. No wake is lost: a worker lists itself as a sleeper and then looks once more, while a pusher queues
 * the job and then reads the counts. */
#ifndef RILL_EXEC_IDLE_H
#define RILL_EXEC_IDLE_H

#include "exec/worker.h"

enum { ONE_SEARCHER = 1, ONE_SLEEPER = 1 << 16 };

void crew_wake_one(struct crew *crew);

/* After queueing something for the crew. */
static inline void crew_notify(struct crew *crew)
{
	uint32_t idlers = atomic_load(&crew->idlers);
	if (unlikely(idlers >= ONE_SLEEPER && idlers % ONE_SLEEPER == 0))
		crew_wake_one(crew);
}

/* A worker's loop calls this each time it has found nothing to do. While `polling`, it has work on a device
 * and never sleeps for long. */
void idle_step(struct worker *worker, bool polling);

/* The same for a worker that can take no job until its device catches up. */
void idle_step_full(struct worker *worker);

void idle_stop_searching(struct worker *worker);

/* Before doing whatever was found. */
static inline void idle_end(struct worker *worker)
{
	if (worker->idleness != BUSY)
		idle_stop_searching(worker);
	worker->idle_since = 0;
	worker->burst++;
}

/* Whether every worker sleeps until further notice: nothing is runnable, or in flight on a device. */
bool workers_all_sleep(void);

/* Whether any worker is running something, or has work on a device. One that searches has neither. */
bool workers_have_work(void);

#endif
