#include "sched/plan/strands.h"

#include <string.h>

static uint32_t *take_blank(struct workspace *workspace, uint32_t count)
{
	uint32_t *array;
	return TAKE(workspace, array, count) ? memset(array, 0xff, count * sizeof *array) : NULL;
}

/* A strand is closed once a task outside it follows one of its own, since that might come back to it. */
static bool assign_tasks(struct strands *strands, const struct outlook *outlook, struct task_order order,
			 struct workspace *workspace)
{
	uint32_t *last_writer = take_blank(workspace, outlook->data_index.count);
	bool *closed;
	if (!TAKE(workspace, closed, order.count))
		return false;
	for (uint32_t i = 0; i < order.count; i++) {
		uint32_t task = order.tasks[i], strand = NO_INDEX;
		for_each_outlook_use (use, outlook, task) {
			uint32_t earlier = use->access == RILL_RW ? last_writer[use->data] : NO_INDEX;
			if (strand == NO_INDEX && earlier != NO_INDEX && !closed[earlier])
				strand = earlier;
		}
		strands->of_task[task] = strand = strand == NO_INDEX ? strands->count++ : strand;
		for_each_listed (earlier, &strands->predecessors, task)
			if (strands->of_task[*earlier] != strand)
				closed[strands->of_task[*earlier]] = true;
		for_each_outlook_use (use, outlook, task)
			if (use->access & RILL_W)
				last_writer[use->data] = strand;
	}
	return true;
}

/* Pairs each strand with the data that it uses in that way, once. */
static struct pairs pair_with_data(const struct strands *strands, const struct outlook *outlook,
				   rill_access access, struct workspace *workspace)
{
	struct pairs pairs = { 0 };
	uint32_t *last_user = take_blank(workspace, outlook->data_index.count);
	for (uint32_t strand = 0; last_user && strand < strands->count; strand++)
		for_each_listed (task, &strands->tasks, strand)
			for_each_outlook_use (use, outlook, *task)
				if (use->access & access && last_user[use->data] != strand) {
					last_user[use->data] = strand;
					pairs_add(workspace, &pairs, strand, use->data);
				}
	return pairs;
}

bool strands_find(struct strands *strands, const struct outlook *outlook, struct task_order order,
		  struct workspace *workspace)
{
	*strands = (struct strands){
		.of_task = take_blank(workspace, outlook->task_index.count),
		.predecessors = lists_from(workspace, &outlook->edges, outlook->task_index.count, true),
	};
	if (!TAKE(workspace, strands->time, order.count) || !assign_tasks(strands, outlook, order, workspace))
		return false;
	struct pairs members = { 0 }, edges = { 0 };
	for (uint32_t i = 0; i < order.count; i++) {
		uint32_t task = order.tasks[i], strand = strands->of_task[task];
		pairs_add(workspace, &members, strand, task);
		strands->time[strand] += outlook->tasks[task].time;
		for_each_listed (earlier, &strands->predecessors, task)
			if (strands->of_task[*earlier] != strand)
				pairs_add(workspace, &edges, strands->of_task[*earlier], strand);
	}
	strands->tasks = lists_from(workspace, &members, strands->count, false);
	strands->successors = lists_from(workspace, &edges, strands->count, false);
	struct pairs used = pair_with_data(strands, outlook, RILL_RW, workspace);
	struct pairs written = pair_with_data(strands, outlook, RILL_W, workspace);
	strands->data = lists_from(workspace, &used, strands->count, false);
	strands->users = lists_from(workspace, &used, outlook->data_index.count, true);
	strands->written = lists_from(workspace, &written, strands->count, false);
	return !workspace->exhausted;
}
