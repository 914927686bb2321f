/* The dependency analysis of a wave. */
#include "replay/wave.h"

#include <stdlib.h>
#include <string.h>

/* A task that repeats carries all of its arguments. A step with very many uses gains nothing from a wave. */
enum { MOST_REPEATS = 127, MOST_REPEATED_BYTES = 8192, MOST_STEP_USES = 64, NO_TASK = -1 };

/* A handle's accesses so far. */
struct history {
	int32_t writer;       /* the latest */
	int32_t first_writer; /* the accesses up to this one enter */
	int32_t last_read;    /* in `accesses`; only those since the latest write */
};

struct access {
	uint32_t task, use;
	uint32_t handle; /* in `histories` */
	rill_access access;
	int32_t earlier_read;
};

struct edge {
	uint16_t from, to;
};

struct planner {
	const struct script *script;
	struct wave *wave;
	struct index handles;
	struct history *histories;
	struct access *accesses;
	struct edge *edges; /* a read adds two at most, and a write one */
	uint32_t access_count, edge_count;
	int32_t latest_successor[MOST_WAVE_TASKS];
	uint16_t last_repeat[MOST_WAVE_TASKS];
};

bool step_is_plain(const struct script *script, const struct aliasing *aliasing, const struct step *step)
{
	if (step->kind != TASK_CODELET || step->use_count > MOST_STEP_USES)
		return false;
	for (uint32_t i = 0; i < step->use_count; i++)
		if (step_uses(script, step)[i].access > RILL_RW ||
		    aliasing->is_intricate[step_uses(script, step)[i].slot])
			return false;
	return true;
}

/* ---- Repeats ---- */

static bool may_repeat(const struct step *step)
{
	return step_is_bare(step) && !step->copies && step->nodes == node_bit(RILL_HOST);
}

static bool are_alike(const struct script *script, const struct step *step, const struct step *other)
{
	return may_repeat(other) && step->codelet == other->codelet && step->arg_size == other->arg_size &&
	       step->priority == other->priority && step->worker == other->worker &&
	       step->use_count == other->use_count && step->name_size == other->name_size &&
	       !memcmp(step_uses(script, step), step_uses(script, other),
		       step->use_count * sizeof(struct step_use)) &&
	       (!step->name_size || !strcmp(step_name(script, step), step_name(script, other)));
}

static const struct history *history_of(const struct planner *planner, uint32_t slot)
{
	uint32_t handle = index_find(&planner->handles, planner->script->handles[slot]);
	return handle == NO_INDEX ? NULL : &planner->histories[handle];
}

/* The task that the step can be one more turn of, or NO_TASK. That moves the step ahead of others, so none of
 * those may conflict with it. */
static int32_t task_to_repeat(const struct planner *planner, const struct step *step)
{
	const struct step_use *uses = step_uses(planner->script, step);
	int32_t task = NO_TASK, latest_writer = NO_TASK;
	for (uint32_t i = 0; i < step->use_count; i++) {
		const struct history *history = history_of(planner, uses[i].slot);
		if (!history)
			return NO_TASK;
		if (uses[i].access & RILL_W) {
			if (history->last_read != NO_TASK || (task != NO_TASK && task != history->writer))
				return NO_TASK;
			task = history->writer;
		}
		if (history->writer > latest_writer)
			latest_writer = history->writer;
	}
	if (task == NO_TASK || task != latest_writer)
		return NO_TASK;
	const struct wave_task *earlier = &planner->wave->tasks[task];
	bool has_room =
		earlier->repeats < MOST_REPEATS &&
		((size_t)earlier->repeats + 2) * task_arg_stride(step->arg_size) <= MOST_REPEATED_BYTES;
	return has_room && are_alike(planner->script, step, &planner->script->steps[earlier->step]) ? task
												    : NO_TASK;
}

/* ---- Edges ---- */

