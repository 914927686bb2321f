/* The choice among devices. One job's finish counts for little here, since the next jobs on its data will
 * follow it. What counts is that data stays put, and that the devices get even shares over time. */
#ifndef RILL_SCHEDULERS_SHARES_H
#define RILL_SCHEDULERS_SHARES_H

#include <rill_sched.h>

enum { MOST_NODES = 64, UNKNOWN_JOB_NS = 400000 };

/* The work that each device has been given by choice. All zeros at first, and for any thread. */
struct shares {
	_Atomic uint64_t given[MOST_NODES];
};

/* What a node would make of a job. */
struct offer {
	int node;
	uint64_t run; /* 0: not known */
	uint64_t wait, transfer;
	uint64_t backlog; /* all of the node's work, whether or not it goes before the job */

	/* From shares_choose() for shares_give(); otherwise 0. */
	uint64_t share, longest_lead;
};

/* The best of two or more devices' offers. */
struct offer shares_choose(const struct shares *shares, const rill_job *job, const struct offer *offers,
			   int count);

/* Assigns the job to the device that shares_choose() chose. */
void shares_give(struct shares *shares, rill_job *job, const struct offer *chosen);

#endif
