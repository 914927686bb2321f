/* Checking a task, and copying it into the sequential order. */
#include "base/text.h"
#include "exec/dispatch.h"
#include "runtime/runtime.h"
#include "runtime/throttle.h"
#include "task/event.h"
#include "task/order.h"
#include "task/progress.h"
#include <string.h>

enum { MOST_USES = 1 << 24, LONGEST_NAME = 200, KNOWN_FLAGS = RILL_SYNCHRONOUS };
#define LARGEST_ARG ((size_t)1 << 30)

static const char *const kind_names[] = { [RILL_CPU] = "CPU", [RILL_CUDA] = "CUDA" };

static size_t count_inline_uses(const rill_task *task)
{
	size_t count = 0;
	while (count < RILL_INLINE_USES && (task->uses[count].data || task->uses[count].access))
		count++;
	return count;
}

static int check_uses(const rill_use *uses, size_t count, size_t first_number)
{
	for (size_t i = 0; i < count; i++) {
		int status = !handle_is_live(uses[i].data) ? handle_refuse(uses[i].data)
			     : !is_access(uses[i].access)  ? bad_access(uses[i].access)
							   : 0;
		if (unlikely(status))
			return error_add_context(status, "use %zu", first_number + i);
	}
	return 0;
}

static int check_fields(const rill_task *task, size_t inline_count)
{
	if (!task->codelet)
		return rill_fail(-EINVAL, "it has no codelet");
	if (task->codelet->flags & ~(unsigned)KNOWN_FLAGS)
		return rill_fail(-EINVAL, "its codelet has unknown flags, %#x", task->codelet->flags);
	if (task->arg_size && !task->arg)
		return rill_fail(-EINVAL, "`arg` is NULL, and `arg_size` is %zu", task->arg_size);
	if (task->arg && !task->arg_size)
		return rill_fail(
			-EINVAL,
			"`arg` is set, and `arg_size` is 0: an argument is copied, so it needs a size");
	if (task->arg_size > LARGEST_ARG)
		return rill_fail(-EINVAL, "`arg_size` is %zu; the most is 1 GiB", task->arg_size);
	if (task->more_count && !task->more_uses)
		return rill_fail(-EINVAL, "`more_uses` is NULL, and `more_count` is %zu", task->more_count);
	if (task->more_count > MOST_USES)
		return rill_fail(-EINVAL, "`more_count` is %zu; the most is %d", task->more_count, MOST_USES);
	int status = check_uses(task->uses, inline_count, 0);
	return status ? status : check_uses(task->more_uses, task->more_count, inline_count);
}

/* ---- Where it may run ---- */

static int nodes_in_place(rill_place place, uint64_t *mask)
{
	switch (place.scope) {
	case RILL_ANYWHERE:
		*mask = UINT64_MAX;
		return 0;
	case RILL_ON_KIND:
		if (place.index < 0 || place.index >= (int)COUNT_OF(kind_names))
			return rill_fail(-EINVAL, "it is placed on kind %d, and there is no such kind",
					 place.index);
		*mask = runtime.nodes_of_kind[place.index];
		return *mask ? 0
			     : rill_fail(-ENODEV, "it is placed on %s workers, and there is none",
					 kind_names[place.index]);
	case RILL_ON_NODE:
		if (place.index < 0 || place.index >= node_count)
			return rill_fail(-ENODEV, "it is placed on node %d, and the nodes are 0 to %d",
					 place.index, node_count - 1);
		*mask = node_bit(place.index);
		return crews[place.index].worker_count
			       ? 0
			       : rill_fail(-ENODEV, "it is placed on node %d, which has no worker",
					   place.index);
	case RILL_ON_WORKER:
		if (place.index < 0 || place.index >= worker_count)
			return rill_fail(-ENODEV, "it is placed on worker %d, and the workers are 0 to %d",
					 place.index, worker_count - 1);
		*mask = node_bit(workers[place.index].node);
		return 0;
	}
	return rill_fail(-EINVAL, "its place has the unknown scope %d", (int)place.scope);
}

static int no_worker(const rill_task *task, uint64_t place)
{
	const rill_codelet *codelet = task->codelet;
	if (!codelet->cpu && !codelet->cuda)
		return rill_fail(-ENODEV, "its codelet has neither a CPU nor a CUDA function");
	const char *has = kind_names[codelet->cpu ? RILL_CPU : RILL_CUDA];
	const char *lacks = kind_names[codelet->cpu ? RILL_CUDA : RILL_CPU];
	if (place != UINT64_MAX)
		return rill_fail(-ENODEV, "it is placed on a %s worker, and its codelet has no %s function",
				 lacks, lacks);
	return rill_fail(-ENODEV, "there is no %s worker, and its codelet has no %s function", has, lacks);
}

