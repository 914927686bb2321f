/* The interface for scheduling policies. rill's own policies use nothing else.
 *
 * No function here blocks or fails. Those that take a job are for the thread that has it in push() or pop(),
 * or that holds the policy's own lock on it. */
#ifndef RILL_SCHED_H
#define RILL_SCHED_H

#include <rill.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A ready task. It belongs to the policy from push() until pop() returns it. Tasks placed on one worker
 * leave nothing to decide, and never reach the policy. A job that a CPU worker takes before its data is on
 * the host is pushed once more, for the host alone, when the data has come. So is one that a worker
 * gives back, as at a pause, or while temporaries pile up, and, with the nodes that it first had, one whose
 * device is lost. */
typedef struct rill_job {
	struct rill_job *next, *child; /* the policy's to use; a rill_queue uses both */
	uint64_t order;                /* grows with each submission of one thread */
	uint64_t nodes; /* bit n: the workers of memory node n can run it; a policy may narrow it */
	/* A device runs the jobs that it has taken in the order of these two. A policy may change them. */
	int priority;
	uint32_t rank; /* 0 until rill_job_rank() */
} rill_job;

/* push(), pop() and the optional calls run on many threads at once, and must not block for long. After
 * each push() rill makes sure that a worker of each node in `job->nodes` calls pop(). */
typedef struct rill_scheduler {
	const char *name;

	/* Optional. Runs before any worker does; rill_get_worker() and rill_get_node() already work. */
	int (*start)(void **state);
	/* Optional. Runs after the workers have stopped. */
	void (*stop)(void *state);

	/* `worker` is the calling worker, or -1 on a thread of the program. A policy that reserves the job
	 * for one worker calls rill_worker_wake() after queueing it. */
	void (*push)(void *state, rill_job *job, int worker);
	/* A job that `worker` can run, or NULL. */
	rill_job *(*pop)(void *state, int worker);

	/* Optional. May `worker` run next, with no push() and pop(), this job that it has just made ready? */
	bool (*keep)(void *state, rill_job *job, int worker);
	/* Optional. Asked before `worker` sleeps: false keeps one worker of its node calling pop() now and
	 * then. It is for a policy whose pop() holds jobs back or reads without locking, and its answer
	 * must take in every push() that has returned. */
	bool (*may_sleep)(void *state, int worker);

	/* How many long jobs a device's workers may take before they can start them, to copy their data ahead
	 * and run them most urgent first. Such jobs are lost to other nodes. 0 is a few; the most is 512. */
	unsigned lookahead;
	uint64_t reserved[4];
} rill_scheduler;

RILL_API bool rill_job_runs_on(const rill_job *job, int worker);
RILL_API const char *rill_job_name(const rill_job *job);

/* The size of the job's data, and how much of that is valid on a memory node just now. */
RILL_API size_t rill_job_bytes(const rill_job *job);
RILL_API size_t rill_job_bytes_on(const rill_job *job, int node);

/* Times are in nanoseconds. rill learns them as the program runs, and keeps them for its next run. They are 0
 * for a node or a kind that does not exist. */

/* How long the job's codelet takes on that kind of worker, or 0 if that is not known. */
RILL_API uint64_t rill_job_time(const rill_job *job, rill_kind kind);

/* How long it takes to bring to the node what the job uses with `access`: RILL_R or RILL_RW. */
RILL_API uint64_t rill_job_transfer_time(const rill_job *job, int node, rill_access access);

/* The same for RILL_R, less the data that a job given to the node by rill_job_assign() will bring anyway. */
RILL_API uint64_t rill_job_added_transfer_time(const rill_job *job, int node);

/* Narrows the job to one of its nodes, and notes that what it reads will go there. Any other node is ignored.
 */
RILL_API void rill_job_assign(rill_job *job, int node);

/* How many submitted tasks, up to `most`, go on to update the job's first output, each waiting directly for
 * the one before and for no event. They are likely to run where the job does. Each takes a cache miss or two
 * to find. */
RILL_API unsigned rill_job_sequel(const rill_job *job, unsigned most);

/* The work that a device has already taken: all of it, and the share that would go before the job. */
typedef struct rill_backlog {
	uint64_t all, ahead;
} rill_backlog;
RILL_API rill_backlog rill_job_backlog(const rill_job *job, int node);

typedef enum rill_trial {
	RILL_TRIAL_NEEDLESS,
	RILL_TRIAL_GRANTED, /* give the job to that kind of worker, which will time it */
	RILL_TRIAL_AWAITED, /* another job is finding out */
} rill_trial;

/* For a job that would run elsewhere, in the time `otherwise`: should it be tried on `kind`, at that `cost`?
 * Yes if the kind has few timings and the cost is within `slack`, or if it is under 1% of the time that such
 * jobs have taken since the last timing. */
RILL_API rill_trial rill_job_try(rill_job *job, rill_kind kind, uint64_t cost, uint64_t slack,
				 uint64_t otherwise);

/* Ranks a job of priority 0 by the longest chain of submitted tasks that waits for it. That takes about a
 * microsecond a task, so it is for long jobs. */
RILL_API void rill_job_rank(rill_job *job);

/* By priority, then by rank if both have one, then by age. */
RILL_API bool rill_job_precedes(const rill_job *job, const rill_job *other);

/* How long the worker's recent codelets took on the host, in nanoseconds. Only that worker may ask. */
RILL_API uint64_t rill_worker_grain(int worker);

RILL_API void rill_worker_wake(int worker);

/* Jobs in the order of rill_job_precedes(). All zeros is an empty queue. It never allocates, and does no
 * locking. */
typedef struct rill_queue {
	rill_job *first, *last; /* with neither priority nor rank, in order of arrival */
	rill_job *heap;         /* the others */
	uint64_t reserved[1];
} rill_queue;

RILL_API void rill_queue_push(rill_queue *queue, rill_job *job);
RILL_API rill_job *rill_queue_peek(const rill_queue *queue);
RILL_API rill_job *rill_queue_pop(rill_queue *queue);

/* A rill_queue for many threads. All zeros is an empty queue, and the fields are rill's. */
typedef struct rill_shared_queue {
	uint64_t state;
	int top_priority;
	rill_queue queue;
	uint64_t reserved[2];
} rill_shared_queue;

RILL_API void rill_shared_queue_push(rill_shared_queue *queue, rill_job *job);

/* The first job if it can run on one of `nodes`, a mask like rill_job's; otherwise NULL. */
RILL_API rill_job *rill_shared_queue_pop(rill_shared_queue *queue, uint64_t nodes);

/* These two take no lock. The length counts a push that is under way; the priority is a hint. */
RILL_API size_t rill_shared_queue_length(const rill_shared_queue *queue);
RILL_API int rill_shared_queue_top_priority(const rill_shared_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
