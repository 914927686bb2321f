/* Calling an interface's copy methods, and the copies that those ask for. */
#include "starpu/data/state.h"

#include <string.h>

/* A method's `async_data`. Methods take any result but 0 for "under way", so errors are kept here. */
struct channel {
	const rill_transfer *transfer;
	int status;
};

typedef int (*stream_method)(void *from, unsigned from_node, void *to, unsigned to_node, void *stream);

/* The methods that are specific to a pair of nodes. */
struct route {
	stream_method on_stream;
	starpu_copy_method_t blocking;
};

static struct route make_route(starpu_cuda_copy_method_t on_stream, starpu_copy_method_t blocking)
{
	return (struct route){ (stream_method)(void (*)(void))on_stream, blocking };
}

static struct route find_route(const struct starpu_data_copy_methods *methods, const rill_transfer *transfer)
{
	if (transfer->from_node == RILL_HOST && transfer->to_node == RILL_HOST)
		return make_route(NULL, methods->ram_to_ram);
	if (transfer->from_node == RILL_HOST)
		return make_route(methods->ram_to_cuda_async, methods->ram_to_cuda);
	if (transfer->to_node == RILL_HOST)
		return make_route(methods->cuda_to_ram_async, methods->cuda_to_ram);
	return make_route(methods->cuda_to_cuda_async, methods->cuda_to_cuda);
}

static int check_result(int result)
{
	return result >= 0 || result == -EAGAIN
		       ? 0
		       : rill_fail(-EIO, "the interface's copy method gave %d", result);
}

/* The method knows nothing of the stream, on which the source may still be in the making. */
static int copy_blocking(starpu_copy_method_t method, const rill_transfer *transfer, void *from, void *to)
{
	int status = transfer->stream ? vendor_stream_wait(transfer->stream) : 0;
	if (!status)
		status = check_result(
			method(from, (unsigned)transfer->from_node, to, (unsigned)transfer->to_node));
	return status || !transfer->stream ? status : vendor_stream_wait(NULL);
}

int methods_copy(const struct starpu_data_interface_ops *ops, const rill_transfer *transfer, void *from,
		 void *to)
{
	static const struct starpu_data_copy_methods none;
	const struct starpu_data_copy_methods *methods = ops->copy_methods ? ops->copy_methods : &none;
	unsigned from_node = (unsigned)transfer->from_node, to_node = (unsigned)transfer->to_node;
	struct route route = find_route(methods, transfer);
	if (route.on_stream)
		return check_result(route.on_stream(from, from_node, to, to_node, transfer->stream));
	if (route.blocking && (!transfer->stream || !methods->any_to_any))
		return copy_blocking(route.blocking, transfer, from, to);
	if (!methods->any_to_any)
		return rill_fail(
			-EINVAL,
			"the interface has no method to copy from node %u to node %u; give it any_to_any",
			from_node, to_node);
	struct channel channel = { transfer, 0 };
	int result = methods->any_to_any(from, from_node, to, to_node, &channel);
	return channel.status ? channel.status : check_result(result);
}

/* One side of a copy. */
struct end {
	uintptr_t address;
	unsigned node;
};

/* One loop of a copy, in bytes. */
struct step {
	size_t count, from_pitch, to_pitch;
};

static int copy_rows_now(struct end from, struct end to, size_t width, struct step rows)
{
	int status = 0;
	for (size_t row = 0; row < rows.count && !status; row++) {
		void *source = address_to_pointer(from.address + row * rows.from_pitch);
		void *target = address_to_pointer(to.address + row * rows.to_pitch);
		if (from.node == RILL_HOST && to.node == RILL_HOST)
			memmove(target, source, width);
		else
			status = vendor_copy(target, to.node != RILL_HOST, source, from.node != RILL_HOST,
					     width);
	}
	return layer_report(status, "starpu_interface_copy");
}

static int copy_rows(struct end from, struct end to, size_t width, struct step rows, struct channel *channel)
{
	if (!channel)
		return copy_rows_now(from, to, width, rows);
	/* A method may also copy between parts of its interface that stay on the host. */
	bool aside =
		(int)from.node != channel->transfer->from_node || (int)to.node != channel->transfer->to_node;
	if (!channel->status)
		channel->status =
			aside ? copy_rows_now(from, to, width, rows)
			      : rill_transfer_rows(channel->transfer, address_to_pointer(to.address),
						   address_to_pointer(from.address), width, rows.count,
						   rows.to_pitch, rows.from_pitch);
	return channel->status;
}

