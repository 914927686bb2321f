/* Streams, and the rule that each has one owner. */
#include "internal.h"

#include <stdlib.h>

static cudaStream_t newest;
static cudaStream_t default_streams[FAKE_CUDA_MAX_DEVICES];
static cudaStream_t *slots;
static size_t slot_count, slot_capacity;
static int created;

static bool is_forgotten(cudaStream_t stream)
{
	return stream->destroyed && fake_clock_get(&stream->tail.clock, stream->slot) <=
					    fake_clock_get(&fake_host_clock, stream->slot);
}

static size_t take_slot(void)
{
	for (size_t slot = 0; slot < slot_count; slot++) {
		if (is_forgotten(slots[slot])) {
			fake_clock_free(&slots[slot]->tail.clock);
			return slot;
		}
	}
	slots = fake_reserve(slots, &slot_capacity, slot_count + 1, sizeof(cudaStream_t));
	return slot_count++;
}

static cudaStream_t new_stream(int number, int device)
{
	cudaStream_t stream = fake_zeroed(sizeof *stream);

	stream->older = newest;
	stream->slot = take_slot();
	stream->number = number;
	stream->device = device;
	slots[stream->slot] = stream;
	newest = stream;
	return stream;
}

cudaStream_t fake_next_lane(cudaStream_t lane)
{
	if (!lane->next_lane) {
		lane->next_lane = new_stream(lane->number, lane->device);
		lane->next_lane->priority = lane->priority;
	}
	return lane->next_lane;
}

static cudaStream_t or_default(cudaStream_t stream)
{
	if (stream)
		return stream;
	if (!default_streams[fake_thread.device])
		default_streams[fake_thread.device] = new_stream(0, fake_thread.device);
	return default_streams[fake_thread.device];
}

static cudaError_t check_alive(cudaStream_t stream)
{
	if (stream->destroyed)
		return fake_violate(FAKE_CUDA_BAD_HANDLE, "stream %d has been destroyed", stream->number);
	return fake_device_status(stream->device);
}

cudaError_t fake_claim_stream(cudaStream_t *stream)
{
	cudaStream_t claimed = or_default(*stream);

	*stream = claimed;
	if (claimed->number && !claimed->owner)
		claimed->owner = fake_thread.number;
	if (claimed->number && claimed->owner != fake_thread.number)
		fake_violate(FAKE_CUDA_SHARED_STREAM, "stream %d belongs to thread %d", claimed->number,
			     claimed->owner);
	return check_alive(claimed);
}

void fake_join_device(struct fake_point *point, int device)
{
	for (size_t slot = 0; slot < slot_count; slot++) {
		if (slots[slot]->device == device)
			fake_point_join(point, &slots[slot]->tail);
	}
}

void fake_reset_streams(void)
{
	while (newest) {
		cudaStream_t stream = newest;

		newest = stream->older;
		fake_clock_free(&stream->tail.clock);
		fake_nodes_free(&stream->frontier);
		free(stream);
	}
	for (int device = 0; device < FAKE_CUDA_MAX_DEVICES; device++)
		default_streams[device] = NULL;
	slot_count = 0;
	created = 0;
}

static cudaError_t create(cudaStream_t *stream, unsigned flags, int priority)
{
	cudaError_t status = fake_device_status(fake_thread.device);

	if (status != cudaSuccess)
		return status;
	if (flags != cudaStreamNonBlocking)
		return fake_violate(FAKE_CUDA_BLOCKING_STREAM, "the default stream would serialise this one");
	*stream = new_stream(++created, fake_thread.device);
	(*stream)->priority = priority;
	fake.stats.streams++;
	return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
	return FAKE_CALL(create(stream, flags, 0));
}

/* A priority is a hint, so it constrains nothing here. */
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
	return FAKE_CALL(create(stream, flags, priority));
}

/* Its work still runs. */
static cudaError_t destroy(cudaStream_t stream)
{
	if (!stream || stream->destroyed)
		return fake_violate(FAKE_CUDA_BAD_HANDLE, "the stream is null or already destroyed");
	if (stream->capture)
		return fake_violate(FAKE_CUDA_BAD_HANDLE, "stream %d is still capturing", stream->number);
	for (cudaStream_t lane = stream; lane; lane = lane->next_lane)
		lane->destroyed = true;
	fake.stats.streams--;
	return fake_device_status(stream->device);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
	return FAKE_RELEASE(destroy(stream));
}

static cudaError_t observe(cudaStream_t stream, cudaError_t (*how)(const struct fake_point *, int))
{
	cudaError_t status = check_alive(stream);

	if (status == cudaSuccess && stream->capture)
		return fake_spoil_capture(stream, cudaErrorStreamCaptureUnsupported);
	return status != cudaSuccess ? status : how(&stream->tail, stream->device);
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
	return FAKE_WAIT(or_default(stream)->device, observe(or_default(stream), fake_poll));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
	return FAKE_WAIT(or_default(stream)->device, observe(or_default(stream), fake_await));
}
