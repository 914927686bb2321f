#include "device/fence_set.h"

#include <stdlib.h>
#include <string.h>

#define fences_of(set) ((set)->heap ? (set)->heap : (set)->few)

void fence_set_destroy(struct fence_set *set)
{
	free(set->heap);
}

static void forget_passed(struct fence_set *set)
{
	struct fence *fences = fences_of(set);
	unsigned kept = 0;
	for (unsigned i = 0; i < set->count; i++)
		if (!fence_passed(fences[i]))
			fences[kept++] = fences[i];
	set->count = kept;
}

static bool make_room(struct fence_set *set)
{
	unsigned capacity = set->heap_capacity > INLINE_FENCES ? set->heap_capacity : INLINE_FENCES;
	if (set->count == capacity)
		forget_passed(set);
	if (set->count < capacity)
		return true;
	struct fence *larger = calloc(2 * (size_t)capacity, sizeof *larger);
	if (!larger)
		return false;
	memcpy(larger, fences_of(set), set->count * sizeof *larger);
	free(set->heap);
	set->heap = larger;
	set->heap_capacity = 2 * capacity;
	return true;
}

void fence_set_add(struct fence_set *set, struct fence fence)
{
	if (fence_passed(fence))
		return;
	for (unsigned i = 0; i < set->count; i++) {
		struct fence *known = &fences_of(set)[i];
		if (known->stream == fence.stream) {
			if (known->marker < fence.marker)
				*known = fence;
			return;
		}
	}
	if (make_room(set))
		fences_of(set)[set->count++] = fence;
	else
		fence_block(fence);
}

void fence_set_merge(struct fence_set *set, const struct fence_set *other)
{
	for (unsigned i = 0; i < other->count; i++)
		fence_set_add(set, fences_of(other)[i]);
}

struct fence fence_set_pending(struct fence_set *set, const struct stream *except)
{
	forget_passed(set);
	for (unsigned i = 0; i < set->count; i++)
		if (fences_of(set)[i].stream != except)
			return fences_of(set)[i];
	return (struct fence){ 0 };
}

bool fence_set_reached(struct fence_set *set)
{
	while (set->count && fence_reached(fences_of(set)[set->count - 1]))
		set->count--;
	return !set->count;
}

void fence_set_order(const struct fence_set *set, struct stream *stream)
{
	for (unsigned i = 0; i < set->count; i++)
		stream_wait(stream, fences_of(set)[i]);
}

void fence_set_block(struct fence_set *set)
{
	for (unsigned i = 0; i < set->count; i++)
		fence_block(fences_of(set)[i]);
	fence_set_clear(set);
}
