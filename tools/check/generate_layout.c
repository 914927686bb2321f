/* A program's data: sizes, shapes, strides and homes. */
#include "generate.h"

/* The most bytes that a datum should have. Two of any size fit in one task. */
static size_t choose_size(struct generator *generator)
{
	struct random *random = &generator->random;
	size_t largest = generator->recipe->task_bytes / 2;
	/* A copy of a custom layout has padding. */
	if (generator->recipe->exact)
		largest -= largest / 16 + 1024;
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

static void choose_strides(struct random *random, struct array *array, enum layout_kind layout)
{
	bool padded = random_chance(random, 60);
	size_t stride = 1;
	for (unsigned dim = 0; dim < array->dims; dim++) {
		if (padded && (dim || layout != LAYOUT_GRID) && random_chance(random, dim ? 60 : 25))
			stride += random_between(random, 1, dim ? 7 : 2);
		array->stride[dim] = stride;
		stride *= array->shape[dim];
	}
}

static void choose_array(struct generator *generator, struct array *array, enum layout_kind layout)
{
	static const size_t element_sizes[] = { 1, 2, 3, 4, 4, 8, 8, 8, 12, 16, 40 };
	static const unsigned dims[] = { 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, RILL_MAX_DIMS };
	struct random *random = &generator->random;
	size_t bytes = choose_size(generator);
	array->element_size = RANDOM_PICK(random, element_sizes);
	/* The time goes by the element, and it is better spent on more programs. */
	if (bytes / array->element_size > 32768)
		array->element_size *= 8;
	array->dims = layout == LAYOUT_GRID ? 2 : RANDOM_PICK(random, dims);
	choose_shape(random, array, bytes > array->element_size ? bytes / array->element_size : 1);
	choose_strides(random, array, layout);
	if (array->dims && random_chance(random, 4))
		array->shape[random_below(random, array->dims)] = 0;
}

/* Its three arrays lie in one home, with padding between them. */
static void choose_csr(struct generator *generator, struct datum *datum)
{
	struct random *random = &generator->random;
	size_t index_size = random_chance(random, 50) ? 4 : 8, words_a_value = random_between(random, 1, 3);
	size_t words = choose_size(generator) / index_size;
	size_t rows = random_below(random, words / 3);
	datum->nonzeros = random_chance(random, 4) ? 0 : (words - rows) / (words_a_value + 1);
	datum->value_size = words_a_value * index_size;

	struct array *array = &datum->array;
	*array = (struct array){
		.element_size = index_size, .dims = 1, .stride = { 1 }, .piece_count = MAX_PIECES
	};
	const size_t counts[MAX_PIECES] = { datum->nonzeros * words_a_value, datum->nonzeros, rows + 1 };
	for (size_t piece = 0, offset = 0; piece < MAX_PIECES; piece++) {
		array->pieces[piece] = (struct piece){ counts[piece], offset };
		array->shape[0] += counts[piece];
		offset += (counts[piece] + random_below(random, 3)) * index_size;
	}
}

/* The shape of an earlier datum, so that one can be copied to the other, or bound in its place. */
static void choose_twin(struct generator *generator, struct datum *datum, unsigned earlier_count)
{
	const struct datum *twin = &generator->program->data[random_below(&generator->random, earlier_count)];
	datum->array = twin->array;
	datum->layout = twin->layout;
	datum->nonzeros = twin->nonzeros;
	datum->value_size = twin->value_size;
	if (datum->layout != LAYOUT_CSR)
		choose_strides(&generator->random, &datum->array, datum->layout);
}

static void choose_layout(struct generator *generator, struct datum *datum, unsigned number)
{
	static const enum layout_kind layouts[] = { LAYOUT_STRIDED, LAYOUT_STRIDED, LAYOUT_STRIDED,
						    LAYOUT_STRIDED, LAYOUT_GRID,    LAYOUT_CSR };
	if (may_use(generator, GROUP_LAYOUTS))
		datum->layout = RANDOM_PICK(&generator->random, layouts);
	bool wants_twins = may_use(generator, GROUP_COPIES) || may_use(generator, GROUP_REPLAY);
	if (number && wants_twins && random_chance(&generator->random, 30))
		choose_twin(generator, datum, number);
	else if (datum->layout == LAYOUT_CSR)
		choose_csr(generator, datum);
	else
		choose_array(generator, &datum->array, datum->layout);
	/* Those that cannot spill must leave room for the rest. */
	const struct recipe *recipe = generator->recipe;
	datum->forgets = !recipe->spills || array_bytes(&datum->array) < recipe->task_bytes / 256;
}

static void choose_reduction(struct generator *generator, struct datum *datum)
{
	static const enum reduction_kind kinds[] = { REDUCTION_NONE, REDUCTION_NONE, REDUCTION_INIT_ONLY,
						     REDUCTION_FULL, REDUCTION_FULL, REDUCTION_FULL };
	if (may_use(generator, GROUP_REDUCTIONS))
		datum->reduction = RANDOM_PICK(&generator->random, kinds);
	datum->neutral = random_word(&generator->random);
}

static void choose_home(struct generator *generator, struct datum *datum)
{
	static const enum home_kind homes[] = { HOME_NONE,   HOME_PAGEABLE, HOME_PAGEABLE,
						HOME_PINNED, HOME_PINNED,   HOME_DEVICE };
	struct random *random = &generator->random;
	unsigned devices = generator->recipe->node_count - 1;
	datum->home = RANDOM_PICK(random, homes);
	/* The program's own memory never spills. */
	if (generator->recipe->spills && random_chance(random, 40))
		datum->home = HOME_NONE;
	if (may_use(generator, GROUP_FILES) && datum->layout == LAYOUT_STRIDED && random_chance(random, 20))
		datum->home = HOME_FILE;
	if (datum->home == HOME_DEVICE && !devices)
		datum->home = HOME_NONE;
	if (datum->home == HOME_DEVICE)
		datum->node = 1 + (int)random_below(random, devices);
	datum->margin = random_between(random, 1, 8) * datum->array.element_size;
	datum->omit_strides = random_chance(random, 50);
	datum->from_rill = may_use(generator, GROUP_NODES) && random_chance(random, 50);
}

static void add_family(struct generator *generator, unsigned room_for_parts)
{
	struct program *program = generator->program;
	unsigned root = program->data_count++;
	struct datum *datum = &program->data[root];
	program->roots |= datum_bit(root);
	datum->root = datum->parent = root;
	choose_layout(generator, datum, root);
	choose_reduction(generator, datum);
	choose_home(generator, datum);
	if (may_use(generator, GROUP_PARTITIONS) && datum->layout == LAYOUT_STRIDED && datum->array.dims &&
	    random_chance(&generator->random, array_count(&datum->array) < 8 ? 15 : 65))
		choose_cuts(generator, root, room_for_parts);
}

void choose_data(struct generator *generator)
{
	size_t fewest = generator->recipe->crowded ? MAX_ROOTS - 4 : 2;
	for (size_t left = random_between(&generator->random, fewest, MAX_ROOTS); left; left--)
		add_family(generator, MAX_DATA - generator->program->data_count - (unsigned)left);
	relate_data(generator->program);
}
