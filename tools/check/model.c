/* What each step does in the sequential model. */
#include "model.h"

#include <stdlib.h>

static const struct datum *datum_of(const struct model *model, const struct use *use)
{
	return &model->program->data[use->datum];
}

static bool lacks_value(const struct model *model, const struct use *use)
{
	return use->role != ROLE_WRITE && use->role != ROLE_SCRATCH &&
	       !(model->written & datum_bit(use->datum));
}

failure_set model_upstream(const struct model *model, const struct step *step)
{
	failure_set upstream = 0;
	for (const struct use *use = step->uses; use < step->uses + step->use_count; use++) {
		if (lacks_value(model, use) && datum_of(model, use)->reduction == REDUCTION_NONE)
			return REFUSED;
		if (use->role != ROLE_WRITE && use->role != ROLE_SCRATCH)
			upstream |= model->marks[use->datum];
	}
	for (unsigned i = 0; i < step->after_count; i++)
		upstream |= model->program->steps[step->after[i]]->expected.status;
	return upstream;
}

static void initialise(struct model *model, const struct use *use)
{
	work_run(&(struct work){ .arrays = { model->values[use->datum] },
				 .roles = { ROLE_NEUTRAL },
				 .count = 1,
				 .neutral = datum_of(model, use)->neutral });
	model_set_state(model, use->datum, 0);
}

/* Takes the step's place in the order. False if it is refused. */
static bool begin(struct model *model, struct step *step)
{
	step->expected.status = model_upstream(model, step);
	if (step->expected.status == REFUSED)
		return false;
	for (const struct use *use = step->uses; use < step->uses + step->use_count; use++) {
		if (use->role == ROLE_SCRATCH)
			continue;
		if (lacks_value(model, use)) {
			initialise(model, use);
			step->expected.initialises = true;
		}
		if (use->role == ROLE_COMMUTE || use->role == ROLE_REDUCE)
			model->summing |= datum_bit(use->datum);
		else if (use->role != ROLE_ADD)
			model->summing &= ~datum_bit(use->datum);
	}
	return true;
}

/* Errors follow data: each output takes on the step's status, so a pure write that succeeds clears a mark. */
static void mark_outputs(struct model *model, const struct step *step)
{
	failure_set status = step->expected.status;
	for (const struct use *use = step->uses; use < step->uses + step->use_count; use++)
		if (role_writes(use->role))
			model_set_state(model, use->datum, status);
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
		const struct array *value = &model->values[step->uses[use].datum];
		work.roles[use] = step->uses[use].role;
		work.arrays[use] = work.roles[use] == ROLE_SCRATCH
					   ? array_packed(value, allocate(array_bytes(value)))
					   : *value;
	}
	work_run(&work);
	for (unsigned use = 0; use < step->use_count; use++)
		if (work.roles[use] == ROLE_SCRATCH)
			free(work.arrays[use].ptr);
}

static void end_task(struct model *model, const struct step *step)
{
	mark_outputs(model, step);
	model->unreported |= step->expected.status;
	model->program->codelet_calls += step->expected.called;
	model->program->failed_tasks += step->expected.status != 0;
}

void model_task(struct model *model, struct step *step)
{
	struct prediction *expected = &step->expected;
	if (!begin(model, step))
		return;
	expected->called = !expected->status;
	if (expected->called && !step->task.fails_early)
		compute(model, step);
	if (expected->called && step->task.failure)
		expected->status = (failure_set)1 << step->task.failure;
	else if (expected->called && step->completion)
		expected->status = step->completion->expected.status;
	end_task(model, step);
}

void model_copy(struct model *model, struct step *step)
{
	if (!begin(model, step))
		return;
	array_copy(&model->values[step->uses[0].datum], &model->values[step->uses[1].datum]);
	model->program->adds_tasks = true;
	end_task(model, step);
}

void model_gate(struct model *model, struct step *step)
{
	(void)model;
	step->expected.status = step->task.failure ? (failure_set)1 << step->task.failure : 0;
}

void model_on_workers(struct model *model, struct step *step)
{
	(void)step;
	model->program->adds_tasks = true;
}

void model_invalidate(struct model *model, struct step *step)
{
	model_set_state(model, step->uses[0].datum, NO_VALUE);
}

void model_wait_data(struct model *model, struct step *step)
{
	unsigned datum = step->uses[0].datum;
	step->handles = model->program->data[datum].subtree & model->registered;
	step->expected.status = model->marks[datum];
}

void model_wait_all(struct model *model, struct step *step)
{
	step->expected.status = model->unreported;
	model->unreported = 0;
	model->leaving = 0;
}

static void *packed_copy(const struct array *array)
{
	struct array copy = array_packed(array, allocate(array_bytes(array)));
	array_copy(&copy, array);
	return copy.ptr;
}

void model_inspect(struct model *model, struct step *step)
{
	unsigned datum = step->uses[0].datum;
	step->expected.value = packed_copy(&model->values[datum]);
	if (model->marks[datum] || !(model->written & datum_bit(datum)))
		step->expected.states = packed_copy(&model->states[datum]);
}

void model_acquire(struct model *model, struct step *step)
{
	const struct use *use = &step->uses[0];
	if (step->node == RILL_NO_NODE) {
		step->handles = datum_bit(use->datum);
		return;
	}
	if (!begin(model, step))
		return;
	if (!step->expected.status && step->node != RILL_HOST) {
		compute(model, step);
	} else if (!step->expected.status) {
		if (role_digests(use->role))
			model_inspect(model, step);
		array_fill(&model->values[use->datum], use->role, step->salt);
	}
	mark_outputs(model, step);
}

void model_register(struct model *model, struct step *step)
{
	unsigned root = step->uses[0].datum;
	const struct datum *datum = &model->program->data[root];
	step->handles = datum_bit(root);
	model->registered |= step->handles;
	model->births[root] = step->number;
	model->summing &= ~datum->family;
	model->program->adds_tasks |= datum->reduction != REDUCTION_NONE;
	if (datum->home == HOME_NONE || step->refill)
		model_set_state(model, root, NO_VALUE);
	if (step->refill) {
		array_fill(&model->values[root], ROLE_WRITE, step->salt);
		model_set_state(model, root, 0);
	}
}

void model_partition(struct model *model, struct step *step)
{
	step->handles = model->program->cuts[step->cut].parts;
	model->registered |= step->handles;
	model->program->adds_tasks = true;
	for_each_datum (part, step->handles) {
		model->births[part] = step->number;
		model_survey(model, part);
	}
}

void model_unregister(struct model *model, struct step *step)
{
	model_wait_data(model, step);
	model->registered &= ~step->handles;
}

void model_unregister_async(struct model *model, struct step *step)
{
	model_unregister(model, step);
	step->expected.status = 0;
	if (datum_of(model, step->uses)->home != HOME_NONE)
		model->leaving |= datum_bit(step->uses[0].datum);
}
