/* eager: every worker takes the first ready job that it can run, by priority and then by age, wherever
 * the job's data is. */
#include <pthread.h>
#include <rill_sched.h>
#include <stdlib.h>

/* Jobs queue by the set of nodes that can run them. Each node has a line of its own, so that a job can fall
 * back on one should a program make more sets than there are lines. */
enum { MAX_LINES = 192 };

struct eager {
	pthread_mutex_t lock;
	int line_count;
	struct line {
		uint64_t nodes;
		rill_queue jobs;
	} lines[MAX_LINES];
};

static int start(void **state)
{
	struct eager *eager = calloc(1, sizeof *eager);
	if (!eager)
		return rill_fail(-ENOMEM, "out of memory");
	pthread_mutex_init(&eager->lock, NULL);
	for (; eager->line_count < rill_node_count(); eager->line_count++)
		eager->lines[eager->line_count].nodes = UINT64_C(1) << eager->line_count;
	*state = eager;
	return 0;
}

static void stop(void *state)
{
	pthread_mutex_destroy(&((struct eager *)state)->lock);
	free(state);
}

static struct line *line_for(struct eager *eager, uint64_t nodes)
{
	for (int i = 0; i < eager->line_count; i++)
		if (eager->lines[i].nodes == nodes)
			return &eager->lines[i];
	if (eager->line_count == MAX_LINES)
		return &eager->lines[__builtin_ctzll(nodes)];
	eager->lines[eager->line_count].nodes = nodes;
	return &eager->lines[eager->line_count++];
}

static void push(void *state, rill_job *job, int worker)
{
	(void)worker;
	struct eager *eager = state;
	pthread_mutex_lock(&eager->lock);
	rill_queue_push(&line_for(eager, job->nodes)->jobs, job);
	pthread_mutex_unlock(&eager->lock);
}

static rill_job *pop(void *state, int worker)
{
	struct eager *eager = state;
	rill_queue *best_queue = NULL;
	const rill_job *best = NULL;
	pthread_mutex_lock(&eager->lock);
	for (int i = 0; i < eager->line_count; i++) {
		const rill_job *job = rill_queue_peek(&eager->lines[i].jobs);
		if (!job || !rill_job_runs_on(job, worker))
			continue;
		if (!best || job->priority > best->priority ||
		    (job->priority == best->priority && job->order < best->order)) {
			best = job;
			best_queue = &eager->lines[i].jobs;
		}
	}
	rill_job *job = best_queue ? rill_queue_pop(best_queue) : NULL;
	pthread_mutex_unlock(&eager->lock);
	return job;
}

const rill_scheduler eager_scheduler = {
	.name = "eager", .start = start, .stop = stop, .push = push, .pop = pop
};
