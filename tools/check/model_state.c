/* The model's memory, and which elements have a value or a failure. */
#include "model.h"

#include <stdlib.h>

/* The box of `whole`, which is the root's, that the datum stands for. */
static struct array box_of(const struct array *whole, const struct datum *datum)
{
	struct array box = *whole;
	memcpy(box.shape, datum->array.shape, sizeof box.shape);
	for (unsigned dim = 0; array_count(&box) && dim < box.dims; dim++)
		box.ptr += datum->origin[dim] * box.stride[dim] * box.element_size;
	return box;
}

void model_start(struct model *model, struct program *program)
{
	*model = (struct model){ .program = program };
	for (unsigned number = 0; number < program->data_count; number++) {
		const struct datum *datum = &program->data[number];
		if (datum->root == number) {
			model->values[number] =
				array_packed(&datum->array, allocate(array_bytes(&datum->array)));
			struct array states = datum->array;
			states.element_size = sizeof(failure_set);
			/* rill cannot see into a custom layout, and so never takes one for empty. */
			if (datum->layout != LAYOUT_STRIDED && !array_count(&states))
				states.dims = 0;
			model->states[number] = array_packed(&states, allocate(array_bytes(&states)));
		} else {
			model->values[number] = box_of(&model->values[datum->root], datum);
			model->states[number] = box_of(&model->states[datum->root], datum);
		}
	}
}

void model_stop(struct model *model)
{
	for_each_datum (root, model->program->roots) {
		free(model->values[root].ptr);
		free(model->states[root].ptr);
	}
}

data_set model_sound(const struct model *model)
{
	data_set sound = model->registered & model->written;
	for_each_datum (datum, sound)
		if (model->marks[datum])
			sound &= ~datum_bit(datum);
	return sound;
}

data_set model_unspecified(const struct model *model)
{
	return model->started & ~model->written;
}

static void put(data_set *set, unsigned datum, bool is_in)
{
	*set = is_in ? *set | datum_bit(datum) : *set & ~datum_bit(datum);
}

static failure_set *state_at(const struct array *states, size_t element)
{
	return (failure_set *)(void *)(states->ptr + array_offset(states, element));
}

void model_survey(struct model *model, unsigned datum)
{
	const struct array *states = &model->states[datum];
	failure_set all = 0;
	bool started = false;
	for (size_t i = 0, count = array_count(states); i < count; i++) {
		all |= *state_at(states, i);
		started |= *state_at(states, i) != NO_VALUE;
	}
	model->marks[datum] = all & ~(failure_set)NO_VALUE;
	put(&model->written, datum, !(all & NO_VALUE));
	put(&model->started, datum, started);
}

void model_set_state(struct model *model, unsigned datum, failure_set state)
{
	if (!state && (model->written & datum_bit(datum)) && !model->marks[datum])
		return;
	const struct array *states = &model->states[datum];
	for (size_t i = 0, count = array_count(states); i < count; i++)
		*state_at(states, i) = state;
	for_each_datum (other, model->program->data[datum].overlapping | datum_bit(datum))
		model_survey(model, other);
	/* Empty data has all the value that it can have, but it too can fail. */
	model->marks[datum] = state & ~(failure_set)NO_VALUE;
}
