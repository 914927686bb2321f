/* For the policies that look for the critical path. */
#ifndef RILL_SCHEDULERS_URGENCY_H
#define RILL_SCHEDULERS_URGENCY_H

#include <rill_sched.h>

enum { LONG_JOB_NS = 16000 };

/* A device, if any can run the job. */
static inline int last_node_of(const rill_job *job)
{
	return 63 - __builtin_clzll(job->nodes);
}

/* A job that has not been timed may be long. */
static inline void rank_if_long(rill_job *job, rill_kind kind)
{
	if (job->priority || job->rank)
		return;
	uint64_t time = rill_job_time(job, kind);
	if (!time || time >= LONG_JOB_NS)
		rill_job_rank(job);
}

#endif
