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
		if (role_digests(work->roles[use]))
			digests.inputs[use] = array_digest(&work->arrays[use], everything);
	work_write(work, &digests, everything);
	*work->witness = digests;
}

void array_fill(const struct array *array, enum role role, uint64_t seed)
{
	array_write(array, role, seed, everything);
}

size_t array_bytes(const struct array *array)
{
	return array_count(array) * array->element_size;
}

size_t array_span(const struct array *array)
{
	size_t count = array_count(array);
	return count ? array_offset(array, count - 1) + array->element_size : 0;
}

struct array array_packed(const struct array *array, void *ptr)
{
	struct array packed = *array;
	packed.ptr = ptr;
	size_t stride = 1;
	for (unsigned dim = 0; dim < array->dims; dim++) {
		packed.stride[dim] = stride;
		stride *= array->shape[dim];
	}
	return packed;
}
