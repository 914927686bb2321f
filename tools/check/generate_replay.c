/* Steps that replay a recording, or change it. */
#include "generate_replay.h"

static struct recording *choose_recording(struct generator *generator, const struct scope *scope)
{
	struct loop *loop = scope->loop;
	if (!loop)
		return NULL;
	bool latest = random_chance(&generator->random, 60);
	return &loop->recordings[latest ? loop->count - 1 : random_below(&generator->random, loop->count)];
}

struct step bound_line(const struct generator *generator, const struct recording *recording,
		       const struct step *line)
{
	struct step draft = *line;
	draft.use_count = 0;
	for (unsigned i = 0; i < line->use_count; i++) {
		struct use use = line->uses[i];
		use.datum = recording->bindings[use.datum].datum;
		if (use.role != ROLE_REDUCE ||
		    generator->program->data[use.datum].reduction == REDUCTION_FULL)
			add_use(generator, &draft, use);
	}
	return draft;
}

data_set stale_slots(const struct generator *generator, const struct recording *recording)
{
	const struct model *model = &generator->model;
	data_set stale = 0;
	for_each_datum (slot, recording->slots) {
		struct binding binding = recording->bindings[slot];
		if (!(model->registered & datum_bit(binding.datum)) ||
		    model->births[binding.datum] != binding.birth)
			stale |= datum_bit(slot);
	}
	return stale;
}

static data_set bound_data(const struct recording *recording)
{
	data_set bound = 0;
	for_each_datum (slot, recording->slots)
		bound |= datum_bit(recording->bindings[slot].datum);
	return bound;
}

/* ---- Changes ---- */

static bool is_well_bound(const struct generator *generator, const struct recording *recording)
{
	for (const struct step *line = recording->lines; line < recording->lines + recording->line_count;
	     line++) {
		struct step bound = bound_line(generator, recording, line);
		if (bound.use_count != line->use_count ||
		    (line->op == OP_COPY && bound.uses[0].datum == bound.uses[1].datum))
			return false;
	}
	return true;
}

static void emit_rebind(struct generator *generator, struct recording *recording, unsigned slot,
			enum rebinding rebinding)
{
	struct binding *binding = &recording->bindings[slot];
	binding->birth = generator->model.births[binding->datum];
	emit(generator, &(struct step){ .op = OP_REBIND,
					.uses = { { .datum = binding->datum } },
					.use_count = 1,
					.recording = recording->step,
					.target = slot,
					.rebinding = rebinding });
}

/* To one of the candidates, unless that would make some line a wrong one. */
static void try_rebind(struct generator *generator, struct recording *recording, unsigned slot,
		       data_set candidates)
{
	if (!candidates)
		return;
	data_set before = bound_data(recording);
	unsigned old = recording->bindings[slot].datum;
	recording->bindings[slot].datum = choose_datum(generator, candidates);
	if (!is_well_bound(generator, recording))
		recording->bindings[slot].datum = old;
	else
		emit_rebind(generator, recording, slot,
			    set_size(bound_data(recording)) == set_size(before) ? REBIND_PLAIN
										: REBIND_ALIASING);
}

static void exchange(struct recording *recording, unsigned slot, unsigned other)
{
	struct binding binding = recording->bindings[slot];
	recording->bindings[slot] = recording->bindings[other];
	recording->bindings[other] = binding;
}

static void try_swap(struct generator *generator, struct recording *recording, unsigned slot, unsigned other)
{
	exchange(recording, slot, other);
	if (!is_well_bound(generator, recording)) {
		exchange(recording, slot, other);
		return;
	}
	emit_rebind(generator, recording, slot, REBIND_PLAIN);
	emit_rebind(generator, recording, other, REBIND_SWAP);
}

/* The same scope, with only some of its data. */
static struct scope narrowed(const struct scope *scope, data_set data)
{
	struct scope narrow = *scope;
	narrow.owned &= data;
	return narrow;
}

/* Now and then the data that was bound goes, and perhaps comes back with another handle. */
void generate_rebind(struct generator *generator, const struct scope *scope)
{
	struct recording *recording = choose_recording(generator, scope);
	if (!recording || !recording->slots || (bound_data(recording) & ~scope->owned))
		return;
	struct random *random = &generator->random;
	unsigned slot = choose_datum(generator, recording->slots);
	data_set twins = twins_of(generator->program, slot), old = datum_bit(recording->bindings[slot].datum);
	if ((twins & recording->slots) && !stale_slots(generator, recording) && random_chance(random, 40))
		try_swap(generator, recording, slot, choose_datum(generator, twins & recording->slots));
	else
		try_rebind(generator, recording, slot,
			   (twins | datum_bit(slot)) & ~old & scope->owned & generator->model.registered);

	struct scope narrow = narrowed(scope, old);
	if (random_chance(random, 8))
		(scope->liberty >= MAY_BLOCK ? generate_unregister : generate_unregister_async)(generator,
												&narrow);
}

