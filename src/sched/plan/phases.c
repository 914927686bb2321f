#include "sched/plan/phases.h"

#include <math.h>

/* These two bound the work for each strand. */
enum { MOST_CANDIDATES = 1024, MOST_USERS = 1024 };

/* What data costs a strand, as a share of its size: little if it is on the device, and nothing if one strand
 * of the phase has it. Data that many have costs a little again, which keeps the phase as wide as it is long.
 */
#define RESIDENT_SHARE 0.25F
#define CROWDING 0.2F

struct datum {
	uint32_t users, writers; /* in the phase */
	uint32_t latest_level;   /* of its users there */
	bool resident;           /* when the phase starts */
};

struct planner {
	const struct outlook *outlook;
	const struct strands *strands;
	size_t room;
	struct datum *data;

	/* For each strand. */
	float *cost;
	uint32_t *waits; /* for strands that are in no phase yet */
	uint32_t *phase_of;

	struct heap reserve; /* strands that wait for none, oldest first */
	uint32_t candidates[MOST_CANDIDATES], candidate_count;

	/* The phase that is being made, numbered from 1. */
	uint32_t phase, *members, member_count, depth;
	size_t written_bytes, input_bytes;

	uint32_t *level; /* for each task */
	uint32_t *phase_tasks;
	struct heap by_level;
	struct task_order order;
};

/* ---- Choosing a phase's strands ---- */

static float weight_of(const struct planner *planner, uint32_t data)
{
	const struct datum *datum = &planner->data[data];
	float bytes = (float)planner->outlook->data[data].bytes;
	if (!datum->users)
		return datum->resident ? RESIDENT_SHARE * bytes : bytes;
	return CROWDING * bytes * (1 - 1 / sqrtf((float)datum->users)) *
	       (datum->resident ? RESIDENT_SHARE : 1);
}

static void add_to_costs(struct planner *planner, uint32_t data, float weight)
{
	if (list_length(&planner->strands->users, data) <= MOST_USERS)
		for_each_listed (user, &planner->strands->users, data)
			planner->cost[*user] += weight;
}

static void set_datum(struct planner *planner, uint32_t data, struct datum datum)
{
	float before = weight_of(planner, data);
	planner->data[data] = datum;
	add_to_costs(planner, data, weight_of(planner, data) - before);
}

/* Where the cheapest is among the candidates, or NO_INDEX. */
static uint32_t best_candidate(struct planner *planner)
{
	while (planner->reserve.count && planner->candidate_count < MOST_CANDIDATES)
		planner->candidates[planner->candidate_count++] = (uint32_t)heap_pop(&planner->reserve);
	uint32_t best = NO_INDEX;
	float least = INFINITY;
	for (uint32_t i = 0; i < planner->candidate_count; i++) {
		uint32_t strand = planner->candidates[i];
		float time = planner->strands->time[strand];
		if (time == 0)
			return i;
		/* Rounding must not decide between equals: the older goes first. */
		float score = planner->cost[strand] / time, margin = fabsf(score) / 1024;
		if (score < least - margin ||
		    (score <= least + margin && strand < planner->candidates[best])) {
			best = i;
			least = score;
		}
	}
	return best;
}

/* Results stay for the whole phase, and inputs pass through level by level. */
static bool try_to_fit(struct planner *planner, uint32_t strand)
{
	const struct strands *strands = planner->strands;
	size_t written = planner->written_bytes, inputs = planner->input_bytes;
	for_each_listed (data, &strands->data, strand)
		inputs += planner->data[*data].users ? 0 : planner->outlook->data[*data].bytes;
	for_each_listed (data, &strands->written, strand)
		if (!planner->data[*data].writers) {
			written += planner->outlook->data[*data].bytes;
			inputs -= planner->outlook->data[*data].bytes;
		}
	uint32_t length = list_length(&strands->tasks, strand);
	uint32_t depth = length > planner->depth ? length : planner->depth;
	if (planner->member_count && written + inputs / (depth ? depth : 1) > planner->room)
		return false;
	planner->written_bytes = written;
	planner->input_bytes = inputs;
	planner->depth = depth;
	return true;
}

static void join(struct planner *planner, uint32_t strand)
{
	const struct strands *strands = planner->strands;
	planner->members[planner->member_count++] = strand;
	planner->phase_of[strand] = planner->phase;
	for_each_listed (data, &strands->data, strand) {
		struct datum datum = planner->data[*data];
		datum.users++;
		set_datum(planner, *data, datum);
	}
	for_each_listed (data, &strands->written, strand)
		planner->data[*data].writers++;
	for_each_listed (next, &strands->successors, strand)
		if (!--planner->waits[*next])
			heap_push(&planner->reserve, *next);
}

