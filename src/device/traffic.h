/* What has been copied from each node to each other, and evicted from each. A thread that drives a device
 * counts in a ledger of its own. The others, whose every copy is a system call, share one. */
#ifndef RILL_DEVICE_TRAFFIC_H
#define RILL_DEVICE_TRAFFIC_H

#include <stddef.h>
#include <stdint.h>

struct traffic {
	uint64_t copies, bytes;
};

/* Any thread. A copy counts between its two ends, whichever way it takes. */
void traffic_count_copy(int from, int to, size_t bytes);
void traffic_count_eviction(int node);

/* Totals since the start, for any thread. */
struct traffic traffic_between(int from, int to);
uint64_t traffic_evictions(int node);

/* After the workers have stopped. */
void traffic_stop(void);

#endif
