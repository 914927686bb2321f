/* Timing a stretch of a stream's work on the device. For the stream's owner. */
#ifndef RILL_DEVICE_STOPWATCH_H
#define RILL_DEVICE_STOPWATCH_H

#include <stddef.h>
#include <stdint.h>

struct stream;

/* Where a time goes. `amount` is the caller's. */
struct timing {
	void (*record)(void *subject, uint64_t nanoseconds, size_t amount);
	void *subject;
	size_t amount;
};

struct stopwatch {
	void *start, *stop; /* made at first use */
	uint64_t marker;    /* the one that follows `stop`; 0 while the watch is free */
	struct timing timing;
};

/* NULL if none is to be had: a timing is never worth a wait or an error. */
struct stopwatch *stopwatch_start(struct stream *stream);

/* Takes NULL. */
void stopwatch_stop(struct stopwatch *watch, struct stream *stream, struct timing timing);

/* Records the times that end by the marker, which has passed. */
void stopwatches_read(struct stream *stream, uint64_t marker);

void stopwatches_destroy(struct stream *stream);

#endif
