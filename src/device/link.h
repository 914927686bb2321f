/* How fast data goes from one node to another, learnt from the copies that the program needs anyway. */
#ifndef RILL_DEVICE_LINK_H
#define RILL_DEVICE_LINK_H

#include "base/series.h"
#include "device/stopwatch.h"
#include <rill.h>
#include <stdbool.h>

/* Nanoseconds a MiB. The link from the host to itself is the way through pageable memory. */
struct link {
	struct series time;
	_Atomic uint32_t copies;
};

void links_start(void);
void links_stop(void);

/* NULL if there was no memory for the table. */
struct link *link_between(int from, int to);

/* Whether to time this copy. */
bool link_wants_sample(struct link *link, size_t bytes);

/* A timing's `record`, whose amount is the bytes. */
void link_record(void *link, uint64_t nanoseconds, size_t bytes);

/* A guess, until the link has been timed. */
uint64_t link_time(int from, int to, size_t bytes);
rill_link_info link_describe(int from, int to);

#endif
