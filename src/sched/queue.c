/* Jobs by priority. Those with neither priority nor rank, the common case, are a plain list; the others share
 * a pairing heap. */
#include <rill_sched.h>

bool rill_job_precedes(const rill_job *job, const rill_job *other)
{
	if (job->priority != other->priority)
		return job->priority > other->priority;
	/* Ranks wrap round. */
	if (job->rank && other->rank && job->rank != other->rank)
		return (int32_t)(job->rank - other->rank) > 0;
	return job->order <= other->order;
}

static rill_job *meld(rill_job *heap, rill_job *other)
{
	if (!heap || !other)
		return heap ? heap : other;
	rill_job *root = rill_job_precedes(heap, other) ? heap : other;
	rill_job *child = root == heap ? other : heap;
	child->next = root->child;
	root->child = child;
	return root;
}

/* Melds neighbours in pairs, then the pairs from the last to the first. */
static rill_job *meld_children(rill_job *children)
{
	rill_job *pairs = NULL, *heap = NULL;
	while (children) {
		rill_job *first = children, *second = first->next;
		children = second ? second->next : NULL;
		rill_job *pair = meld(first, second);
		pair->next = pairs;
		pairs = pair;
	}
	for (rill_job *next; pairs; pairs = next) {
		next = pairs->next;
		heap = meld(heap, pairs);
	}
	return heap;
}

void rill_queue_push(rill_queue *queue, rill_job *job)
{
	job->next = job->child = NULL;
	if (job->priority || job->rank) {
		queue->heap = meld(queue->heap, job);
		return;
	}
	*(queue->first ? &queue->last->next : &queue->first) = job;
	queue->last = job;
}

rill_job *rill_queue_peek(const rill_queue *queue)
{
	return queue->heap && (!queue->first || rill_job_precedes(queue->heap, queue->first)) ? queue->heap
											      : queue->first;
}

rill_job *rill_queue_pop(rill_queue *queue)
{
	rill_job *job = rill_queue_peek(queue);
	if (job && job == queue->heap)
		queue->heap = meld_children(job->child);
	else if (job)
		queue->first = job->next;
	return job;
}
