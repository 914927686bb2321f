#include "program.h"

#include "common/options.h"
#include "random.h"

#include <stdlib.h>

const struct role_info roles[ROLE_COUNT] = {
	[ROLE_READ] = { "R", RILL_R },
	[ROLE_WRITE] = { "W", RILL_W },
	[ROLE_UPDATE] = { "RW", RILL_RW },
	[ROLE_ADD] = { "RW+", RILL_RW },
	[ROLE_COMMUTE] = { "commute", RILL_COMMUTE },
	[ROLE_REDUCE] = { "reduce", RILL_REDUCE },
	[ROLE_SCRATCH] = { "scratch", RILL_SCRATCH },
};

int failure_code(unsigned failure)
{
	if (failure == 0)
		return -ENODATA;
	int code = 1000 + (int)failure;
	return failure % 2 ? code : -code;
}

void *allocate(size_t size)
{
	void *memory = calloc(size ? size : 1, 1);
	if (!memory)
		exit(tool_error("out of memory: try a smaller --steps or --size"));
	return memory;
}

static void grow(struct program *program)
{
	program->step_capacity = 2 * program->step_capacity + 64;
	struct step **steps = allocate(program->step_capacity * sizeof(struct step *));
	for (size_t i = 0; i < program->step_count; i++)
		steps[i] = program->steps[i];
	free(program->steps);
	program->steps = steps;
}

struct step *program_append(struct program *program, const struct step *draft)
{
	if (program->step_count == program->step_capacity)
		grow(program);
	struct step *step = allocate(sizeof *step);
	*step = *draft;
	step->number = program->step_count++;
	step->end = program->step_count;
	program->steps[step->number] = step;
	return step;
}

void program_free(struct program *program)
{
	for (size_t i = 0; i < program->step_count; i++) {
		free(program->steps[i]->expected.value);
		free(program->steps[i]->expected.states);
		free(program->steps[i]);
	}
	free(program->steps);
}

data_set twins_of(const struct program *program, unsigned number)
{
	const struct datum *datum = &program->data[number];
	data_set twins = 0;
	for (unsigned i = 0; i < program->data_count; i++) {
		const struct datum *other = &program->data[i];
		if (other != datum && other->layout == datum->layout &&
		    other->value_size == datum->value_size && array_same_shape(&other->array, &datum->array))
			twins |= datum_bit(i);
	}
	return twins;
}

bool step_is_task(const struct step *step)
{
	return step->op == OP_TASK || step->op == OP_TASK_WITH_BODY || step->op == OP_COPY;
}

bool step_is_acquire(const struct step *step)
{
	return step->op >= OP_ACQUIRE && step->op <= OP_ACQUIRE_NOWHERE;
}

data_set step_data(const struct step *step)
{
	data_set used = 0;
	for (const struct use *use = step->uses; use < step->uses + step->use_count; use++)
		if (use->role != ROLE_SCRATCH)
			used |= datum_bit(use->datum);
	return used;
}

rill_access use_access(const struct use *use)
{
	static const rill_access unordered[] = {
		[RILL_R] = RILL_UNORDERED_R,
		[RILL_W] = RILL_UNORDERED_W,
		[RILL_RW] = RILL_UNORDERED_RW,
	};
	rill_access access = roles[use->role].access;
	return use->unordered ? unordered[access] : access;
}

void step_noise(const struct step *step, unsigned char *bytes)
{
	struct random random = { step->salt };
	for (size_t at = 0; at < step->task.noise; at += sizeof(uint64_t))
		store_word(bytes + at, step->task.noise - at, random_word(&random));
}