static void add_edge(struct planner *planner, int32_t from, uint32_t to)
{
	if (from == NO_TASK || planner->latest_successor[from] == (int32_t)to)
		return;
	planner->latest_successor[from] = (int32_t)to;
	planner->edges[planner->edge_count++] = (struct edge){ (uint16_t)from, (uint16_t)to };
	planner->wave->tasks[from].successor_count++;
	planner->wave->tasks[to].predecessors++;
}

/* The first write follows the reads before it as it would any others, through the handle. */
static void add_access(struct planner *planner, struct access *access)
{
	struct history *history = &planner->histories[access->handle];
	if (access->access == RILL_R) {
		add_edge(planner, history->writer, access->task);
		access->earlier_read = history->last_read;
		history->last_read = (int32_t)(access - planner->accesses);
		return;
	}
	if (history->writer == NO_TASK)
		history->first_writer = (int32_t)access->task;
	else if (history->last_read == NO_TASK)
		add_edge(planner, history->writer, access->task);
	else
		for (int32_t read = history->last_read; read != NO_TASK;
		     read = planner->accesses[read].earlier_read)
			add_edge(planner, (int32_t)planner->accesses[read].task, access->task);
	history->writer = (int32_t)access->task;
	history->last_read = NO_TASK;
}

static bool add_task(struct planner *planner, uint32_t step_number)
{
	struct wave *wave = planner->wave;
	const struct step *step = &planner->script->steps[step_number];
	const struct step_use *uses = step_uses(planner->script, step);
	uint32_t task = wave->task_count++;
	wave->tasks[task] = (struct wave_task){ .step = step_number };
	planner->latest_successor[task] = NO_TASK;
	planner->last_repeat[task] = (uint16_t)(step_number - wave->first_step);

	struct access *first = planner->accesses + planner->access_count, *end = first;
	for (uint32_t i = 0; i < step->use_count; i++) {
		uint32_t handle = index_add(&planner->handles, planner->script->handles[uses[i].slot]);
		if (handle == NO_INDEX)
			return false;
		if (handle == wave->slot_count) {
			wave->slots[wave->slot_count++] = (struct step_use){ uses[i].slot, RILL_W };
			planner->histories[handle] = (struct history){ NO_TASK, NO_TASK, NO_TASK };
		}
		struct access *same = first;
		while (same < end && same->handle != handle)
			same++;
		if (same == end)
			*end++ = (struct access){ .task = task, .use = i, .handle = handle };
		else
			wave->tasks[task].merges = true;
		same->access |= uses[i].access;
	}
	for (struct access *access = first; access < end; access++) {
		if (access->access & RILL_R && planner->histories[access->handle].writer == NO_TASK)
			wave->slots[access->handle].access = RILL_R;
		add_access(planner, access);
	}
	planner->access_count += (uint32_t)(end - first);
	return true;
}

static bool add_steps(struct planner *planner, uint32_t end)
{
	struct wave *wave = planner->wave;
	for (uint32_t number = wave->first_step; number < end; number++, wave->step_count++) {
		const struct step *step = &planner->script->steps[number];
		int32_t task = may_repeat(step) ? task_to_repeat(planner, step) : NO_TASK;
		if (task != NO_TASK) {
			wave->tasks[task].repeats++;
			wave->next_repeat[planner->last_repeat[task]] = (uint16_t)wave->step_count;
			planner->last_repeat[task] = (uint16_t)wave->step_count;
		} else if (wave->task_count == MOST_WAVE_TASKS) {
			break;
		} else if (!add_task(planner, number)) {
			return false;
		}
	}
	return true;
}

