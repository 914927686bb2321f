/* The struct is public and must suit C++, so its fields are plain and reached through the compiler's
 * atomic built-ins.
 *
 * The length and the lock share a word. Taking the lock is then the one sequentially consistent step that
 * a push needs: a worker that announces its sleep and then finds the word 0 is sure to be seen by the
 * pusher. */
#include "base/park.h"
#include <rill_sched.h>

enum { LOCKED = 1, ONE_JOB = 2 };

/* Returns the state as it was, or 0 without locking if there is no job and none is being added. */
static uint64_t lock(rill_shared_queue *queue, uint64_t added)
{
	for (unsigned turns = 0;; spin_turn(&turns)) {
		uint64_t state = __atomic_load_n(&queue->state, __ATOMIC_SEQ_CST);
		if (!state && !added)
			return 0;
		if (!(state & LOCKED) &&
		    __atomic_compare_exchange_n(&queue->state, &state, state + added + LOCKED, false,
						__ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
			return state;
	}
}

static void unlock(rill_shared_queue *queue, uint64_t state)
{
	const rill_job *first = queue->queue.first, *heap = queue->queue.heap;
	int top = heap && (heap->priority > 0 || !first) ? heap->priority : 0;
	__atomic_store_n(&queue->top_priority, top, __ATOMIC_RELAXED);
	__atomic_store_n(&queue->state, state, __ATOMIC_RELEASE);
}

void rill_shared_queue_push(rill_shared_queue *queue, rill_job *job)
{
	uint64_t state = lock(queue, ONE_JOB);
	rill_queue_push(&queue->queue, job);
	unlock(queue, state + ONE_JOB);
}

rill_job *rill_shared_queue_pop(rill_shared_queue *queue, uint64_t nodes)
{
	uint64_t state = lock(queue, 0);
	if (!state)
		return NULL;
	rill_job *job = rill_queue_peek(&queue->queue)->nodes & nodes ? rill_queue_pop(&queue->queue) : NULL;
	unlock(queue, job ? state - ONE_JOB : state);
	return job;
}

size_t rill_shared_queue_length(const rill_shared_queue *queue)
{
	return __atomic_load_n(&queue->state, __ATOMIC_SEQ_CST) / ONE_JOB;
}

int rill_shared_queue_top_priority(const rill_shared_queue *queue)
{
	return __atomic_load_n(&queue->top_priority, __ATOMIC_RELAXED);
}
