#include "model.h"

#include <stdlib.h>

void model_start(struct model *model, struct program *program)
{
	*model = (struct model){ .program = program };
	for (unsigned datum = 0; datum < program->data_count; datum++) {
		const struct array *array = &program->data[datum].array;
		model->values[datum] = array_packed(array, allocate(array_bytes(array)));
	}
}

void model_stop(struct model *model)
{
	for (unsigned datum = 0; datum < model->program->data_count; datum++)
		free(model->values[datum].ptr);
}

data_set model_marked(const struct model *model)
{
	data_set marked = 0;
	for (unsigned datum = 0; datum < model->program->data_count; datum++)
		if (model->marks[datum])
			marked |= datum_bit(datum);
	return marked;
}

failure_set model_upstream(const struct model *model, const struct step *step)
{
	failure_set upstream = 0;
	for (const struct use *use = step->uses; use < step->uses + step->use_count; use++) {
		if (use->role == ROLE_WRITE)
			continue;
		/* Empty data has all the value that it can have. */
		if (!(model->written & datum_bit(use->datum)) && array_count(&model->values[use->datum]))
			return REFUSED;
		upstream |= model->marks[use->datum];
	}
	return upstream;
}

/* Errors follow data: each output takes on the step's status, so a pure write that succeeds clears a mark. */
static void mark_outputs(struct model *model, const struct step *step)
{
	for (const struct use *use = step->uses; use < step->uses + step->use_count; use++) {
		if (use->role == ROLE_READ)
			continue;
		model->marks[use->datum] = step->expected.status;
		model->written |= datum_bit(use->datum);
	}
}

static void compute(struct model *model, struct step *step)
{
	unsigned char noise[MAX_NOISE];
	step_noise(step, noise);
	struct work work = {
		.count = step->use_count,
		.arg = noise,
		.arg_size = step->task.noise,
		.witness = &step->expected.witness,
	};
	for (unsigned use = 0; use < step->use_count; use++) {
		work.arrays[use] = model->values[step->uses[use].datum];
		work.roles[use] = step->uses[use].role;
	}
	work_run(&work);
}

void model_task(struct model *model, struct step *step)
{
	struct prediction *expected = &step->expected;
	expected->status = model_upstream(model, step);
	if (expected->status == REFUSED)
		return;

	expected->called = !expected->status;
	if (expected->called && !step->task.fails_early)
		compute(model, step);
	if (expected->called && step->task.failure)
		expected->status = (failure_set)1 << step->task.failure;

	mark_outputs(model, step);
	model->unreported |= expected->status;
	model->program->codelet_calls += expected->called;
	model->program->failed_tasks += expected->status != 0;
}

void model_wait_data(struct model *model, struct step *step)
{
	step->expected.status = model->marks[step->uses[0].datum];
}

void model_wait_all(struct model *model, struct step *step)
{
	step->expected.status = model->unreported;
	model->unreported = 0;
	model->leaving = 0;
}

void model_inspect(struct model *model, struct step *step)
{
	unsigned datum = step->uses[0].datum;
	if (model->marks[datum])
		return;
	size_t bytes = array_bytes(&model->values[datum]);
	step->expected.value = allocate(bytes);
	memcpy(step->expected.value, model->values[datum].ptr, bytes);
}

void model_acquire(struct model *model, struct step *step)
{
	const struct use *use = &step->uses[0];
	step->expected.status = model_upstream(model, step);
	if (step->expected.status)
		return;
	if (role_digests(use->role))
		model_inspect(model, step);
	array_fill(&model->values[use->datum], use->role, step->salt);
	mark_outputs(model, step);
}

void model_register(struct model *model, struct step *step)
{
	unsigned datum = step->uses[0].datum;
	model->registered |= datum_bit(datum);
	model->marks[datum] = 0;
	if (step->refill) {
		array_fill(&model->values[datum], ROLE_WRITE, step->salt);
		model->written |= datum_bit(datum);
	}
}

static bool has_home(const struct model *model, unsigned datum)
{
	return model->program->data[datum].home != HOME_NONE;
}

static void forget_handle(struct model *model, unsigned datum)
{
	model->registered &= ~datum_bit(datum);
	if (!has_home(model, datum))
		model->written &= ~datum_bit(datum);
}

void model_unregister(struct model *model, struct step *step)
{
	model_wait_data(model, step);
	forget_handle(model, step->uses[0].datum);
}

void model_unregister_async(struct model *model, struct step *step)
{
	unsigned datum = step->uses[0].datum;
	forget_handle(model, datum);
	if (has_home(model, datum))
		model->leaving |= datum_bit(datum);
}
