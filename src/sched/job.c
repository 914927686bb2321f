/* What a policy may learn about a job. */
#include "task/handle.h"
#include "task/task.h"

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