static void choose_members(struct planner *planner)
{
	planner->phase++;
	planner->member_count = planner->depth = 0;
	planner->written_bytes = planner->input_bytes = 0;
	for (uint32_t best; (best = best_candidate(planner)) != NO_INDEX;) {
		uint32_t strand = planner->candidates[best];
		if (!try_to_fit(planner, strand))
			break;
		planner->candidates[best] = planner->candidates[--planner->candidate_count];
		join(planner, strand);
	}
}

/* ---- Ordering a phase's tasks ---- */

static void find_level(struct planner *planner, uint32_t task, bool aligned)
{
	const struct strands *strands = planner->strands;
	uint32_t level = 0;
	for_each_listed (earlier, &strands->predecessors, task)
		if (planner->phase_of[strands->of_task[*earlier]] == planner->phase &&
		    planner->level[*earlier] >= level)
			level = planner->level[*earlier] + 1;
	for_each_outlook_use (use, planner->outlook, task) {
		struct datum *datum = &planner->data[use->data];
		if (datum->writers)
			continue;
		if (aligned && datum->latest_level > level)
			level = datum->latest_level;
		if (!aligned && level > datum->latest_level)
			datum->latest_level = level;
	}
	planner->level[task] = level;
}

/* The second pass holds back the strands that are ahead, as some are when a plan is made in mid-phase. */
static void order_members(struct planner *planner)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < planner->member_count; i++)
		for_each_listed (task, &planner->strands->tasks, planner->members[i])
			planner->phase_tasks[count++] = *task;
	for (uint32_t i = 0; i < 2 * count; i++)
		find_level(planner, planner->phase_tasks[i % count], i >= count);
	for (uint32_t i = 0; i < count; i++)
		heap_push(&planner->by_level, keyed(planner->level[planner->phase_tasks[i]], i));
	while (planner->by_level.count)
		planner->order.tasks[planner->order.count++] =
			planner->phase_tasks[(uint32_t)heap_pop(&planner->by_level)];
}

static void end_phase(struct planner *planner)
{
	for (uint32_t i = 0; i < planner->member_count; i++)
		for_each_listed (data, &planner->strands->data, planner->members[i])
			if (planner->data[*data].users)
				set_datum(planner, *data, (struct datum){ 0 });
	for (uint32_t data = 0; planner->phase == 1 && data < planner->outlook->data_index.count; data++)
		if (planner->data[data].resident)
			set_datum(planner, data, (struct datum){ 0 });
}

static void start(struct planner *planner)
{
	const struct strands *strands = planner->strands;
	for (uint32_t data = 0; data < planner->outlook->data_index.count; data++) {
		planner->data[data].resident = planner->outlook->data[data].resident;
		add_to_costs(planner, data, weight_of(planner, data));
	}
	for (uint32_t strand = 0; strand < strands->count; strand++)
		for_each_listed (next, &strands->successors, strand)
			planner->waits[*next]++;
	for (uint32_t strand = 0; strand < strands->count; strand++)
		if (!planner->waits[strand])
			heap_push(&planner->reserve, strand);
}

struct task_order phases_order(const struct outlook *outlook, const struct strands *strands, size_t room,
			       struct workspace *workspace)
{
	struct planner planner = { .outlook = outlook, .strands = strands, .room = room };
	uint32_t tasks = outlook->task_index.count;
	TAKE(workspace, planner.data, outlook->data_index.count);
	TAKE(workspace, planner.cost, strands->count);
	TAKE(workspace, planner.waits, strands->count);
	TAKE(workspace, planner.phase_of, strands->count);
	TAKE(workspace, planner.reserve.items, strands->count);
	TAKE(workspace, planner.members, strands->count);
	TAKE(workspace, planner.level, tasks);
	TAKE(workspace, planner.phase_tasks, tasks);
	TAKE(workspace, planner.by_level.items, tasks);
	if (!TAKE(workspace, planner.order.tasks, tasks))
		return (struct task_order){ 0 };
	start(&planner);
	while (planner.reserve.count || planner.candidate_count) {
		choose_members(&planner);
		order_members(&planner);
		end_phase(&planner);
	}
	return planner.order;
}
