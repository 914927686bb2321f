/* Steps that register, acquire, wait for and unregister data. */
#include "generate.h"

static struct step draft_on(enum op op, unsigned datum)
{
	return (struct step){ .op = op, .uses = { { .datum = datum } }, .use_count = 1 };
}

static void emit_on(struct generator *generator, enum op op, unsigned datum)
{
	struct step draft = draft_on(op, datum);
	emit(generator, &draft);
}

static data_set homed_in(const struct generator *generator, enum home_kind home)
{
	data_set set = 0;
	for (unsigned datum = 0; datum < generator->program->data_count; datum++)
		if (generator->program->data[datum].home == home)
			set |= datum_bit(datum);
	return set;
}

/* A new value in an old home shows up any copy that outlived its handle. */
void emit_register(struct generator *generator, unsigned datum)
{
	const struct model *model = &generator->model;
	struct step draft = draft_on(OP_REGISTER, datum);
	bool sound = (model->written & datum_bit(datum)) && !model->marks[datum];
	if (generator->program->data[datum].home != HOME_NONE)
		draft.refill = !sound || random_chance(&generator->random, 50);
	emit(generator, &draft);
}

void generate_register(struct generator *generator, const struct scope *scope)
{
	data_set away = scope->owned & ~generator->model.registered & ~generator->model.leaving;
	if (scope->liberty == MUST_NOT_BLOCK)
		away &= ~homed_in(generator, HOME_DEVICE);
	if (away)
		emit_register(generator, choose_datum(generator, away));
}

void emit_unregister(struct generator *generator, unsigned datum)
{
	emit_on(generator, OP_UNREGISTER, datum);
	if (generator->program->data[datum].home != HOME_NONE)
		emit_on(generator, OP_INSPECT, datum);
}

void generate_unregister(struct generator *generator, const struct scope *scope)
{
	data_set candidates = scope->owned & generator->model.registered;
	if (candidates)
		emit_unregister(generator, choose_datum(generator, candidates));
}

/* Data with a home is out of play until the next wait for all, so only a quarter of it may be leaving. */
void generate_unregister_async(struct generator *generator, const struct scope *scope)
{
	data_set candidates = scope->owned & generator->model.registered & ~scope->held;
	if (4 * (unsigned)__builtin_popcount(generator->model.leaving) >= generator->program->data_count)
		candidates &= homed_in(generator, HOME_NONE);
	if (candidates)
		emit_on(generator, OP_UNREGISTER_ASYNC, choose_datum(generator, candidates));
}

static data_set visible(const struct generator *generator, const struct scope *scope)
{
	return (scope->owned | scope->readable) & generator->model.registered;
}

/* The body is taken while the data is held, so some of it queues up behind the hold. */
static void emit_hold(struct generator *generator, const struct scope *scope, enum op op, enum agent releaser)
{
	if (!visible(generator, scope))
		return;
	unsigned datum = choose_datum(generator, visible(generator, scope));
	struct step draft = draft_on(op, datum);
	draft.uses[0].role = choose_role(generator, scope, datum);
	draft.agent = releaser;
	struct step *step = emit(generator, &draft);
	if (releaser == BY_CALLBACK || random_chance(&generator->random, 40))
		return;

	struct scope holding = *scope;
	holding.liberty = MUST_NOT_BLOCK;
	holding.held |= datum_bit(datum);
	generate_body(generator, step, &holding, random_between(&generator->random, 1, 12));
}

void generate_acquire(struct generator *generator, const struct scope *scope)
{
	bool hand_off = random_chance(&generator->random, 20);
	emit_hold(generator, scope, OP_ACQUIRE, hand_off ? BY_OTHER_THREAD : BY_SUBMITTER);
}

void generate_acquire_async(struct generator *generator, const struct scope *scope)
{
	bool outlasts_callback = scope->liberty >= MAY_BLOCK && random_chance(&generator->random, 30);
	emit_hold(generator, scope, OP_ACQUIRE_ASYNC, outlasts_callback ? BY_SUBMITTER : BY_CALLBACK);
}

void generate_wait_data(struct generator *generator, const struct scope *scope)
{
	data_set candidates = scope->owned & generator->model.registered;
	if (candidates)
		emit_on(generator, OP_WAIT_DATA, choose_datum(generator, candidates));
}

void generate_wait_all(struct generator *generator, const struct scope *scope)
{
	(void)scope;
	data_set arriving = generator->model.leaving;
	emit(generator, &(struct step){ .op = OP_WAIT_ALL });
	for (unsigned datum = 0; datum < generator->program->data_count; datum++)
		if (arriving & datum_bit(datum))
			emit_on(generator, OP_INSPECT, datum);
}
