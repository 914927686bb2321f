#include "exec/worker.h"

#include "exec/retire.h"
#include "sched/policy.h"
#include <stdlib.h>

/* Reading the clock twice would double a tiny task's cost, so short codelets are sampled. */
#define SHORT_GRAIN (4 * MICROSECOND)
enum { SHORT_SAMPLE_INTERVAL = 16 };

struct worker *workers;
int worker_count;
struct crew crews[MAX_NODES];
_Atomic bool workers_stopping;
_Atomic unsigned pauses;
FAST_THREAD_LOCAL struct worker *this_worker;

static bool exists(int worker)
{
	return worker >= 0 && worker < worker_count;
}

bool rill_job_runs_on(const rill_job *job, int worker)
{
	return exists(worker) && job->nodes & node_bit(workers[worker].node);
}

uint64_t rill_worker_grain(int worker)
{
	return exists(worker) ? workers[worker].grain : 0;
}

void rill_wake_worker(int worker)
{
	if (exists(worker))
		parker_wake(&workers[worker].parker);
}

int rill_current_worker(void)
{
	return this_worker ? this_worker->id : -1;
}

struct task *worker_take(struct worker *worker)
{
	rill_job *job = rill_shared_queue_pop(&worker->mailbox, UINT64_MAX);
	return task_of(job ? job : policy.calls.pop(policy.state, worker->id));
}

int worker_grow_views(struct worker *worker, const struct task *task)
{
	size_t capacity = task->use_count + (size_t)RILL_INLINE_USES;
	rill_view *views = realloc(worker->views, capacity * sizeof *views);
	if (!views)
		return rill_fail(-ENOMEM, "out of memory for %u views", task->use_count);
	worker->views = views;
	worker->view_capacity = capacity;
	return 0;
}

int worker_prepare_stream(const struct worker *worker, const rill_codelet *codelet)
{
	if (!worker->port)
		return 0;
	if (unlikely(codelet->flags & RILL_SYNCHRONOUS)) {
		port_flush(worker->port);
		stream_drain(worker->port->compute);
	}
	return node_status(&nodes[worker->node]);
}

int worker_call_codelet(const struct worker *worker, const rill_codelet *codelet, rill_call *call)
{
	const struct node *node = &nodes[worker->node];
	call->worker = worker->id;
	call->node = worker->node;
	if (!worker->port)
		return codelet->cpu(call);
	call->stream = worker->port->compute->handle;
	worker->port->in_codelet = true;
	int status = node->driver->call(codelet_function(codelet, node->kind), call, node->device.ordinal);
	worker->port->in_codelet = false;
	return status;
}

static int call_function(const struct worker *worker, const struct task *task)
{
	rill_call call = {
		.data = worker->views, .count = task->use_count, .arg = task->arg, .arg_size = task->arg_size
	};
	return worker_call_codelet(worker, task->codelet, &call);
}

/* The grain follows a fall at once and a rise by halves, since an interruption only ever adds time. */
static int call_timed(struct worker *worker, const struct task *task)
{
	uint64_t start = clock_now();
	int status = call_function(worker, task);
	uint64_t duration = clock_now() - start;
	if (duration > 4 * worker->grain + MICROSECOND / 4)
		duration = 4 * worker->grain + MICROSECOND / 4;
	worker->grain = duration < worker->grain ? duration : (worker->grain + duration) / 2;
	worker->until_sample = duration < SHORT_GRAIN && duration <= worker->grain + MICROSECOND / 16
				       ? SHORT_SAMPLE_INTERVAL
				       : 0;
	return status;
}

struct failure *worker_call(struct worker *worker, const struct task *task)
{
	if (unlikely(!(task->job.nodes & node_bit(worker->node))))
		return task_failure(task, rill_fail(-EINVAL,
						    "the scheduler \"%s\" gave it to %s, which cannot run it",
						    policy.calls.name, worker->name));
	unsigned messages = error_count();
	counter_add(&worker->tasks, 1);
	int status = worker->until_sample-- ? call_function(worker, task) : call_timed(worker, task);
	if (likely(!status))
		return NULL;
	if (messages == error_count())
		rill_fail(status, "its codelet returned %d", status);
	return task_failure(task, status);
}
