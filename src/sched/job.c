/* What a policy may learn about a job. */
#include "sched/job.h"

#include "device/link.h"
#include "sched/model.h"
#include "task/handle.h"

/* A trial may also cost this share of the time that the codelet has taken elsewhere. */
enum { TRIAL_SHARE = 128 };

const char *rill_job_name(const rill_job *job)
{
	return task_name(task_of(job));
}

size_t rill_job_bytes(const rill_job *job)
{
	return task_bytes(task_of(job));
}

size_t rill_job_bytes_on(const rill_job *job, int node)
{
	size_t bytes = 0;
	if (node < 0 || node >= node_count)
		return 0;
	for_each_use (use, task_of(job))
		if (use->access && data_is_valid_on(&use->handle->data, node))
			bytes += use->handle->data.layout.bytes;
	return bytes;
}

uint64_t rill_job_transfer_time(const rill_job *job, int node, rill_access access)
{
	uint64_t time = 0;
	if (node < 0 || node >= node_count || !(access & RILL_R))
		return 0;
	for_each_use (use, task_of(job))
		if (use_access(use) == access)
			time += data_transfer_time(&use->handle->data, node);
	return time;
}

static bool awaits(const struct data *data, int node)
{
	return load_relaxed(&data->awaited) & node_bit(node);
}

uint64_t rill_job_added_transfer_time(const rill_job *job, int node)
{
	uint64_t time = 0;
	if (node < 0 || node >= node_count)
		return 0;
	for_each_use (use, task_of(job))
		if (use_access(use) == RILL_R && !awaits(&use->handle->data, node))
			time += data_transfer_time(&use->handle->data, node);
	return time;
}

void rill_job_assign(rill_job *job, int node)
{
	if (node < 0 || node >= node_count || !(job->nodes & node_bit(node)))
		return;
	job->nodes = node_bit(node);
	for_each_use (use, task_of(job)) {
		struct data *data = &use->handle->data;
		if (node != RILL_HOST && use_access(use) == RILL_R && !data_is_valid_on(data, node) &&
		    !awaits(data, node))
			atomic_fetch_or(&data->awaited, node_bit(node));
	}
}

uint64_t rill_job_time(const rill_job *job, rill_kind kind)
{
	struct lookup lookup = model_look_up(task_of(job));
	return (unsigned)kind < KIND_COUNT ? model_predict(&lookup, kind) : 0;
}

static bool runs_on_kind(const rill_job *job, rill_kind kind)
{
	int node;
	for_each_node (node, job->nodes)
		if (nodes[node].kind == kind)
			return true;
	return false;
}

rill_trial rill_job_try(rill_job *job, rill_kind kind, uint64_t cost, uint64_t slack, uint64_t otherwise)
{
	struct task *task = task_of(job);
	struct shape_entry *entry = runs_on_kind(job, kind) ? model_look_up(task).entry : NULL;
	if (!entry)
		return RILL_TRIAL_NEEDLESS;
	struct timings *timings = &entry->of_kind[kind];
	uint64_t untried = load_relaxed(&timings->untried) + otherwise;
	bool is_free = load_relaxed(&timings->series.count) < SERIES_LENGTH / 2 && cost <= slack;
	bool is_due = is_free || cost <= untried / TRIAL_SHARE;
	if (is_due && !load_acquire(&timings->on_trial) && !atomic_exchange(&timings->on_trial, true)) {
		task->traits |= TRAIT_TIMED;
		return RILL_TRIAL_GRANTED;
	}
	/* A job that waits may ask many times, so it is not counted. Lost updates only put a trial off. */
	if (is_free)
		return RILL_TRIAL_AWAITED;
	store_relaxed(&timings->untried, untried);
	return RILL_TRIAL_NEEDLESS;
}

void job_abandon_trial(const struct task *task, rill_kind kind)
{
	struct shape_entry *entry = model_look_up(task).entry;
	if (!entry)
		return;
	store_relaxed(&entry->of_kind[kind].untried, 0);
	store_release(&entry->of_kind[kind].on_trial, false);
}
