/* The outline of a program: its temper, its sequences of steps, and its threads. */
#include "generate.h"

struct step *emit(struct generator *generator, const struct step *draft)
{
	struct step *step = program_append(generator->program, draft);
	if (!step->replayed)
		step->salt = random_word(&generator->random);
	if (operations[step->op].model && !step->recorded)
		operations[step->op].model(&generator->model, step);
	return step;
}

unsigned choose_datum(struct generator *generator, data_set set)
{
	for (unsigned skip = random_below(&generator->random, set_size(set)); skip; skip--)
		set &= set - 1;
	return first_datum(set);
}

enum role choose_role(struct generator *generator, const struct scope *scope, unsigned datum)
{
	static const enum role mix[] = { ROLE_READ,   ROLE_READ,   ROLE_READ,  ROLE_READ, ROLE_UPDATE,
					 ROLE_UPDATE, ROLE_UPDATE, ROLE_WRITE, ROLE_ADD };
	const struct model *model = &generator->model;
	if (!(scope->owned & datum_bit(datum)))
		return ROLE_READ;
	if (model_unspecified(model) & datum_bit(datum))
		return ROLE_WRITE;
	bool has_initialiser = generator->program->data[datum].reduction != REDUCTION_NONE;
	if (!(model->written & datum_bit(datum)) &&
	    random_chance(&generator->random, has_initialiser ? 30 : 90))
		return ROLE_WRITE;
	/* Marks spread faster than chance clears them, and a program of skipped tasks checks little. */
	if (model->marks[datum] && random_chance(&generator->random, 60))
		return ROLE_WRITE;
	return RANDOM_PICK(&generator->random, mix);
}

static enum op choose_operation(struct generator *generator, const struct scope *scope)
{
	enum op chosen = OP_TASK;
	unsigned total = 0;
	for (enum op op = 0; op < OP_COUNT; op++) {
		unsigned weight = operations[op].needs <= scope->liberty ? generator->temper.weights[op] : 0;
		total += weight;
		if (random_below(&generator->random, total) < weight)
			chosen = op;
	}
	return chosen;
}

static void generate_steps(struct generator *generator, const struct scope *scope, size_t length)
{
	size_t end = generator->program->step_count + length;
	while (generator->program->step_count < end)
		operations[choose_operation(generator, scope)].generate(generator, scope);
}

void generate_body(struct generator *generator, struct step *step, const struct scope *scope, size_t length)
{
	generate_steps(generator, scope, length);
	step->end = generator->program->step_count;
}

/* Shares out the families, so that the result is the same however the threads interleave. */
static void deal_data(struct generator *generator, struct scope *lanes, size_t lane_count)
{
	const struct model *model = &generator->model;
	data_set readable = 0, addable = 0;
	for_each_datum (root, generator->program->roots) {
		data_set family = generator->program->data[root].family;
		bool valued = model->registered & model->written & datum_bit(root);
		if (!(family & model->registered & ~model_sound(model)) &&
		    random_chance(&generator->random, 20))
			addable |= family & model->registered;
		else if (valued && random_chance(&generator->random, 20))
			readable |= family;
		else
			lanes[random_below(&generator->random, lane_count)].owned |= family;
	}
	for (size_t lane = 0; lane < lane_count; lane++) {
		lanes[lane].readable = readable;
		lanes[lane].addable = addable;
		lanes[lane].adding = choose_adding_role(generator);
	}
}

void generate_threads(struct generator *generator, const struct scope *scope)
{
	(void)scope;
	struct scope lanes[MAX_LANES] = { 0 };
	size_t lane_count = random_between(&generator->random, 2, MAX_LANES);
	deal_data(generator, lanes, lane_count);

	struct step *threads = emit(generator, &(struct step){ .op = OP_THREADS });
	for (struct scope *lane = lanes; lane < lanes + lane_count; lane++) {
		struct step *step = emit(generator, &(struct step){ .op = OP_LANE });
		lane->liberty = MAY_BLOCK;
		lane->first = step->number;
		generate_body(generator, step, lane,
			      1 + random_below(&generator->random, generator->recipe->steps / 6));
	}
	threads->end = generator->program->step_count;
}

static void choose_temper(struct temper *temper, struct random *random, group_set allowed)
{
	static const unsigned factors[] = { 0, 0, 1, 1, 1, 3 };
	static const unsigned common[] = { 30, 60, 85, 100 }, any[] = { 0, 10, 30, 90 };
	static const unsigned rare[] = { 0, 5, 10, 30 }, failing[] = { 0, 0, 2, 8 };
	for (enum group group = 0; group < GROUP_COUNT; group++)
		if (random_chance(random, group == GROUP_PARTITIONS ? 85 : 70))
			temper->groups |= allowed & 1U << group;
	for (enum op op = 0; op < OP_COUNT; op++) {
		const struct operation *operation = &operations[op];
		unsigned factor = RANDOM_PICK(random, factors);
		if (operation->group != GROUP_CORE)
			factor = has_group(temper->groups, operation->group) ? factor + !factor : 0;
		temper->weights[op] = operation->weight * factor;
	}
	temper->weights[OP_SUM] = operations[OP_SUM].weight;
	temper->after_percent = has_group(temper->groups, GROUP_EVENTS) ? RANDOM_PICK(random, rare) : 0;
	temper->weights[OP_TASK] = operations[OP_TASK].weight;
	temper->weights[OP_REGISTER] = operations[OP_REGISTER].weight;
	temper->device_percent = RANDOM_PICK(random, common);
	temper->anywhere_percent = RANDOM_PICK(random, any);
	temper->synchronous_percent = RANDOM_PICK(random, rare);
	temper->slow_percent = RANDOM_PICK(random, rare);
	temper->failure_percent = RANDOM_PICK(random, failing);
	temper->callback_percent = RANDOM_PICK(random, any);
	temper->priority_percent = RANDOM_PICK(random, any);
}

/* Half of the programs unregister with tasks still running. */
static void generate_ending(struct generator *generator, const struct scope *scope)
{
	if (random_chance(&generator->random, 50))
		generate_wait_all(generator, scope);
	while (generator->model.registered)
		emit_unregister(generator, choose_datum(generator, generator->model.registered));
	generate_wait_all(generator, scope);
}

void generate_program(struct program *program, const struct recipe *recipe, uint64_t seed)
{
	*program = (struct program){ 0 };
	struct generator generator = { .program = program, .recipe = recipe, .random = { scramble(seed) } };
	choose_temper(&generator.temper, &generator.random, recipe->groups);
	choose_data(&generator);
	model_start(&generator.model, program);

	struct scope scope = { .liberty = ALONE, .owned = ~(data_set)0 };
	for_each_datum (root, program->roots)
		emit_register(&generator, root);
	generate_steps(&generator, &scope, recipe->steps);
	generate_ending(&generator, &scope);
	model_stop(&generator.model);
}
