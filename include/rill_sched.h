/* The interface for scheduling policies. rill's own policies use nothing else. */
#ifndef RILL_SCHED_H
#define RILL_SCHED_H

#include <rill.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A ready task. It belongs to the policy from push() until pop() returns it. Tasks placed on one worker
 * leave nothing to decide, and never reach the policy. A job that a CPU worker takes before its data is on
 * the host is pushed once more, for the host alone, when the data has come. */
typedef struct rill_job {
	struct rill_job *next, *child; /* the policy's to use; a rill_queue uses both */
	uint64_t order;                /* grows with each submission of one thread */
	uint64_t nodes;                /* bit n: the workers of memory node n can run it */
	int priority;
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
	 * for one worker calls rill_wake_worker() after queueing it. */
	void (*push)(void *state, rill_job *job, int worker);
	/* A job that `worker` can run, or NULL. */
	rill_job *(*pop)(void *state, int worker);

	/* Optional. May `worker` run next, with no push() and pop(), this job that it has just made ready? */
	bool (*keep)(void *state, const rill_job *job, int worker);
	/* Optional. Asked before `worker` sleeps: false keeps one worker of its node calling pop() now and
	 * then. It is for a policy whose pop() holds jobs back or reads without locking, and its answer
	 * must take in every push() that has returned. */
	bool (*may_sleep)(void *state, int worker);
} rill_scheduler;

RILL_API bool rill_job_runs_on(const rill_job *job, int worker);
RILL_API const char *rill_job_name(const rill_job *job);

/* The size of the job's data, and how much of that is valid on a memory node just now. */
RILL_API size_t rill_job_bytes(const rill_job *job);
RILL_API size_t rill_job_bytes_on(const rill_job *job, int node);

/* How long the worker's recent codelets took on the host, in nanoseconds. Only that worker may ask. */
RILL_API uint64_t rill_worker_grain(int worker);

RILL_API void rill_wake_worker(int worker);

/* Jobs by priority, then by age. All zeros is an empty queue. It never allocates, and does no locking. */
typedef struct rill_queue {
	rill_job *first, *last; /* priority 0, in order of arrival */
	rill_job *heap;         /* the other priorities */
} rill_queue;

RILL_API void rill_queue_push(rill_queue *queue, rill_job *job);
RILL_API rill_job *rill_queue_peek(const rill_queue *queue);
RILL_API rill_job *rill_queue_pop(rill_queue *queue);

/* A rill_queue for many threads. All zeros is an empty queue, and the fields are rill's. */
typedef struct rill_shared_queue {
	uint64_t state;
	int top_priority;
	rill_queue queue;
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
