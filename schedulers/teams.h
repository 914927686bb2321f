/* The queues behind work stealing, for the policies that decide only which node a job goes to.
 *
 * The workers of one memory node are a team. A plain job joins the queue of the worker that made it ready, or
 * the team's inbox. One with a priority or a rank, or that other nodes may steal, joins a shared queue. */
#ifndef RILL_SCHEDULERS_TEAMS_H
#define RILL_SCHEDULERS_TEAMS_H

#include <rill_sched.h>

enum { NO_TEAM = -1 };

/* Who else may take a job from a team. */
enum sharing { TEAM_ONLY, ANY_DEVICE, ANY_NODE, SHARING_COUNT };

static inline uint64_t node_mask(int node)
{
	return UINT64_C(1) << node;
}

struct teams;

/* With `ranked`, CPU workers take long jobs in the order of the critical path. */
int teams_start(struct teams **made, bool ranked);
void teams_stop(struct teams *teams);

/* NO_TEAM for a thread of the program. */
int teams_node_of(const struct teams *teams, int worker);

/* How many jobs wait in the team's queues, roughly. */
size_t teams_queued(const struct teams *teams, int node);

/* The mean length of the CPU workers' jobs, or 0 if one of them is free, as the calling `worker` is about to
 * be. */
uint64_t teams_busy_cpu_grain(const struct teams *teams, int worker);

/* These are the calls of a rill_scheduler. teams_keep() is for a job that belongs to the worker's team. */
void teams_push(struct teams *teams, rill_job *job, int worker, int node, enum sharing sharing);
rill_job *teams_pop(struct teams *teams, int worker);
bool teams_keep(struct teams *teams, rill_job *job, int worker);
bool teams_may_sleep(struct teams *teams, int worker);

#endif
