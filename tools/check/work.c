#include "work.h"

static const struct share everything = { 0, 1 };

uint64_t work_digest_argument(const struct work *work)
{
	const unsigned char *bytes = work->arg;
	uint64_t digest = work->arg_size;
	for (size_t at = 0; at < work->arg_size; at += sizeof digest)
		digest = scramble(digest ^ load_word(bytes + at, work->arg_size - at));
	return digest | 1;
}

void work_run(const struct work *work)
{
	struct witness digests = { .argument = work_digest_argument(work) };
	for (unsigned use = 0; use < work->count; use++)
		digests.inputs[use] = work_digest(work, use, digests.argument, everything);
	work_write(work, &digests, everything);
	if (work->witness)
		*work->witness = digests;
}

void array_fill(const struct array *array, enum role role, uint64_t seed)
{
	array_write(array, role, seed, everything);
}

void array_copy(const struct array *to, const struct array *from)
{
	for (size_t i = 0, count = array_count(to); i < count; i++)
		memcpy(to->ptr + array_offset(to, i), from->ptr + array_offset(from, i), to->element_size);
}

size_t array_bytes(const struct array *array)
{
	return array_count(array) * array->element_size;
}

size_t array_span(const struct array *array)
{
	size_t count = array_count(array);
	size_t span = count ? array_offset(array, count - 1) + array->element_size : 0;
	for (const struct piece *piece = array->pieces; piece < array->pieces + array->piece_count; piece++)
		if (piece->count && piece->offset + piece->count * array->element_size > span)
			span = piece->offset + piece->count * array->element_size;
	return span;
}

bool array_same_shape(const struct array *array, const struct array *other)
{
	bool same = array->element_size == other->element_size && array->dims == other->dims &&
		    array->piece_count == other->piece_count;
	for (unsigned dim = 0; same && dim < array->dims; dim++)
		same = array->shape[dim] == other->shape[dim];
	for (unsigned piece = 0; same && piece < array->piece_count; piece++)
		same = array->pieces[piece].count == other->pieces[piece].count;
	return same;
}

struct array array_packed(const struct array *array, void *ptr)
{
	struct array packed = *array;
	packed.ptr = ptr;
	packed.piece_count = 0;
	size_t stride = 1;
	for (unsigned dim = 0; dim < array->dims; dim++) {
		packed.stride[dim] = stride;
		stride *= array->shape[dim];
	}
	return packed;
}
