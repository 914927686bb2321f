/* What a policy may learn about a job. */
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
	if (node < 0 || node >= node_count)
		return 0;
	for_each_use (use, task_of(job))
		if (use_access(use) == access)
			time += data_transfer_time(&use->handle->data, node);
	return time;
}

uint64_t rill_job_time(const rill_job *job, rill_kind kind)
{
	struct lookup lookup = model_look_up(task_of(job));
	return (unsigned)kind < KIND_COUNT ? model_predict(&lookup, kind) : 0;
}

rill_trial rill_job_try(rill_job *job, rill_kind kind, uint64_t cost, uint64_t slack, uint64_t otherwise)
{
	struct task *task = task_of(job);
	struct shape_entry *entry = model_look_up(task).entry;
	if (!entry || (unsigned)kind >= KIND_COUNT)
		return RILL_TRIAL_NEEDLESS;
	struct timings *timings = &entry->of_kind[kind];
	/* Lost updates only put a trial off. */
	uint64_t untried = load_relaxed(&timings->untried) + otherwise;
	store_relaxed(&timings->untried, untried);
	bool is_new = load_relaxed(&timings->series.count) < SERIES_LENGTH / 2;
	if (cost > untried / TRIAL_SHARE && (!is_new || cost > slack))
		return RILL_TRIAL_NEEDLESS;
	if (load_acquire(&timings->on_trial) || atomic_exchange(&timings->on_trial, true))
		return is_new && cost <= slack ? RILL_TRIAL_AWAITED : RILL_TRIAL_NEEDLESS;
	task->traits |= TRAIT_TIMED;
	return RILL_TRIAL_GRANTED;
}
