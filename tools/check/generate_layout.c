/* A program's data: sizes, shapes, strides and homes. */
#include "generate.h"

/* The most bytes that a datum should have. Two of any size fit in one task. */
static size_t choose_size(struct generator *generator)
{
	struct random *random = &generator->random;
	size_t largest = generator->recipe->task_bytes / 2;
	if (random_chance(random, generator->recipe->crowded ? 75 : 12))
		return random_between(random, largest / 2, largest);
	return random_between(random, 1, largest / (random_chance(random, 50) ? 16 : 256));
}

/* The first two dimensions take most of the elements. */
static void choose_shape(struct random *random, struct array *array, size_t count)
{
	for (unsigned dim = 2; dim < array->dims; dim++) {
		array->shape[dim] = random_between(random, 1, count < 3 ? count : 3);
		count /= array->shape[dim];
	}
	if (array->dims >= 2) {
		unsigned chosen = random_below(random, 2);
		array->shape[chosen] = random_between(random, 1, count < 100 ? count : 100);
		array->shape[1 - chosen] = count / array->shape[chosen];
	} else if (array->dims == 1) {
		array->shape[0] = count;
	}
}

static void choose_strides(struct random *random, struct array *array)
{
	bool padded = random_chance(random, 60);
	size_t stride = 1;
	for (unsigned dim = 0; dim < array->dims; dim++) {
		if (padded && random_chance(random, dim ? 60 : 25))
			stride += random_between(random, 1, dim ? 7 : 2);
		array->stride[dim] = stride;
		stride *= array->shape[dim];
	}
}

static void choose_array(struct generator *generator, struct array *array)
{
	static const size_t element_sizes[] = { 1, 2, 3, 4, 4, 8, 8, 8, 12, 16, 40 };
	static const unsigned dims[] = { 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, RILL_MAX_DIMS };
	struct random *random = &generator->random;
	size_t bytes = choose_size(generator);
	array->element_size = RANDOM_PICK(random, element_sizes);
	/* The time goes by the element, and it is better spent on more programs. */
	if (bytes / array->element_size > 32768)
		array->element_size *= 8;
	array->dims = RANDOM_PICK(random, dims);
	choose_shape(random, array, bytes > array->element_size ? bytes / array->element_size : 1);
	choose_strides(random, array);
	if (array->dims && random_chance(random, 4))
		array->shape[random_below(random, array->dims)] = 0;
}

static void choose_home(struct generator *generator, struct datum *datum)
{
	static const enum home_kind homes[] = { HOME_NONE,   HOME_PAGEABLE, HOME_PAGEABLE,
						HOME_PINNED, HOME_PINNED,   HOME_DEVICE };
	struct random *random = &generator->random;
	unsigned devices = generator->recipe->node_count - 1;
	datum->home = RANDOM_PICK(random, homes);
	if (datum->home == HOME_DEVICE && !devices)
		datum->home = HOME_NONE;
	if (datum->home == HOME_DEVICE)
		datum->node = 1 + (int)random_below(random, devices);
	datum->margin = random_between(random, 1, 8) * datum->array.element_size;
	datum->omit_strides = random_chance(random, 50);
}

void choose_data(struct generator *generator)
{
	struct program *program = generator->program;
	size_t fewest = generator->recipe->crowded ? MAX_DATA - 4 : 2;
	program->data_count = (unsigned)random_between(&generator->random, fewest, MAX_DATA);
	for (struct datum *datum = program->data; datum < program->data + program->data_count; datum++) {
		choose_array(generator, &datum->array);
		choose_home(generator, datum);
	}
}
