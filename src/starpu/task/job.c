#include "starpu/task/job.h"

#include "starpu/profiling/profiling.h"
#include "starpu/task/blockers.h"
#include "starpu/task/frame.h"
#include "starpu/task/submit.h"
#include "starpu/task/tag.h"

#include <inttypes.h>

/* ---- Jobs ---- */

int job_get(struct starpu_task *task, struct job **job)
{
	int status = task_check(task);
	if (status || (*job = task->starpu_private))
		return status;
	bool current = task_is_current(task), finished = task->status == STARPU_TASK_FINISHED;
	if (!current && !finished && task->status != STARPU_TASK_INIT)
		return rill_fail(
			-EBUSY,
			"task \"%s\" was submitted to destroy itself, so it may be gone: refer to it before "
			"its submission, or clear its `destroy`",
			task_label(task));
	*job = malloc(sizeof **job);
	if (!*job)
		return rill_fail(-ENOMEM, "out of memory for a task's dependencies");
	**job = (struct job){ .task = task,
			      .references = 1,
			      .active = current,
			      .running = current && !finished,
			      .submitted = current || finished,
			      .holds = CODELET_HOLD };
	vertex_init(&(*job)->vertex, *job);
	(*job)->vertex.done = finished;
	task->starpu_private = *job;
	return 0;
}

void job_drop(struct job *job)
{
	if (!--job->references)
		free(job);
}

static void leave_tag(struct job *job)
{
	if (tag_vertex(job))
		job->tag->vertex.job = NULL;
	if (job->tag)
		tag_drop(job->tag);
	job->tag = NULL;
}

void job_detach(struct starpu_task *task)
{
	struct job *job = task->starpu_private;
	graph_lock();
	struct follower *followers = job->followers;
	leave_tag(job);
	vertex_unlink(&job->vertex);
	vertex_wake(&job->vertex, -EIDRM);
	job->task = NULL;
	task->starpu_private = NULL;
	job_drop(job);
	graph_unlock();
	followers_release(followers);
}

/* ---- Starting ---- */

static bool is_ready(struct job *job)
{
	return !job->vertex.missing && !(tag_vertex(job) && job->tag->vertex.missing);
}

static int take_tokens(struct job *job)
{
	int upstream = vertex_take_tokens(&job->vertex);
	int of_tag = tag_vertex(job) ? vertex_take_tokens(&job->tag->vertex) : 0;
	return upstream ? upstream : of_tag;
}

void job_start_if_ready(struct job *job)
{
	if (!job->gate || job->submitting || !is_ready(job))
		return;
	rill_event *gate = job->gate;
	job->gate = NULL;
	job->task->status = STARPU_TASK_BLOCKED;
	rill_event_trigger(gate, take_tokens(job), NULL);
	rill_event_destroy(gate);
}

/* Tasks may share a tag that has no dependencies, and the first to end makes it done. */
static int take_tag(struct job *job, struct job_start *start)
{
	struct tag *tag = tag_get(job->task->tag_id);
	if (!tag)
		return -ENOMEM;
	struct job *other = tag->vertex.job;
	bool again = job->submitted || job->task->regenerate;
	if (vertex_has_edges_in(&tag->vertex) && other != job &&
	    ((other && other->running) || (tag->vertex.done && tag->vertex.missing && !again)))
		return rill_fail(-EBUSY,
				 "tag %#" PRIx64
				 " has dependencies and has served another task: remove or restart it first",
				 tag->id);
	tag->references++;
	leave_tag(job);
	job->tag = tag;
	tag->vertex.job = job;
	start->tag_was_done = tag->vertex.done;
	tag->vertex.done &= !again;
	return 0;
}

static void undo_start(const struct job_start *start)
{
	struct job *job = start->job;
	if (start->took_tokens)
		vertex_return_tokens(&job->vertex);
	if (start->took_tokens && tag_vertex(job))
		vertex_return_tokens(&job->tag->vertex);
	if (job->tag)
		job->tag->vertex.done |= start->tag_was_done;
	leave_tag(job);
	rill_event_destroy(job->gate);
	job->gate = NULL;
	job->running = job->submitting = false;
	job->active--;
	job->submitted = start->was_submitted;
	job->vertex.done = start->was_done;
	job->task->status = start->status;
}

