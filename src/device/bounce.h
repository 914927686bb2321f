/* Copies of host memory that is not pinned, or only in part, that a worker makes itself, by way of a ring of
 * pinned memory. They are those that are too small or too irregular for the couriers. */
#ifndef RILL_DEVICE_BOUNCE_H
#define RILL_DEVICE_BOUNCE_H

#include "device/fence_set.h"

enum { BOUNCE_SEGMENTS = 8 };

/* One worker's. All zeros has no memory yet. */
struct bounce_ring {
	char *memory;
	unsigned segment;
	size_t used; /* of that segment */
	struct fence_set fences[BOUNCE_SEGMENTS];
};

/* No work is in flight. */
void bounce_ring_destroy(struct bounce_ring *ring);

/* For the stream's owner. The host end is read or written during the call, so a copy out of a device waits
 * for the stream. */
int bounce_copy(struct stream *stream, const struct box *box);

#endif
