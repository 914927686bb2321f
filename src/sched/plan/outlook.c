#include "sched/plan/outlook.h"

#include "sched/model.h"
#include "task/order.h"

void outlook_destroy(struct outlook *outlook)
{
	index_destroy(&outlook->task_index);
	index_destroy(&outlook->data_index);
	workspace_free(&outlook->workspace);
}

/* The address's number, with room for it in `*array`; or NO_INDEX. */
static uint32_t add_new(struct outlook *outlook, struct index *index, const void *address, void **array,
			size_t size)
{
	void *larger = workspace_extend(&outlook->workspace, *array, index->count, size);
	uint32_t number = larger ? index_add(index, address) : NO_INDEX;
	if (number == NO_INDEX)
		outlook->workspace.exhausted = true;
	else
		*array = larger;
	return number;
}

static uint32_t number_of_task(struct outlook *outlook, struct task *task)
{
	uint32_t number = index_find(&outlook->task_index, task);
	if (number != NO_INDEX || outlook->task_index.count == MOST_IN_OUTLOOK)
		return number;
	void *tasks = outlook->tasks;
	number = add_new(outlook, &outlook->task_index, task, &tasks, sizeof *outlook->tasks);
	outlook->tasks = tasks;
	if (number != NO_INDEX)
		outlook->tasks[number] = (struct outlook_task){ .ref = task_ref_of(task) };
	return number;
}

static uint32_t number_of_data(struct outlook *outlook, struct data *data)
{
	uint32_t number = index_find(&outlook->data_index, data);
	if (number != NO_INDEX)
		return number;
	void *array = outlook->data;
	number = add_new(outlook, &outlook->data_index, data, &array, sizeof *outlook->data);
	outlook->data = array;
	if (number != NO_INDEX) {
		outlook->data[number] = (struct outlook_data){ data, block_footprint(data->layout.bytes),
							       data_is_valid_on(data, outlook->node) };
		outlook->bytes += outlook->data[number].bytes;
	}
	return number;
}

static void add_use(struct outlook *outlook, const struct use *use)
{
	uint32_t data = number_of_data(outlook, &use->handle->data);
	struct outlook_use *uses =
		workspace_extend(&outlook->workspace, outlook->uses, outlook->use_count, sizeof *uses);
	if (data == NO_INDEX || !uses)
		return;
	uses[outlook->use_count++] = (struct outlook_use){ data, use_access(use) };
	outlook->uses = uses;
}

/* Kernels are timed while they share the device with those of other streams, so it gets through them several
 * times as fast as their times add up to. An unmeasured task is guessed from its size. */
enum { SHARERS = 3, BYTES_A_NANOSECOND = 128 };

static float time_of(const struct task *task, int node)
{
	struct lookup lookup = model_look_up(task);
	uint64_t time = model_predict(&lookup, nodes[node].kind);
	return (float)(time ? time : lookup.bytes / BYTES_A_NANOSECOND + MICROSECOND) / SHARERS;
}

static void describe(struct outlook *outlook, uint32_t number)
{
	const struct task *task = outlook->tasks[number].ref.task;
	if (task->kind != TASK_CODELET || !(task->job.nodes & node_bit(outlook->node)))
		return;
	outlook->rivals |= task->job.nodes & ~(node_bit(outlook->node) | node_bit(RILL_HOST));
	uint32_t first_use = outlook->use_count;
	for_each_use (use, task)
		if (use_access(use) && use->handle->data.layout.bytes &&
		    !data_is_home(&use->handle->data, outlook->node))
			add_use(outlook, use);
	outlook->tasks[number].first_use = first_use;
	outlook->tasks[number].use_count = outlook->use_count - first_use;
	outlook->tasks[number].time = time_of(task, outlook->node);
}

struct visit {
	struct outlook *outlook;
	uint32_t from;
};

static void add_successor(struct task *successor, void *arg)
{
	const struct visit *visit = arg;
	uint32_t number = number_of_task(visit->outlook, successor);
	if (number != NO_INDEX && visit->from != NO_INDEX)
		pairs_add(&visit->outlook->workspace, &visit->outlook->edges, visit->from, number);
}

void outlook_add(struct outlook *outlook, struct task *task)
{
	number_of_task(outlook, task);
}

void outlook_add_successors(struct outlook *outlook, struct task *task)
{
	order_visit_successors(task, add_successor, &(struct visit){ outlook, NO_INDEX });
}

void outlook_explore(struct outlook *outlook)
{
	for (uint32_t number = 0; number < outlook->task_index.count; number++) {
		struct task *task = outlook->tasks[number].ref.task;
		/* It may still be being submitted, or be a postponed one that some explorer has pinned. */
		if (!order_try_pin(outlook->tasks[number].ref))
			continue;
		order_visit_successors(task, add_successor, &(struct visit){ outlook, number });
		order_unpin(task);
		describe(outlook, number);
	}
}

/* ---- Sorting ---- */

static void leave_out_dead_ends(const struct outlook *outlook, const struct lists *successors,
				struct task_order *order, bool *matters)
{
	uint32_t first = order->count;
	for (uint32_t i = order->count; i--;) {
		uint32_t task = order->tasks[i];
		matters[task] = outlook->tasks[task].time > 0;
		for_each_listed (successor, successors, task)
			matters[task] |= matters[*successor];
		if (matters[task])
			order->tasks[--first] = task;
	}
	order->tasks += first;
	order->count -= first;
}

/* Events can make a cycle. Its tasks never run, and are left out. */
struct task_order outlook_sort(const struct outlook *outlook, struct workspace *workspace)
{
	uint32_t count = outlook->task_index.count, *waits;
	struct task_order order = { 0 };
	struct heap ready = { 0 };
	bool *matters;
	struct lists successors = lists_from(workspace, &outlook->edges, count, false);
	if (!TAKE(workspace, waits, count) || !TAKE(workspace, order.tasks, count) ||
	    !TAKE(workspace, ready.items, count) || !TAKE(workspace, matters, count))
		return (struct task_order){ 0 };
	uint64_t oldest = UINT64_MAX;
	for (uint32_t task = 0; task < count; task++)
		oldest = outlook->tasks[task].ref.serial < oldest ? outlook->tasks[task].ref.serial : oldest;
	for (uint32_t edge = 0; edge < outlook->edges.count; edge++)
		waits[outlook->edges.items[edge].value]++;
	for (uint32_t task = 0; task < count; task++)
		if (!waits[task])
			heap_push(&ready, keyed((uint32_t)(outlook->tasks[task].ref.serial - oldest), task));
	while (ready.count) {
		uint32_t task = order.tasks[order.count++] = (uint32_t)heap_pop(&ready);
		for_each_listed (next, &successors, task)
			if (!--waits[*next])
				heap_push(&ready, keyed((uint32_t)(outlook->tasks[*next].ref.serial - oldest),
							*next));
	}
	leave_out_dead_ends(outlook, &successors, &order, matters);
	return order;
}
