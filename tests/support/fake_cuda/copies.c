/* Copies. One from pageable memory reads its source before it returns, however long its stream must
 * wait. One to pageable memory returns complete. */
#include "internal.h"

#include <string.h>

enum { LATENCY = 1000, BYTES_PER_MICROSECOND = 16000 };

struct shape {
	size_t width, rows, to_pitch, from_pitch;
};

struct request {
	void *to;
	const void *from;
	struct shape shape;
	enum cudaMemcpyKind kind;
	bool names_devices;
	int to_device, from_device;
	bool blocks; /* if it ends on the host, or starts in pinned memory */
};

static void copy_rows(char *to, const char *from, const struct shape *shape)
{
	for (size_t row = 0; row < shape->rows; row++)
		memcpy(to + row * shape->to_pitch, from + row * shape->from_pitch, shape->width);
}

static void run_copy(void *const *data, const void *arg)
{
	copy_rows(data[0], data[1], arg);
}

static struct fake_work *create_work(const struct fake_location *to, const struct fake_location *from,
				     struct shape shape)
{
	size_t staged_size = from->allocation ? 0 : shape.width * shape.rows;
	struct fake_work *work = fake_work_create(2, sizeof shape + staged_size);

	work->run = run_copy;
	work->data[0] = to->bytes;
	work->data[1] = from->bytes;
	if (staged_size) {
		struct shape packing = { shape.width, shape.rows, shape.width, shape.from_pitch };

		work->data[1] = (char *)work->arg + sizeof shape;
		copy_rows(work->data[1], from->bytes, &packing);
		shape.from_pitch = shape.width;
	}
	memcpy(work->arg, &shape, sizeof shape);
	return work;
}

static enum cudaMemcpyKind direction(int from, int to)
{
	if (from == FAKE_CUDA_HOST)
		return to == FAKE_CUDA_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
	return to == FAKE_CUDA_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

static cudaError_t locate_ends(const struct request *request, struct fake_location *to,
			       struct fake_location *from)
{
	const struct shape *shape = &request->shape;
	cudaError_t status = fake_locate(to, request->to, shape->width, shape->rows, shape->to_pitch);

	if (status == cudaSuccess)
		status = fake_locate(from, request->from, shape->width, shape->rows, shape->from_pitch);
	if (status != cudaSuccess)
		return status;
	if (request->kind != cudaMemcpyDefault && request->kind != direction(from->device, to->device))
		return fake_violate(FAKE_CUDA_BAD_ADDRESS, "the pointers make this a copy of kind %d, not %d",
				    direction(from->device, to->device), request->kind);
	if (request->names_devices &&
	    (request->to_device != to->device || request->from_device != from->device))
		return fake_violate(FAKE_CUDA_WRONG_DEVICE,
				    "the copy is from device %d to %d, not from %d to %d", from->device,
				    to->device, request->from_device, request->to_device);
	if (fake_regions_overlap(&to->region, &from->region))
		return fake_violate(FAKE_CUDA_BAD_ARGUMENT, "the source and the destination overlap");
	return cudaSuccess;
}

static void enqueue(cudaStream_t stream, const struct fake_location *to, const struct fake_location *from,
		    struct shape shape)
{
	struct fake_cuda_entry entry = {
		.action = FAKE_CUDA_COPY,
		.from = from->device,
		.to = to->device,
		.bytes = shape.width * shape.rows,
		.pageable = !from->allocation || !to->allocation,
	};
	uint64_t speed = fake.config.copy_speed ? fake.config.copy_speed : BYTES_PER_MICROSECOND;

	fake_enqueue(stream, create_work(to, from, shape), LATENCY + 1000 * entry.bytes / speed);
	fake_log(stream, entry);
	fake.stats.pageable_copies += entry.pageable;
	if (from->allocation)
		fake_note_access(&from->allocation->history, stream, &from->region, false,
				 fake_thread.function);
	if (to->allocation)
		fake_note_access(&to->allocation->history, stream, &to->region, true, fake_thread.function);
}

static cudaError_t copy(const struct request *request, cudaStream_t stream)
{
	struct fake_location to;
	struct fake_location from;
	cudaError_t status = fake_claim_stream(&stream);

	if (status != cudaSuccess || !request->shape.width || !request->shape.rows)
		return status;
	status = locate_ends(request, &to, &from);
	if (status != cudaSuccess)
		return status;
	enqueue(stream, &to, &from, request->shape);

	bool uses_host = to.device == FAKE_CUDA_HOST || (from.device == FAKE_CUDA_HOST && from.allocation);

	if (!to.allocation || (request->blocks && uses_host))
		return fake_await(&stream->tail, stream->device);
	return cudaSuccess;
}

static struct request linear(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
	return (struct request){ .to = to, .from = from, .shape = { size, 1, size, size }, .kind = kind };
}

/* As in CUDA, a copy to a device from pageable memory or from a device may still be running on return. */
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
	struct request request = linear(to, from, size, kind);