/* `steps` go from the innermost loop outwards. */
static int copy_nest(struct end from, struct end to, size_t width, const struct step *steps, unsigned count,
		     struct channel *channel)
{
	for (; count && (steps->count == 1 || (steps->from_pitch == width && steps->to_pitch == width));
	     count--)
		width *= steps++->count;
	struct step rows = count ? *steps : (struct step){ 1, width, width };
	size_t pieces = width && rows.count;
	for (unsigned i = 1; i < count; i++)
		pieces *= steps[i].count;
	int status = 0;
	for (size_t piece = 0; piece < pieces && !status; piece++) {
		struct end source = from, target = to;
		size_t rest = piece;
		for (unsigned i = 1; i < count; rest /= steps[i++].count) {
			source.address += rest % steps[i].count * steps[i].from_pitch;
			target.address += rest % steps[i].count * steps[i].to_pitch;
		}
		status = copy_rows(source, target, width, rows, channel);
	}
	return status;
}

int array_copy(const rill_layout *from, const rill_layout *to, void *async_data)
{
	struct step steps[RILL_MAX_DIMS];
	size_t size = from->element_size;
	for (unsigned i = 0; i < from->dims; i++)
		steps[i] = (struct step){ from->shape[i], from->stride[i] * size, to->stride[i] * size };
	return copy_nest((struct end){ (uintptr_t)from->ptr, (unsigned)from->node },
			 (struct end){ (uintptr_t)to->ptr, (unsigned)to->node }, size, steps, from->dims,
			 async_data);
}

#define ENDS                                                                                                 \
	uintptr_t from, size_t from_offset, unsigned from_node, uintptr_t to, size_t to_offset,              \
		unsigned to_node

int starpu_interface_copy4d(ENDS, size_t width, size_t rows, size_t from_pitch, size_t to_pitch,
			    size_t planes, size_t from_plane_pitch, size_t to_plane_pitch, size_t cubes,
			    size_t from_cube_pitch, size_t to_cube_pitch, void *async_data)
{
	struct step steps[] = { { rows, from_pitch, to_pitch },
				{ planes, from_plane_pitch, to_plane_pitch },
				{ cubes, from_cube_pitch, to_cube_pitch } };
	return copy_nest((struct end){ from + from_offset, from_node },
			 (struct end){ to + to_offset, to_node }, width, steps, COUNT_OF(steps), async_data);
}

int starpu_interface_copy3d(ENDS, size_t width, size_t rows, size_t from_pitch, size_t to_pitch,
			    size_t planes, size_t from_plane_pitch, size_t to_plane_pitch, void *async_data)
{
	return starpu_interface_copy4d(from, from_offset, from_node, to, to_offset, to_node, width, rows,
				       from_pitch, to_pitch, planes, from_plane_pitch, to_plane_pitch, 1, 0,
				       0, async_data);
}

int starpu_interface_copy2d(ENDS, size_t width, size_t rows, size_t from_pitch, size_t to_pitch,
			    void *async_data)
{
	return starpu_interface_copy3d(from, from_offset, from_node, to, to_offset, to_node, width, rows,
				       from_pitch, to_pitch, 1, 0, 0, async_data);
}

int starpu_interface_copy(ENDS, size_t size, void *async_data)
{
	return starpu_interface_copy2d(from, from_offset, from_node, to, to_offset, to_node, size, 1, 0, 0,
				       async_data);
}

int starpu_interface_copynd(ENDS, size_t elemsize, size_t ndim, uint32_t *shape, uint32_t *from_stride,
			    uint32_t *to_stride, void *async_data)
{
	struct channel *channel = async_data;
	if (ndim > RILL_MAX_DIMS) {
		if (channel)
			channel->status = -EINVAL;
		return layer_fail(-EINVAL, __func__, "the array has %zu dimensions; the most is %d", ndim,
				  RILL_MAX_DIMS);
	}
	struct step steps[RILL_MAX_DIMS];
	for (size_t i = 0; i < ndim; i++)
		steps[i] = (struct step){ shape[i], from_stride[i] * elemsize, to_stride[i] * elemsize };
	return copy_nest((struct end){ from + from_offset, from_node },
			 (struct end){ to + to_offset, to_node }, elemsize, steps, (unsigned)ndim, channel);
}

void starpu_interface_data_copy(unsigned from_node, unsigned to_node, size_t size)
{
	(void)from_node, (void)to_node, (void)size;
}

void starpu_interface_start_driver_copy_async(unsigned from_node, unsigned to_node, double *start)
{
	(void)from_node, (void)to_node;
	*start = starpu_timing_now();
}

void starpu_interface_end_driver_copy_async(unsigned from_node, unsigned to_node, double start)
{
	(void)from_node, (void)to_node, (void)start;
}