void generate_set_argument(struct generator *generator, const struct scope *scope)
{
	struct recording *recording = choose_recording(generator, scope);
	if (!recording || !recording->line_count)
		return;
	struct step *line = &recording->lines[random_below(&generator->random, recording->line_count)];
	if (line->op != OP_RECORDED_TASK)
		return;
	choose_recorded_failure(generator, scope->loop, &line->task);
	struct step draft = *line;
	draft.op = OP_SET_ARGUMENT;
	draft.recording = recording->step;
	for (const struct step *earlier = recording->lines; earlier < line; earlier++)
		draft.target += earlier->op == OP_RECORDED_TASK || earlier->op == OP_COPY;
	line->salt = emit(generator, &draft)->salt;
}

/* ---- Replays ---- */

static void rebind_stale_slots(struct generator *generator, const struct scope *scope,
			       struct recording *recording)
{
	for_each_datum (slot, stale_slots(generator, recording)) {
		data_set able = twins_of(generator->program, slot) | datum_bit(slot);
		struct scope narrow = narrowed(scope, able);
		generate_register(generator, &narrow);
		try_rebind(generator, recording, slot, narrow.owned & generator->model.registered);
	}
}

/* An ordinary task that succeeds. */
static void emit_access(struct generator *generator, unsigned datum, enum role role)
{
	struct step draft = { .op = OP_TASK };
	choose_plan(generator, &draft.task);
	draft.task.failure = 0;
	draft.task.fails_early = false;
	add_use(generator, &draft, (struct use){ .datum = datum, .role = role });
	emit(generator, &draft);
}

/* The data whose value a replay would read. */
static data_set inputs_of(const struct generator *generator, const struct recording *recording)
{
	data_set inputs = 0, outputs = 0;
	for (const struct step *line = recording->lines; line < recording->lines + recording->line_count;
	     line++) {
		if (line->op != OP_RECORDED_TASK && line->op != OP_COPY)
			continue;
		struct step bound = bound_line(generator, recording, line);
		data_set written = 0;
		for (const struct use *use = bound.uses; use < bound.uses + bound.use_count; use++) {
			if (use->role == ROLE_WRITE)
				written |= datum_bit(use->datum);
			else if (use->role != ROLE_SCRATCH)
				inputs |= datum_bit(use->datum) & ~outputs;
		}
		outputs |= written;
	}
	return inputs;
}

/* Writes the inputs that need it, and most that have failed. False if one is left to get the replay refused.
 */
static bool provide_inputs(struct generator *generator, const struct loop *loop,
			   const struct recording *recording)
{
	const struct model *model = &generator->model;
	for_each_datum (number, inputs_of(generator, recording)) {
		const struct datum *datum = &generator->program->data[number];
		bool lacks_value = !(model->written & datum_bit(number));
		if (lacks_value && datum->family == datum_bit(number) &&
		    random_chance(&generator->random, 30)) {
			if (datum->reduction == REDUCTION_NONE)
				return false;
		} else if (lacks_value ||
			   (model->marks[number] && (loop->sums || random_chance(&generator->random, 50)))) {
			emit_access(generator, number, ROLE_WRITE);
		}
	}
	return true;
}

/* The body is what the replay stands for. The model takes those steps, and the runner does not. */
static void emit_replay(struct generator *generator, const struct recording *recording)
{
	struct step *step = emit(generator, &(struct step){ .op = OP_REPLAY, .recording = recording->step });
	for (const struct step *line = recording->lines; line < recording->lines + recording->line_count;
	     line++) {
		struct step draft = *line;
		draft.op = line->op == OP_RECORDED_TASK ? OP_TASK : line->op;
		draft.recorded = false;
		draft.replayed = true;
		for (struct use *use = draft.uses; use < draft.uses + draft.use_count; use++)
			use->datum = recording->bindings[use->datum].datum;
		emit(generator, &draft);
	}
	step->end = generator->program->step_count;
}

void generate_replay(struct generator *generator, const struct scope *scope)
{
	struct random *random = &generator->random;
	struct recording *recording = choose_recording(generator, scope);
	if (!recording || (bound_data(recording) & ~scope->owned))
		return;
	struct step refusal = { .op = OP_REPLAY, .recording = recording->step, .expected.status = REFUSED };
	refusal.stale = stale_slots(generator, recording) && random_chance(random, 10);
	if (refusal.stale) {
		emit(generator, &refusal);
		return;
	}
	rebind_stale_slots(generator, scope, recording);
	if (stale_slots(generator, recording) || !is_well_bound(generator, recording))
		return;
	if (!provide_inputs(generator, scope->loop, recording)) {
		emit(generator, &refusal);
		return;
	}
	emit_replay(generator, recording);

	/* A replayed task has no witness, since a graph would write the same one each time. */
	data_set results = bound_data(recording) & model_sound(&generator->model);
	if (results && random_chance(random, 40))
		emit_access(generator, choose_datum(generator, results), ROLE_READ);
}
