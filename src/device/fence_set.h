/* Several fences, at most one for each stream. */
#ifndef RILL_DEVICE_FENCE_SET_H
#define RILL_DEVICE_FENCE_SET_H

#include "device/stream.h"

enum { INLINE_FENCES = 2 };

/* All zeros is empty. The user does the locking. */
struct fence_set {
	unsigned count, heap_capacity;
	struct fence *heap; /* replaces `few` once that has overflowed */
	struct fence few[INLINE_FENCES];
};

void fence_set_destroy(struct fence_set *set);

static inline void fence_set_clear(struct fence_set *set)
{
	set->count = 0;
}

/* These two cannot fail: short of memory, they wait on the host for what they cannot keep. */
void fence_set_add(struct fence_set *set, struct fence fence);
void fence_set_merge(struct fence_set *set, const struct fence_set *other);

/* A fence that has not passed and is not on the stream `except`, or else the empty fence. */
struct fence fence_set_pending(struct fence_set *set, const struct stream *except);

/* Any thread: fence_reached() for all of the set, which forgets those that have been. */
bool fence_set_reached(struct fence_set *set);

/* Orders the stream's later work after all of the set. */
void fence_set_order(const struct fence_set *set, struct stream *stream);

/* Waits on the host for all of the set, and empties it. */
void fence_set_block(struct fence_set *set);

#endif
