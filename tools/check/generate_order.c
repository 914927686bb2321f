/* Steps whose bodies are ordered in other ways than by their data: sums, gates, pauses and unordered runs. */
#include "generate.h"

enum { MAX_UNORDERED_TASKS = MAX_AFTER - 1 };

static size_t body_length(struct generator *generator)
{
	return random_between(&generator->random, 2, 14);
}

/* One handle, or the whole of a family. */
static data_set choose_summands(struct generator *generator, const struct scope *scope, unsigned datum)
{
	const struct model *model = &generator->model;
	data_set family = generator->program->data[datum].family & model->registered & scope->owned;
	if (!(family & ~model_sound(model)) && random_chance(&generator->random, 40))
		return family;
	return datum_bit(datum);
}

/* Most of the body's tasks add to the same data, which nothing else in it touches. */
void generate_sum(struct generator *generator, const struct scope *scope)
{
	const struct model *model = &generator->model;
	data_set candidates = scope->owned & model->registered;
	if (!candidates)
		return;
	unsigned datum = choose_datum(generator, candidates);
	const struct datum *chosen = &generator->program->data[datum];
	bool readable = (model->written & datum_bit(datum)) || chosen->reduction != REDUCTION_NONE;
	if (!readable || model->marks[datum] || (model_unspecified(model) & datum_bit(datum)))
		return;

	struct scope summing = *scope;
	summing.liberty = scope->liberty == ALONE ? MAY_BLOCK : scope->liberty;
	summing.owned &= ~chosen->family;
	summing.addable = choose_summands(generator, scope, datum);
	summing.adding = choose_adding_role(generator);
	struct step *step = emit(generator, &(struct step){ .op = OP_SUM });
	generate_body(generator, step, &summing, 2 * body_length(generator));
}

/* The event is triggered after the body, some of whose tasks come after it. */
void generate_gate(struct generator *generator, const struct scope *scope)
{
	struct random *random = &generator->random;
	struct step draft = { .op = OP_GATE };
	draft.task.event = random_chance(random, 70) ? EVENT_KEPT : EVENT_DROPPED;
	draft.agent = random_chance(random, 20) ? BY_OTHER_THREAD : BY_SUBMITTER;
	if (random_chance(random, 3 * generator->temper.failure_percent))
		draft.task.failure = (unsigned)random_between(random, 1, FAILURE_KINDS - 1);

	struct step *step = emit(generator, &draft);
	struct scope gated = *scope;
	gated.liberty = MUST_NOT_BLOCK;
	gated.gate = step;
	generate_body(generator, step, &gated, body_length(generator));
}

void generate_pause(struct generator *generator, const struct scope *scope)
{
	struct scope paused = *scope;
	paused.liberty = MUST_NOT_BLOCK;
	struct step *step = emit(generator, &(struct step){ .op = OP_PAUSE });
	generate_body(generator, step, &paused, body_length(generator));
}

/* ---- Unordered runs: events give the order that rill would have inferred ---- */

static bool conflict(const struct step *earlier, const struct step *later, data_set unordered,
		     bool adds_commute)
{
	for (const struct use *one = earlier->uses; one < earlier->uses + earlier->use_count; one++) {
		for (const struct use *other = later->uses; other < later->uses + later->use_count; other++) {
			bool both_add = role_adds(one->role) && role_adds(other->role);
			if (one->datum == other->datum && (unordered & datum_bit(one->datum)) &&
			    (role_writes(one->role) || role_writes(other->role)) &&
			    !(both_add && adds_commute))
				return true;
		}
	}
	return false;
}

/* `draft` follows the tasks from `first` on that it conflicts with, unless it does so through another. Two
 * additions that succeed need no order: rill must only keep them apart. */
static void link_conflicts(struct generator *generator, struct step *draft, size_t first, data_set unordered,
			   bool succeeds)
{
	const struct program *program = generator->program;
	uint64_t followed = 0; /* bit n: step first + n */
	draft->after_count = 0;
	for (size_t number = program->step_count; number-- > first;) {
		const struct step *earlier = program->steps[number];
		if (!(followed >> (number - first) & 1)) {
			if (!step_is_task(earlier) ||
			    !conflict(earlier, draft, unordered, succeeds && !earlier->expected.status))
				continue;
			draft->after[draft->after_count++] = number;
		}
		for (unsigned i = 0; i < earlier->after_count; i++)
			followed |= UINT64_C(1) << (earlier->after[i] - first);
	}
}