static void list_successors(const struct planner *planner)
{
	struct wave *wave = planner->wave;
	uint32_t listed = 0;
	for (struct wave_task *task = wave->tasks; task < wave->tasks + wave->task_count; task++) {
		task->first_successor = listed;
		task->is_head = !task->predecessors;
		listed += task->successor_count;
		wave->link_count += order_links_for_successors(task->successor_count);
		task->successor_count = 0;
	}
	for (const struct edge *edge = planner->edges; edge < planner->edges + planner->edge_count; edge++) {
		struct wave_task *from = &wave->tasks[edge->from];
		wave->successors[from->first_successor + from->successor_count++] = edge->to;
	}
}

static void list_contacts(const struct planner *planner)
{
	struct wave *wave = planner->wave;
	for (uint32_t i = 0; i < planner->access_count; i++) {
		const struct access *access = &planner->accesses[i];
		const struct history *history = &planner->histories[access->handle];
		bool is_written = history->writer != NO_TASK;
		struct wave_contact contact = {
			access->task, access->use,
			.enters = !is_written || (int32_t)access->task <= history->first_writer,
			.leaves = is_written && (int32_t)access->task >= history->writer
		};
		wave->tasks[access->task].is_head |= contact.enters;
		if (contact.enters || contact.leaves)
			wave->contacts[wave->contact_count++] = contact;
	}
	wave->link_count += wave->contact_count;
}

/* ---- Memory ---- */

void wave_destroy(struct wave *wave)
{
	if (!wave)
		return;
	free(wave->tasks);
	free(wave->successors);
	free(wave->next_repeat);
	free(wave->contacts);
	free(wave->slots);
	free(wave);
}

static bool allocate(struct planner *planner, size_t steps, size_t uses)
{
	struct wave *wave = planner->wave;
	wave->tasks = malloc((steps < MOST_WAVE_TASKS ? steps : MOST_WAVE_TASKS) * sizeof *wave->tasks);
	wave->next_repeat = malloc(steps * sizeof *wave->next_repeat);
	wave->successors = malloc(2 * uses * sizeof *wave->successors);
	wave->contacts = malloc(uses * sizeof *wave->contacts);
	wave->slots = malloc(uses * sizeof *wave->slots);
	planner->histories = malloc(uses * sizeof *planner->histories);
	planner->accesses = malloc(uses * sizeof *planner->accesses);
	planner->edges = malloc(2 * uses * sizeof *planner->edges);
	return wave->tasks && wave->next_repeat && wave->successors && wave->contacts && wave->slots &&
	       planner->histories && planner->accesses && planner->edges;
}

static void *shrunk(void *array, size_t size)
{
	void *smaller = realloc(array, size + 1);
	return smaller ? smaller : array;
}

static void trim(struct wave *wave, size_t edges)
{
	wave->successors = shrunk(wave->successors, edges * sizeof *wave->successors);
	wave->contacts = shrunk(wave->contacts, wave->contact_count * sizeof *wave->contacts);
	wave->slots = shrunk(wave->slots, wave->slot_count * sizeof *wave->slots);
}

int wave_plan(struct wave **wave, const struct script *script, const struct aliasing *aliasing,
	      uint32_t first, uint32_t end)
{
	uint32_t stop = first + 1;
	size_t uses = script->steps[first].use_count + 1;
	for (; stop < end && stop - first < MOST_WAVE_STEPS &&
	       step_is_plain(script, aliasing, &script->steps[stop]);
	     stop++)
		uses += script->steps[stop].use_count;

	struct planner planner = { .script = script,

				   .wave = calloc(1, sizeof(struct wave)) };
	if (planner.wave)
		planner.wave->first_step = first;
	bool planned = planner.wave && allocate(&planner, stop - first, uses) && add_steps(&planner, stop);
	if (planned) {
		list_successors(&planner);
		list_contacts(&planner);
		trim(planner.wave, planner.edge_count);
		*wave = planner.wave;
	} else {
		wave_destroy(planner.wave);
	}
	index_destroy(&planner.handles);
	free(planner.histories);
	free(planner.accesses);
	free(planner.edges);
	return planned ? 0 : rill_fail(-ENOMEM, "out of memory to analyse a recording");
}
