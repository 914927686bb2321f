#include "device/bounce.h"

#include "device/node.h"
#include "device/port.h"
#include <string.h>

enum { SEGMENT_SIZE = 512 << 10 };

static const struct arena_plan *pinned_source(void)
{
	return &nodes[RILL_HOST].arena.plan;
}

void bounce_ring_destroy(struct bounce_ring *ring)
{
	if (ring->memory)
		pinned_source()->allocator->release(pinned_source()->ordinal, ring->memory);
	for (unsigned i = 0; i < BOUNCE_SEGMENTS; i++)
		fence_set_destroy(&ring->fences[i]);
}

static int provide_memory(struct bounce_ring *ring)
{
	if (ring->memory)
		return 0;
	void *memory = NULL;
	port_flush(this_port);
	int status = pinned_source()->allocator->allocate(pinned_source()->ordinal,
							  (size_t)BOUNCE_SEGMENTS * SEGMENT_SIZE, &memory);
	ring->memory = status ? NULL : memory;
	return status;
}

static char *reserve(struct bounce_ring *ring, size_t size)
{
	if (ring->used + size > SEGMENT_SIZE) {
		ring->segment = (ring->segment + 1) % BOUNCE_SEGMENTS;
		ring->used = 0;
		fence_set_block(&ring->fences[ring->segment]);
	}
	char *room = ring->memory + (size_t)ring->segment * SEGMENT_SIZE + ring->used;
	ring->used += block_footprint(size);
	return room;
}

void copy_on_host(const struct copy *copy)
{
	for (size_t row = 0; row < copy->rows; row++)
		memcpy(copy->to + row * copy->to_pitch, copy->from + row * copy->from_pitch, copy->width);
}

/* What fits a segment, starting at that byte of that row: whole rows, or a stretch of a long one. */
static struct copy slice_at(const struct copy *copy, size_t row, size_t byte)
{
	struct copy slice = *copy;
	slice.to += row * copy->to_pitch + byte;
	slice.from += row * copy->from_pitch + byte;
	slice.width = copy->width - byte < SEGMENT_SIZE ? copy->width - byte : SEGMENT_SIZE;
	size_t most_rows = copy->width < SEGMENT_SIZE ? SEGMENT_SIZE / copy->width : 1;
	slice.rows = copy->rows - row < most_rows ? copy->rows - row : most_rows;
	return slice;
}

/* A slice that has left a device, and is in the ring once the fence has passed. */
struct arrival {
	struct copy last_leg;
	struct fence fence;
};

static void deliver(const struct arrival *arrival)
{
	fence_block(arrival->fence);
	if (arrival->fence.stream && !load_acquire(&arrival->fence.stream->node->loss))
		copy_on_host(&arrival->last_leg);
}

static int send_slice(struct stream *stream, const struct copy *slice, struct arrival *awaited)
{
	struct bounce_ring *ring = &stream->owner->bounce;
	struct copy first_leg = *slice, last_leg = *slice;
	last_leg.from = first_leg.to = reserve(ring, slice->width * slice->rows);
	last_leg.from_pitch = first_leg.to_pitch = slice->width;
	bool inward = slice->direction == DIRECTION_IN;
	if (inward)
		copy_on_host(&first_leg);
	int status = stream->node->driver->copy(stream->handle, inward ? &last_leg : &first_leg);
	struct fence fence = stream_fence(stream);
	fence_set_add(&ring->fences[ring->segment], fence);
	if (!inward || ring->used == SEGMENT_SIZE)
		stream_flush(stream);
	if (!status && !inward) {
		deliver(awaited);
		*awaited = (struct arrival){ last_leg, fence };
	}
	return status;
}

int bounce_copy(struct stream *stream, const struct copy *copy)
{
	struct arrival awaited = { 0 };
	int status = provide_memory(&stream->owner->bounce);
	for (size_t row = 0, byte = 0; !status && row < copy->rows;) {
		struct copy slice = slice_at(copy, row, byte);
		status = send_slice(stream, &slice, &awaited);
		byte = (byte + slice.width) % copy->width;
		row += byte ? 0 : slice.rows;
	}
	if (!status)
		deliver(&awaited);
	return status;
}