static int find_nodes(const rill_task *task, uint64_t *able)
{
	uint64_t place = 0;
	int status = nodes_in_place(task->place, &place);
	*able = place & ((task->codelet->cpu ? runtime.nodes_of_kind[RILL_CPU] : 0) |
			 (task->codelet->cuda ? runtime.nodes_of_kind[RILL_CUDA] : 0));
	return status || *able ? status : no_worker(task, place);
}

/* Strikes off the devices that the task's data can never fit. */
static int check_fit(struct task *task)
{
	uint64_t devices = task->job.nodes & ~node_bit(RILL_HOST);
	if (!devices || task_footprint(task, -1) <= runtime.least_capacity)
		return 0;
	int node, roomiest = first_node(devices);
	for_each_node (node, devices) {
		if (task_footprint(task, node) > nodes[node].arena.plan.capacity)
			task->job.nodes &= ~node_bit(node);
		if (nodes[node].arena.plan.capacity > nodes[roomiest].arena.plan.capacity)
			roomiest = node;
	}
	if (task->job.nodes)
		return 0;
	size_t needed = task_footprint(task, roomiest), capacity = nodes[roomiest].arena.plan.capacity;
	return rill_fail(-ENOMEM, "its data takes %s (%zu bytes), and rill may use %s (%zu bytes) of %s",
			 size_text(needed).text, needed, size_text(capacity).text, capacity,
			 nodes[roomiest].name);
}

/* ---- Into the order ---- */

static void copy_uses(struct use *to, const rill_use *from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		to[i].handle = from[i].data;
		to[i].access = from[i].access;
		atomic_init(&to[i].readers, NULL);
	}
}

static struct task *copy_task(const rill_task *given, size_t inline_count)
{
	struct task_size size = { .uses = inline_count + given->more_count,
				  .arg = given->arg_size,
				  .extras = given->name || given->callback || given->done,
				  .name = given->name ? strnlen(given->name, LONGEST_NAME) + 1 : 0 };
	struct task *task = task_create(this_submitter, TASK_CODELET, size);
	if (unlikely(!task))
		return NULL;
	task->codelet = given->codelet;
	task->job.priority = given->priority;
	if (given->place.scope == RILL_ON_WORKER)
		task->worker = (int16_t)given->place.index;
	copy_uses(task->uses, given->uses, inline_count);
	copy_uses(task->uses + inline_count, given->more_uses, given->more_count);
	if (size.arg)
		memcpy(task->arg, given->arg, size.arg);
	if (size.extras) {
		task->extras->callback = given->callback;
		task->extras->callback_arg = given->callback_arg;
		task->extras->done = given->done;
	}
	if (size.name) {
		memcpy(task->extras->name, given->name, size.name - 1);
		task->extras->name[size.name - 1] = '\0';
	}
	return task;
}

int submit_in_order(struct task *task)
{
	int status = order_lock(this_submitter, task);
	if (unlikely(status))
		return status;
	status = order_check_values(task);
	if (likely(!status))
		status = check_fit(task);
	if (unlikely(status)) {
		order_unlock(task);
		return status;
	}
	progress_count_submitted();
	if (order_link(this_submitter, task))
		dispatch_one(task);
	return 0;
}

static int submit(const rill_task *given)
{
	size_t inline_count = count_inline_uses(given);
	uint64_t able = 0;
	int status = check_fields(given, inline_count);
	if (likely(!status))
		status = find_nodes(given, &able);
	if (likely(!status) && given->done)
		status = event_take(given->done);
	if (unlikely(status))
		return status;

	throttle();
	struct task *task = copy_task(given, inline_count);
	if (likely(task))
		task->job.nodes = able;
	status = task ? submit_in_order(task) : -ENOMEM;
	if (unlikely(status) && task)
		task_free(task);
	if (unlikely(status) && given->done)
		event_put_back(given->done);
	return status;
}

int rill_submit(const rill_task *task)
{
	int status = submitter_enter();
	if (unlikely(status || !task))
		return status ? status : null_argument(__func__, "task");
	status = submit(task);
	if (unlikely(status))
		return error_add_context(status, "cannot submit task \"%s\"",
					 name_of_task(task->name, task->codelet));
	return 0;
}