static int begin(struct job *job, bool with_dependencies, struct job_start *start)
{
	struct starpu_task *task = job->task;
	if (job->running)
		return rill_fail(-EBUSY, "its last submission has not ended");
	*start = (struct job_start){ .job = job,
				     .status = task->status,
				     .was_done = job->vertex.done,
				     .was_submitted = job->submitted };
	if (!task->use_tag)
		leave_tag(job);
	int status = task->use_tag ? take_tag(job, start) : 0;
	if (status)
		return status;
	job->running = job->submitted = true;
	job->vertex.done = false;
	job->active++;
	task->status = STARPU_TASK_BLOCKED;
	task->failed = 0;
	/* An error upstream needs the gate too, which carries it to rill. */
	bool gated = !is_ready(job) || job->vertex.upstream || (tag_vertex(job) && job->tag->vertex.upstream);
	if (with_dependencies && gated) {
		status = rill_event_create(&job->gate);
		if (!status)
			rill_event_explain(job->gate, explain_start, job);
		start->gate = job->gate;
		job->submitting = true;
		task->status = job->vertex.missing ? STARPU_TASK_BLOCKED_ON_TASK : STARPU_TASK_BLOCKED_ON_TAG;
	} else if (with_dependencies) {
		take_tokens(job);
		start->took_tokens = true;
	}
	if (status)
		undo_start(start);
	return status;
}

int job_begin(struct starpu_task *task, bool with_dependencies, struct job_start *start)
{
	if (task->detach && task->destroy && !task->starpu_private && !task->use_tag && !task->synchronous &&
	    !task_is_current(task)) {
		*start = (struct job_start){ .status = task->status };
		if (task->status != STARPU_TASK_INIT && task->status != STARPU_TASK_FINISHED)
			return rill_fail(-EBUSY, "its last submission has not ended");
		task->status = STARPU_TASK_BLOCKED;
		return 0;
	}
	struct job *job = NULL;
	graph_lock();
	int status = job_get(task, &job);
	if (!status)
		status = begin(job, with_dependencies, start);
	graph_unlock();
	return status;
}

void job_confirm(const struct job_start *start)
{
	if (!start->gate)
		return;
	graph_lock();
	start->job->submitting = false;
	job_start_if_ready(start->job);
	graph_unlock();
}

void job_cancel(struct starpu_task *task, const struct job_start *start)
{
	if (!start->job) {
		task->status = start->status;
		return;
	}
	graph_lock();
	undo_start(start);
	graph_unlock();
}

/* ---- Ending ---- */

/* The dependents go on. Returns the followers, which the caller releases once it is rid of the lock. */
static struct follower *announce_end(struct job *job, int status)
{
	struct follower *followers = job->followers;
	job->followers = NULL;
	job->running = false;
	job->task->status = STARPU_TASK_FINISHED;
	job->task->failed = status != 0;
	atomic_store(&job->holds, CODELET_HOLD);
	if (job->tag)
		tag_end(job->tag, status);
	vertex_end(&job->vertex, status);
	return followers;
}

/* The waiters go on, and may free the task. Returns whether that falls to the caller instead. */
static bool retire(struct job *job)
{
	if (--job->active)
		return false;
	vertex_wake(&job->vertex, job->vertex.status);
	return job->doomed || (job->task->detach && job->task->destroy);
}

void job_end(struct starpu_task *task, int status)
{
	void (*callback)(void *) = task->callback_func ? task->callback_func : task->_starpu_codelet_callback;
	void *arg = task->callback_arg;
	struct job *job = task->starpu_private;
	if (unlikely(task->profiling_info))
		profile_end(task);
	if (job) {
		bool at_once = !callback && !task->regenerate;
		graph_lock();
		struct follower *followers = announce_end(job, status);
		bool destroy = at_once && retire(job);
		graph_unlock();
		followers_release(followers);
		if (destroy)
			task_dispose(task);
		if (at_once)
			return;
	} else {
		task->status = STARPU_TASK_FINISHED;
		task->failed = status != 0;
	}

	uint64_t called_back = 0;
	if (unlikely(task->profiling_info && callback))
		called_back = profile_callback(task, callback, arg);
	else
		task_call_back(task, callback, arg);
	if (task->regenerate && !status)
		task_call_back(task, task_regenerate, task);
	job = task->starpu_private;
	bool destroy = !job && task->detach && task->destroy;
	if (job) {
		graph_lock();
		profile_callback_end(task, called_back);
		destroy = retire(job);
		graph_unlock();
	} else {
		profile_callback_end(task, called_back);
	}
	if (destroy)
		task_dispose(task);
}

/* ---- Waiting ---- */

int job_wait(struct starpu_task *task, int *outcome)
{
	struct job *job = NULL;
	struct waiter waiter;
	graph_lock();
	int status = job_get(task, &job);
	if (!status)
		status = waiter_enlist(&waiter, &job->vertex, job->submitted && !job->active);
	if (!status) {
		status = waiter_wait(&waiter);
		waiter_leave(&waiter);
		*outcome = waiter.outcome;
	}
	graph_unlock();
	return status;
}
