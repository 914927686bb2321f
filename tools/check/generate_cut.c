/* A program's families: how each root may be cut into parts, and those into theirs. */
#include "generate.h"

enum { MAX_FAMILY_CUTS = 4 };

static unsigned add_part(struct program *program, struct cut *cut)
{
	unsigned number = program->data_count++;
	const struct datum *parent = &program->data[cut->parent];
	struct datum *part = &program->data[number];
	*part = (struct datum){
		.array = parent->array,
		.reduction = parent->reduction,
		.neutral = parent->neutral,
		.root = parent->root,
		.parent = cut->parent,
	};
	memcpy(part->origin, parent->origin, sizeof part->origin);
	cut->parts |= datum_bit(number);
	return number;
}

static void narrow(struct datum *part, unsigned dim, size_t first, size_t extent)
{
	part->origin[dim] += first;
	part->array.shape[dim] = extent;
}

static void cut_in_slices(struct generator *generator, struct cut *cut, size_t count)
{
	struct program *program = generator->program;
	const struct array *whole = &program->data[cut->parent].array;
	cut->dim = random_below(&generator->random, whole->dims);
	if (whole->shape[cut->dim] < 2)
		cut->dim = random_below(&generator->random, whole->dims);
	size_t extent = whole->shape[cut->dim], first = 0;
	if (count > extent && extent && random_chance(&generator->random, 80))
		count = extent;
	for (size_t i = 0; i < count; i++) {
		size_t size = extent / count + (i < extent % count), left = extent - first;
		if (cut->kind == CUT_SIZES)
			size = i + 1 < count ? random_between(&generator->random, 0, (2 * left + 2) / 3)
					     : left;
		narrow(&program->data[add_part(program, cut)], cut->dim, first, size);
		first += size;
	}
}

static void cut_in_boxes(struct generator *generator, struct cut *cut, size_t count)
{
	struct random *random = &generator->random;
	for (size_t i = 0; i < count; i++) {
		struct datum *part = &generator->program->data[add_part(generator->program, cut)];
		for (unsigned dim = 0; dim < part->array.dims; dim++) {
			size_t whole = part->array.shape[dim];
			if (!whole || random_chance(random, dim < 2 ? 25 : 70))
				continue;
			size_t extent = random_chance(random, 3) ? 0 : random_between(random, 1, whole);
			narrow(part, dim, random_between(random, 0, whole - extent), extent);
		}
	}
}

static void add_cut(struct generator *generator, unsigned parent, size_t count)
{
	static const enum cut_kind kinds[] = { CUT_EVEN, CUT_SIZES, CUT_BOXES };
	struct cut *cut = &generator->program->cuts[generator->program->cut_count++];
	*cut = (struct cut){ .kind = RANDOM_PICK(&generator->random, kinds), .parent = parent };
	if (cut->kind == CUT_BOXES)
		cut_in_boxes(generator, cut, count);
	else
		cut_in_slices(generator, cut, count);
}

void choose_cuts(struct generator *generator, unsigned root, unsigned room)
{
	struct program *program = generator->program;
	struct random *random = &generator->random;
	for (size_t left = random_between(random, 1, MAX_FAMILY_CUTS); left; left--) {
		size_t count = random_between(random, 1, MAX_CUT_PARTS);
		unsigned members = program->data_count - root;
		unsigned parent = root + (random_chance(random, 50) ? random_below(random, members) : 0);
		if (members - 1 + count <= room)
			add_cut(generator, parent, count);
	}
}

static bool overlap(const struct datum *one, const struct datum *other)
{
	for (unsigned dim = 0; dim < one->array.dims; dim++)
		if (one->origin[dim] >= other->origin[dim] + other->array.shape[dim] ||
		    other->origin[dim] >= one->origin[dim] + one->array.shape[dim])
			return false;
	return array_count(&one->array) && array_count(&other->array);
}

void relate_data(struct program *program)
{
	/* A part comes after its parent. */
	for (unsigned number = program->data_count; number-- > 0;) {
		struct datum *datum = &program->data[number];
		datum->subtree |= datum_bit(number);
		program->data[datum->parent].subtree |= datum->subtree;
	}
	for (struct datum *datum = program->data; datum < program->data + program->data_count; datum++) {
		datum->family = program->data[datum->root].subtree;
		for_each_datum (other, datum->family)
			if (overlap(datum, &program->data[other]))
				datum->overlapping |= datum_bit(other);
	}
}
