#include "device/stopwatch.h"

#include "device/node.h"

static bool provide(const struct node *node, void **timer)
{
	void *made = NULL;
	if (!*timer && !node->driver->timer_create(node->device.ordinal, &made))
		*timer = made;
	return *timer;
}

struct stopwatch *stopwatch_start(struct stream *stream)
{
	const struct node *node = stream->node;
	struct stopwatch *watch = stream->watches, *end = watch + STOPWATCHES;
	while (watch < end && watch->marker)
		watch++;
	bool started = watch < end && provide(node, &watch->start) && provide(node, &watch->stop) &&
		       !node->driver->event_record(watch->start, stream->handle);
	return started ? watch : NULL;
}

void stopwatch_stop(struct stopwatch *watch, struct stream *stream, struct timing timing)
{
	if (!watch || stream->node->driver->event_record(watch->stop, stream->handle))
		return;
	watch->marker = stream_fence(stream).marker;
	watch->timing = timing;
}

void stopwatches_read(struct stream *stream, uint64_t marker)
{
	for (struct stopwatch *watch = stream->watches; watch < stream->watches + STOPWATCHES; watch++) {
		if (!watch->marker || watch->marker > marker)
			continue;
		uint64_t nanoseconds = 0;
		if (!fence_lost((struct fence){ stream, watch->marker }) &&
		    !stream->node->driver->timer_read(watch->start, watch->stop, &nanoseconds))
			watch->timing.record(watch->timing.subject, nanoseconds, watch->timing.amount);
		watch->marker = 0;
	}
}

void stopwatches_destroy(struct stream *stream)
{
	for (const struct stopwatch *watch = stream->watches; watch < stream->watches + STOPWATCHES;
	     watch++) {
		if (watch->start)
			stream->node->driver->event_destroy(watch->start);
		if (watch->stop)
			stream->node->driver->event_destroy(watch->stop);
	}
}