	request.blocks = true;
	return FAKE_CALL(copy(&request, NULL));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
			    cudaStream_t stream)
{
	struct request request = linear(to, from, size, kind);

	return FAKE_CALL(copy(&request, stream));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
				cudaStream_t stream)
{
	struct request request = linear(to, from, size, cudaMemcpyDeviceToDevice);

	request.names_devices = true;
	request.to_device = to_device;
	request.from_device = from_device;
	return FAKE_CALL(copy(&request, stream));
}

/* The pitches are checked even for a single row, which does not use them. */
static cudaError_t copy_2d(const struct request *request, cudaStream_t stream)
{
	const struct shape *shape = &request->shape;

	if (shape->to_pitch >= shape->width && shape->from_pitch >= shape->width &&
	    shape->to_pitch <= FAKE_MAX_PITCH && shape->from_pitch <= FAKE_MAX_PITCH)
		return copy(request, stream);
	fake_violate(FAKE_CUDA_BAD_ARGUMENT, "the pitches %zu and %zu must be from the width, %zu, to %d",
		     shape->to_pitch, shape->from_pitch, shape->width, FAKE_MAX_PITCH);
	return cudaErrorInvalidPitchValue;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
			      size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
	struct request request = {
		.to = to, .from = from, .shape = { width, height, to_pitch, from_pitch }, .kind = kind
	};

	return FAKE_CALL(copy_2d(&request, stream));
}

static cudaError_t check_stack(const struct cudaPitchedPtr *end, const struct cudaPos *position,
			       struct cudaExtent extent)
{
	if (position->x || position->y || position->z)
		fake_die("cudaMemcpy3DAsync() with a position is not modelled");
	if (end->ysize < extent.height)
		return fake_violate(FAKE_CUDA_BAD_ARGUMENT, "a layer has %zu rows, and %zu are copied",
				    end->ysize, extent.height);

	/* The layers must lie in one allocation, not just each in some. */
	struct fake_location whole;
	size_t rows = (extent.depth - 1) * end->ysize + extent.height;

	return end->pitch < extent.width ? cudaSuccess
					 : fake_locate(&whole, end->ptr, extent.width, rows, end->pitch);
}

/* Each layer is an entry of the log. */
static cudaError_t copy_3d(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream)
{
	const struct cudaPitchedPtr *to = &parameters->dstPtr, *from = &parameters->srcPtr;
	struct cudaExtent extent = parameters->extent;

	if (parameters->srcArray || parameters->dstArray)
		fake_die("cudaMemcpy3DAsync() of an array is not modelled");
	if (!extent.width || !extent.height || !extent.depth)
		return cudaSuccess;

	cudaError_t status = check_stack(to, &parameters->dstPos, extent);

	if (status == cudaSuccess)
		status = check_stack(from, &parameters->srcPos, extent);
	for (size_t layer = 0; status == cudaSuccess && layer < extent.depth; layer++) {
		struct request request = { .to = (char *)to->ptr + layer * to->ysize * to->pitch,
					   .from = (char *)from->ptr + layer * from->ysize * from->pitch,
					   .shape = { extent.width, extent.height, to->pitch, from->pitch },
					   .kind = parameters->kind };

		status = copy_2d(&request, stream);
	}
	return status;
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream)
{
	return FAKE_CALL(copy_3d(parameters, stream));
}

static bool spans_overlap(const void *a, size_t a_size, const void *b, size_t b_size)
{
	return (uintptr_t)a < (uintptr_t)b + b_size && (uintptr_t)b < (uintptr_t)a + a_size;
}

/* Nothing orders the copies of one batch. Each is an entry of the log. */
static cudaError_t copy_batch(void *const *to, const void *const *from, const size_t *sizes, size_t count,
			      bool in_stream_order, cudaStream_t stream)
{
	if (!stream || !count || !in_stream_order)
		return fake_violate(
			FAKE_CUDA_BAD_ARGUMENT,
			"a batch needs a stream, a copy, and one attribute that asks for the stream's order");
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < count; j++) {
			if (i != j && (spans_overlap(to[i], sizes[i], to[j], sizes[j]) ||
				       spans_overlap(to[i], sizes[i], from[j], sizes[j])))
				return fake_violate(FAKE_CUDA_RACE,
						    "race: copy %zu of a batch writes what copy %zu uses", i,
						    j);
		}
	}

	cudaError_t status = cudaSuccess;

	for (size_t i = 0; status == cudaSuccess && i < count; i++) {
		struct request request = linear(to[i], from[i], sizes[i], cudaMemcpyDefault);

		status = copy(&request, stream);
	}
	return status;
}

/* NOLINTBEGIN(readability-non-const-parameter): CUDA's signature */
cudaError_t cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *sizes, size_t count,
				 struct cudaMemcpyAttributes *attributes, size_t *attribute_starts,
				 size_t attribute_count, cudaStream_t stream)
/* NOLINTEND(readability-non-const-parameter) */
{
	bool in_stream_order = attribute_count == 1 && attribute_starts[0] == 0 &&
			       attributes->srcAccessOrder == cudaMemcpySrcAccessOrderStream;

	return FAKE_CALL(copy_batch(to, from, sizes, count, in_stream_order, stream));
}
