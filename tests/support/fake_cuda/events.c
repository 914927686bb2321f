/* Events. A record copies its stream's point, and a wait joins that copy, so neither is queued as work. */
#include "internal.h"

#include <stdlib.h>

struct CUevent_st {
	struct CUevent_st *older;
	struct fake_point point; /* of the latest record; at first, before everything */
	int stream_number;       /* or -1 until it is recorded */
	uint64_t stamp;          /* when the stream came, or will come, to that record */
	struct fake_mark mark;
	int device;
	bool timed, destroyed;
};

static cudaEvent_t newest;

void fake_reset_events(void)
{
	while (newest) {
		cudaEvent_t event = newest;

		newest = event->older;
		fake_clock_free(&event->point.clock);
		fake_nodes_free(&event->mark.frontier);
		free(event);
	}
}

static cudaError_t create(cudaEvent_t *event, unsigned flags)
{
	cudaError_t status = fake_device_status(fake_thread.device);

	if (status != cudaSuccess)
		return status;
	if (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming))
		return fake_violate(FAKE_CUDA_BAD_ARGUMENT, "unknown flags %#x", flags);
	*event = fake_zeroed(sizeof **event);
	**event = (struct CUevent_st){ .older = newest,
				       .stream_number = -1,
				       .device = fake_thread.device,
				       .timed = !(flags & cudaEventDisableTiming) };
	newest = *event;
	fake.stats.events++;
	return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
	return FAKE_CALL(create(event, flags));
}

static cudaError_t check_alive(cudaEvent_t event)
{
	if (event && !event->destroyed)
		return fake_device_status(event->device);
	fake_violate(FAKE_CUDA_BAD_HANDLE, "the event is null or has been destroyed");
	return cudaErrorInvalidResourceHandle;
}

static cudaError_t destroy(cudaEvent_t event)
{
	cudaError_t status = check_alive(event);

	if (event && !event->destroyed) {
		event->destroyed = true;
		fake_clock_free(&event->point.clock);
		fake_nodes_free(&event->mark.frontier);
		fake.stats.events--;
	}
	return status;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
	return FAKE_RELEASE(destroy(event));
}

static cudaError_t check_both(cudaEvent_t event, cudaStream_t *stream)
{
	cudaError_t status = check_alive(event);

	return status != cudaSuccess ? status : fake_claim_stream(stream);
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream)
{
	cudaError_t status = check_both(event, &stream);

	if (status != cudaSuccess)
		return status;
	if (event->device != stream->device)
		return fake_violate(FAKE_CUDA_WRONG_DEVICE,
				    "the event is on device %d, and stream %d on device %d", event->device,
				    stream->number, stream->device);
	if (stream->capture)
		return fake_capture_record(stream, &event->mark);
	event->mark.capture = 0;
	fake_point_assign(&event->point, &stream->tail);
	event->stream_number = stream->number;
	event->stamp =
		stream->tail.time > fake.stats.nanoseconds ? stream->tail.time : fake.stats.nanoseconds;
	fake_log(stream, (struct fake_cuda_entry){ .action = FAKE_CUDA_RECORD });
	return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
	return FAKE_CALL(record(event, stream));
}

static cudaError_t wait_event(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
	cudaError_t status = check_both(event, &stream);

	if (status != cudaSuccess)
		return status;
	if (flags)
		return fake_violate(FAKE_CUDA_BAD_ARGUMENT, "the flags must be 0");
	if (event->mark.capture)
		return fake_capture_wait(stream, &event->mark);
	if (stream->capture)
		return event->stream_number < 0 ? cudaSuccess
						: fake_spoil_capture(stream, cudaErrorStreamCaptureIsolation);
	if (!fake.config.ignore_waits)
		fake_point_join(&stream->tail, &event->point);
	fake_log(stream,
		 (struct fake_cuda_entry){ .action = FAKE_CUDA_WAIT, .event_stream = event->stream_number });
	return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
	return FAKE_CALL(wait_event(stream, event, flags));
}

static int device_of(cudaEvent_t event)
{
	return event ? event->device : fake_thread.device;
}

static cudaError_t observe(cudaEvent_t event, cudaError_t (*how)(const struct fake_point *, int))
{
	cudaError_t status = check_alive(event);

	if (status == cudaSuccess)
		status = fake_refuse_marked_event(&event->mark);
	return status != cudaSuccess ? status : how(&event->point, event->device);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
	return FAKE_WAIT(device_of(event), observe(event, fake_poll));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
	return FAKE_WAIT(device_of(event), observe(event, fake_await));
}

static cudaError_t elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
	cudaError_t status = check_alive(start);

	if (status != cudaSuccess || (status = check_alive(stop)) != cudaSuccess)
		return status;
	if (start->mark.capture || stop->mark.capture)
		return fake_refuse_marked_event(start->mark.capture ? &start->mark : &stop->mark);
	if (!start->timed || !stop->timed || start->stream_number < 0 || stop->stream_number < 0)
		return fake_violate(FAKE_CUDA_BAD_HANDLE, "an event has no timing, or was never recorded");
	if (start->device != stop->device)
		return fake_violate(FAKE_CUDA_WRONG_DEVICE, "the events are on different devices");
	if (start->point.time > fake.stats.nanoseconds || stop->point.time > fake.stats.nanoseconds)
		return cudaErrorNotReady;
	*milliseconds = (float)((double)stop->stamp - (double)start->stamp) * 1e-6F;
	return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
	return FAKE_CALL(elapsed(milliseconds, start, stop));
}
