/* Steps on one handle: those that register, cut, acquire, advise on, wait for and unregister it. */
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
	data_set away = scope->owned & generator->program->roots & ~generator->model.registered &
			~generator->model.leaving;
	if (scope->liberty == MUST_NOT_BLOCK)
		away &= ~homed_in(generator, HOME_DEVICE);
	if (away)
		emit_register(generator, choose_datum(generator, away));
}

void generate_partition(struct generator *generator, const struct scope *scope)
{
	const struct program *program = generator->program;
	data_set registered = generator->model.registered;
	unsigned start = random_below(&generator->random, program->cut_count);
	for (unsigned i = 0; i < program->cut_count; i++) {
		struct step draft = { .op = OP_PARTITION,
				      .cut = (start + i) % program->cut_count,
				      .use_count = 1 };
		const struct cut *cut = &program->cuts[draft.cut];
		draft.uses[0].datum = cut->parent;
		if ((scope->owned & registered & datum_bit(cut->parent)) && !(registered & cut->parts)) {
			emit(generator, &draft);
			return;
		}
	}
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
	const struct program *program = generator->program;
	data_set candidates = scope->owned & generator->model.registered;
	for_each_datum (datum, candidates)
		if (program->data[datum].subtree & scope->held)
			candidates &= ~datum_bit(datum);
	if (4 * set_size(generator->model.leaving) >= set_size(program->roots))
		candidates &= homed_in(generator, HOME_NONE);
	if (candidates)
		emit_on(generator, OP_UNREGISTER_ASYNC, choose_datum(generator, candidates));
}

static data_set visible(const struct generator *generator, const struct scope *scope)
{
	return (scope->owned | scope->readable) & generator->model.registered;
}

/* The body is taken while the data is held, so some of it queues up behind the hold. */
static void emit_hold(struct generator *generator, const struct scope *scope, const struct step *draft)
{
	struct step *step = emit(generator, draft);
	if (step->agent == BY_CALLBACK || random_chance(&generator->random, 40))
		return;

	struct scope holding = *scope;
	holding.liberty = MUST_NOT_BLOCK;
	holding.held |= step_data(step);
	generate_body(generator, step, &holding, random_between(&generator->random, 1, 12));
}

static void emit_acquire(struct generator *generator, const struct scope *scope, struct step draft)
{
	if (!visible(generator, scope))
		return;
	struct use *use = &draft.uses[draft.use_count++];
	use->datum = choose_datum(generator, visible(generator, scope));
	use->role = choose_role(generator, scope, use->datum);
	emit_hold(generator, scope, &draft);
}

void generate_acquire(struct generator *generator, const struct scope *scope)
{
	bool hand_off = random_chance(&generator->random, 20);
	emit_acquire(generator, scope,
		     (struct step){ OP_ACQUIRE, .agent = hand_off ? BY_OTHER_THREAD : BY_SUBMITTER });
}

void generate_acquire_async(struct generator *generator, const struct scope *scope)
{
	bool outlasts_callback = scope->liberty >= MAY_BLOCK && random_chance(&generator->random, 30);
	struct step draft = { OP_ACQUIRE_ASYNC, .agent = outlasts_callback ? BY_SUBMITTER : BY_CALLBACK };
	struct scope allowed = *scope;
	if (may_use(generator, GROUP_NODES) && !generator->recipe->exact &&
	    random_chance(&generator->random, 30)) {
		draft.node = (int)random_below(&generator->random, generator->recipe->node_count);
		draft.task.noise = sizeof(uint64_t);
	}
	/* A callback cannot run a kernel and wait for it, so on a device it writes nothing. */
	if (draft.node != RILL_HOST && !outlasts_callback) {
		allowed.readable |= allowed.owned;
		allowed.readable &= ~model_unspecified(&generator->model);
		allowed.owned = 0;
	}
	emit_acquire(generator, &allowed, draft);
}

/* The holder runs a kernel of its own on the data. */
void generate_acquire_on_device(struct generator *generator, const struct scope *scope)
{
	unsigned devices = generator->recipe->node_count - 1;
	int node = 1 + (int)random_below(&generator->random, devices);
	if (devices && !generator->recipe->exact)
		emit_acquire(
			generator, scope,
			(struct step){ OP_ACQUIRE_ON_DEVICE, .node = node, .task.noise = sizeof(uint64_t) });
}

void generate_acquire_nowhere(struct generator *generator, const struct scope *scope)
{
	data_set candidates = scope->owned & model_sound(&generator->model);
	if (!candidates)
		return;
	struct step draft = draft_on(OP_ACQUIRE_NOWHERE, choose_datum(generator, candidates));
	draft.uses[0].role = random_chance(&generator->random, 50) ? ROLE_READ : ROLE_UPDATE;
	draft.node = RILL_NO_NODE;
	emit_hold(generator, scope, &draft);
}

/* A hint changes no result, so any thread may give one on any data. */
static data_set advisable(const struct generator *generator, const struct scope *scope)
{
	return visible(generator, scope) | scope->addable;
}

void generate_prefetch(struct generator *generator, const struct scope *scope)
{
	static const enum role mix[] = { ROLE_READ, ROLE_READ, ROLE_WRITE, ROLE_UPDATE };
	if (!advisable(generator, scope))
		return;
	struct step draft = draft_on(OP_PREFETCH, choose_datum(generator, advisable(generator, scope)));
	draft.uses[0].role = RANDOM_PICK(&generator->random, mix);
	draft.node = (int)random_below(&generator->random, generator->recipe->node_count);
	emit(generator, &draft);
}

void generate_wont_use(struct generator *generator, const struct scope *scope)
{
	if (advisable(generator, scope))
		emit_on(generator, OP_WONT_USE, choose_datum(generator, advisable(generator, scope)));
}

void generate_invalidate(struct generator *generator, const struct scope *scope)
{
	data_set candidates = scope->owned & generator->model.registered;
	if (candidates)
		emit_on(generator, OP_INVALIDATE, choose_datum(generator, candidates));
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
	for_each_datum (datum, arriving)
		emit_on(generator, OP_INSPECT, datum);
}