static void emit_linked(struct generator *generator, struct step *draft, size_t first, data_set unordered)
{
	draft->task.event = EVENT_KEPT;
	link_conflicts(generator, draft, first, unordered, true);
	if (draft->task.failure || model_upstream(&generator->model, draft)) {
		keep_failure_in_order(generator, draft);
		link_conflicts(generator, draft, first, unordered, false);
	}
	emit(generator, draft);
}

static void emit_unordered_task(struct generator *generator, const struct step *run, size_t first,
				data_set readable)
{
	static const enum role mix[] = { ROLE_READ, ROLE_READ, ROLE_UPDATE, ROLE_WRITE, ROLE_ADD, ROLE_ADD };
	struct random *random = &generator->random;
	struct step draft = { .op = OP_TASK };
	choose_plan(generator, &draft.task);
	for (size_t left = random_between(random, 1, 2); left; left--) {
		struct use use = { choose_datum(generator, step_data(run)), ROLE_WRITE,
				   run->op == OP_UNORDERED };
		if (generator->model.written & datum_bit(use.datum))
			use.role = RANDOM_PICK(random, mix);
		/* The merge of a reduction takes its place by submission. */
		if (use.role == ROLE_ADD && run->op == OP_OPTED_OUT && !run->shuffled)
			use = adding_use(generator, use.datum, choose_adding_role(generator));
		add_use(generator, &draft, use);
	}
	if (readable && random_chance(random, 30))
		add_use(generator, &draft, (struct use){ .datum = choose_datum(generator, readable) });
	emit_linked(generator, &draft, first, step_data(run));
}

/* An ordered task on all of the run's data, which ties the run to the sequential order. */
static void emit_border(struct generator *generator, const struct step *run, size_t first)
{
	struct step draft = { .op = OP_TASK };
	choose_plan(generator, &draft.task);
	for_each_datum (datum, step_data(run)) {
		bool sound = model_sound(&generator->model) & datum_bit(datum);
		add_use(generator, &draft,
			(struct use){ .datum = datum, .role = sound ? ROLE_UPDATE : ROLE_WRITE });
	}
	emit_linked(generator, &draft, first, step_data(run));
}

/* rill orders by submission the tasks that it adds to initialise data and to switch between overlapping
 * parts. They must not come between the tasks of a run that is submitted out of order. */
static data_set data_for_run(const struct generator *generator, bool with_parts)
{
	data_set set = 0;
	for_each_datum (number, generator->model.registered) {
		const struct datum *datum = &generator->program->data[number];
		if ((with_parts || datum->family == datum_bit(number)) &&
		    (datum->reduction == REDUCTION_NONE || (generator->model.written & datum_bit(number))))
			set |= datum_bit(number);
	}
	return set;
}

static void emit_run(struct generator *generator, const struct scope *scope, enum op op)
{
	struct random *random = &generator->random;
	struct step draft = { .op = op, .shuffled = random_chance(random, 60) };
	data_set candidates = scope->owned & data_for_run(generator, true);
	if (!candidates)
		return;
	for (size_t left = random_between(random, 1, 3); left && candidates; left--) {
		unsigned datum = choose_datum(generator, candidates);
		add_use(generator, &draft, (struct use){ .datum = datum, .role = ROLE_UPDATE });
		candidates &= ~datum_bit(datum);
	}

	size_t first = generator->program->step_count;
	if (op == OP_UNORDERED)
		emit_border(generator, &draft, first);
	/* Another thread's eviction hint would come between the readers of shared data. */
	data_set within_reach = scope->owned | (draft.shuffled ? 0 : scope->readable);
	data_set readable = within_reach & data_for_run(generator, false) & model_sound(&generator->model);
	struct step *run = emit(generator, &draft);
	for (size_t left = random_between(random, 2, MAX_UNORDERED_TASKS); left; left--)
		emit_unordered_task(generator, run, first, readable & ~step_data(run));
	run->end = generator->program->step_count;
	if (op == OP_UNORDERED)
		emit_border(generator, run, first);
}

void generate_opted_out(struct generator *generator, const struct scope *scope)
{
	emit_run(generator, scope, OP_OPTED_OUT);
}

void generate_unordered(struct generator *generator, const struct scope *scope)
{
	emit_run(generator, scope, OP_UNORDERED);
}
