/* The tasks that go on with a job's output. None of them can start, or be freed, while a policy has the job.
 */
#include "task/order.h"

struct trail {
	const rill_data *output;
	struct task *next;
};

/* The output's own edge is visited first. A task that waits for events ends the trail, since those can make a
 * cycle. */
static void note_updater(struct task *successor, void *arg)
{
	struct trail *trail = arg;
	if (trail->next || successor->traits & TRAIT_AFTER)
		return;
	for_each_use (use, successor)
		if (use->handle == trail->output && use->access == RILL_RW)
			trail->next = successor;
}

static const rill_data *first_output(const struct task *task)
{
	for_each_use (use, task)
		if (use->access == RILL_W || use->access == RILL_RW)
			return use->handle;
	return NULL;
}

unsigned rill_job_sequel(const rill_job *job, unsigned most)
{
	struct trail trail = { first_output(task_of(job)), task_of(job) };
	unsigned count = 0; /* with the job itself */
	for (struct task *task; trail.output && count <= most && (task = trail.next) && order_pin(task);) {
		trail.next = NULL;
		if (task->kind == TASK_CODELET) {
			count++;
			order_visit_successors(task, note_updater, &trail);
		}
		order_unpin(task);
	}
	return count ? count - 1 : 0;
}
