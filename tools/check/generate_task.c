/* Steps that submit a task, or wait for one. */
#include "generate.h"

/* Picks a worker first, and then a placement and a codelet that admit it. */
static void choose_place(struct generator *generator, struct task_plan *task)
{
	const struct recipe *recipe = generator->recipe;
	struct random *random = &generator->random;
	int node = RILL_HOST;
	if (recipe->node_count > 1 && (!recipe->nodes[RILL_HOST].worker_count ||
				       random_chance(random, generator->temper.device_percent)))
		node = 1 + (int)random_below(random, recipe->node_count - 1);
	const rill_node_info *info = &recipe->nodes[node];
	int worker = info->first_worker + (int)random_below(random, (size_t)info->worker_count);

	const rill_place places[] = {
		{ RILL_ON_KIND, (int)info->kind },
		{ RILL_ON_NODE, node },
		{ RILL_ON_WORKER, worker },
	};
	if (!random_chance(random, generator->temper.anywhere_percent))
		task->place = RANDOM_PICK(random, places);

	task->form = info->kind == RILL_CPU ? FORM_CPU : FORM_CUDA;
	if (random_chance(random, 50))
		task->form = FORM_CPU | FORM_CUDA;
	if (random_chance(random, generator->temper.synchronous_percent))
		task->form |= FORM_SYNCHRONOUS;
}

static void choose_plan(struct generator *generator, struct task_plan *task)
{
	static const size_t noise_limits[] = { 0, 8, 8, 40, 40, 200, MAX_NOISE };
	static const enum event_plan events[] = { EVENT_KEPT, EVENT_KEPT, EVENT_DROPPED };
	const struct temper *temper = &generator->temper;
	struct random *random = &generator->random;
	choose_place(generator, task);
	task->noise = random_between(random, 0, RANDOM_PICK(random, noise_limits));
	task->inline_uses =
		random_chance(random, 80) ? RILL_INLINE_USES : random_below(random, RILL_INLINE_USES);
	task->callback = random_chance(random, temper->callback_percent);
	if (random_chance(random, temper->callback_percent))
		task->event = RANDOM_PICK(random, events);
	if (random_chance(random, temper->priority_percent))
		task->priority = (int)random_below(random, 9) - 4;
	if (random_chance(random, temper->slow_percent))
		task->microseconds = (unsigned)random_between(random, 20, 400);
	if (random_chance(random, temper->failure_percent)) {
		task->failure = (unsigned)random_between(random, 1, FAILURE_KINDS - 1);
		task->fails_early = random_chance(random, 50);
	}
}

static data_set data_used(const struct step *step)
{
	data_set used = 0;
	for (unsigned use = 0; use < step->use_count; use++)
		used |= datum_bit(step->uses[use].datum);
	return used;
}

/* Leaves the use out if the task has no room for it. */
static void add_use(const struct generator *generator, struct step *draft, struct use use)
{
	data_set used = data_used(draft) | datum_bit(use.datum);
	size_t bytes = 0;
	for (unsigned datum = 0; datum < generator->program->data_count; datum++)
		if (used & datum_bit(datum))
			bytes += array_bytes(&generator->program->data[datum].array);
	if (draft->use_count < MAX_USES && bytes <= generator->recipe->task_bytes)
		draft->uses[draft->use_count++] = use;
}

static void choose_uses(struct generator *generator, const struct scope *scope, struct step *draft)
{
	static const size_t counts[] = { 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6, MAX_USES };
	struct random *random = &generator->random;
	data_set usable = (scope->owned | scope->readable) & generator->model.registered;
	for (size_t left = RANDOM_PICK(random, counts); usable && left; left--) {
		bool repeat = draft->use_count && random_chance(random, 8);
		unsigned datum = choose_datum(generator, repeat ? data_used(draft) : usable);
		add_use(generator, draft, (struct use){ datum, choose_role(generator, scope, datum) });
	}

	/* A failure would mark the shared sum, and which other threads saw that would be a matter of timing.
	 */
	bool succeeds = !draft->task.failure && !model_upstream(&generator->model, draft);
	if (scope->addable && succeeds && random_chance(random, 50))
		add_use(generator, draft, (struct use){ choose_datum(generator, scope->addable), ROLE_ADD });
}

static struct step draft_task(struct generator *generator, const struct scope *scope, enum op op)
{
	struct step draft = { .op = op };
	choose_plan(generator, &draft.task);
	choose_uses(generator, scope, &draft);
	return draft;
}

void generate_task(struct generator *generator, const struct scope *scope)
{
	struct step draft = draft_task(generator, scope, OP_TASK);
	emit(generator, &draft);
}

/* The submitter lends its data to the task, and waits for it. */
void generate_task_with_body(struct generator *generator, const struct scope *scope)
{
	struct step draft = draft_task(generator, scope, OP_TASK_WITH_BODY);
	failure_set upstream = model_upstream(&generator->model, &draft);
	if (upstream == REFUSED)
		return;
	draft.agent = upstream || random_chance(&generator->random, 40) ? BY_CALLBACK : BY_CODELET;
	draft.task.callback |= draft.agent == BY_CALLBACK;
	draft.task.event = EVENT_KEPT;

	struct scope inside = *scope;
	inside.liberty = MUST_NOT_BLOCK;
	generate_body(generator, emit(generator, &draft), &inside, random_between(&generator->random, 1, 12));
}

/* Prefers a recent task, which may still be running. */
void generate_wait_task(struct generator *generator, const struct scope *scope)
{
	for (size_t number = generator->program->step_count; number > scope->first; number--) {
		const struct step *task = generator->program->steps[number - 1];
		if (task->task.event == EVENT_KEPT && task->expected.status != REFUSED &&
		    random_chance(&generator->random, 60)) {
			emit(generator, &(struct step){ .op = OP_WAIT_TASK, .awaited = task->number });
			return;
		}
	}
}
