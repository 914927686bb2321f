#include "data/transfer.h"

#include "base/text.h"

/* A copy this large gets a marker of its own; smaller ones share the next. */
enum { LARGE_COPY = 256 << 10 };

/* One end of a copy: a replica, or a block on the way between two. */
struct end {
	struct node *node;
	char *ptr;
	const size_t *stride;
	struct block *block;
	struct fence filled;
};

static struct end replica_end(const struct data *data, int node)
{
	const struct replica *replica = replica_on(data, node);
	return (struct end){ &nodes[node], replica->ptr,
			     layout_stride(&data->layout, data_is_home(data, node)), replica->block,
			     replica->filled };
}

static enum direction direction_of(const struct end *to, const struct end *from)
{
	if (!from->node->driver)
		return DIRECTION_IN;
	return to->node->driver ? DIRECTION_PEER : DIRECTION_OUT;
}

/* Sets `to->filled`. */
static int copy(struct data *data, struct end *to, const struct end *from)
{
	enum direction direction = direction_of(to, from);
	struct node *device = direction == DIRECTION_IN ? to->node : from->node;
	struct stream *stream;
	int status = port_transfer_stream(this_port, device, direction, &stream);
	if (status)
		return status;
	stream_wait(stream, from->filled);
	if (to->block)
		fence_set_order(&to->block->fences, stream);

	struct copy whole = { .direction = direction,
			      .to_ordinal = to->node->device.ordinal,
			      .from_ordinal = from->node->device.ordinal,
			      .to = to->ptr,
			      .from = from->ptr };
	status = layout_copy(&data->layout, to->stride, from->stride, whole, device->driver->copy,
			     stream->handle);
	struct fence done = stream_fence(stream);
	if (unlikely(status)) {
		/* Some pieces may be in flight, and no fence will stand for them. */
		struct failure *failure = failure_capture(status);
		stream_drain(stream);
		status = failure_raise(failure);
		failure_drop(failure);
		return status;
	}
	if (to->block)
		fence_set_clear(&to->block->fences);
	to->filled = done;
	fence_set_add(&copies_of(data)->users, done);
	if (data->layout.bytes >= LARGE_COPY)
		stream_flush(stream);
	return 0;
}

/* The stage is a block of its own, since the data's host replica may be pageable. */
static int copy_through_host(struct data *data, struct end *to, const struct end *from)
{
	struct arena *arena = &nodes[RILL_HOST].arena;
	struct block *block = arena_take(arena, data->layout.bytes ? data->layout.bytes : 1);
	if (!block)
		return rill_fail(-ENOMEM, "out of pinned host memory for %s",
				 size_text(data->layout.bytes).text);
	struct end stage = {
		&nodes[RILL_HOST], block->ptr, layout_stride(&data->layout, false), block, { 0 }
	};
	int status = copy(data, &stage, from);
	if (!status)
		status = copy(data, to, &stage);
	fence_set_add(&block->fences, status ? stage.filled : to->filled);
	arena_give(arena, block);
	return status;
}

bool host_replica_is_pinned(struct data *data)
{
	struct copies *copies = copies_of(data);
	if (!data_is_home(data, RILL_HOST))
		return true;
	if (copies->host_memory == HOST_UNKNOWN)
		copies->host_memory =
			this_port->node->driver->is_pinned(data->home) ? HOST_PINNED : HOST_PAGEABLE;
	return copies->host_memory == HOST_PINNED;
}

/* A copy of pageable memory may hold up the caller, and reads its source during the call whatever the
 * stream still waits for. */
static void prepare_for_pageable(const struct end *from)
{
	port_flush(this_port);
	if (!from->node->driver)
		fence_block(from->filled);
}

static void count(rill_route route, size_t bytes)
{
	struct port_counters *counters = &this_port->counters;
	struct traffic *traffic = route == RILL_ROUTE_IN           ? &counters->in
				  : route == RILL_ROUTE_OUT        ? &counters->out
				  : route == RILL_ROUTE_HOST_STAGE ? &counters->staged
								   : &counters->peer;
	counter_add(&traffic->copies, 1);
	counter_add(&traffic->bytes, bytes);
}

int transfer(struct data *data, int to, int from)
{
	struct end target = replica_end(data, to), source = replica_end(data, from);
	rill_route route = node_route(from, to);
	if ((route == RILL_ROUTE_IN || route == RILL_ROUTE_OUT) && !host_replica_is_pinned(data))
		prepare_for_pageable(&source);
	int status = route == RILL_ROUTE_HOST_STAGE ? copy_through_host(data, &target, &source)
						    : copy(data, &target, &source);
	if (status)
		return error_add_context(status, "copying %s from %s to %s", data_label(data).text,
					 nodes[from].name, nodes[to].name);
	replica_on(data, to)->filled = target.filled;
	store_relaxed(&data->valid, load_relaxed(&data->valid) | node_bit(to));
	count(route, data->layout.bytes);
	return 0;
}
