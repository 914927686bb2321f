#include "device/link.h"

#include "base/clock.h"
#include "device/node.h"
#include <stdlib.h>

enum { MIB = 1 << 20, SMALLEST_SAMPLE = 256 << 10, SAMPLE_INTERVAL = 32 };

/* 25 GB/s, and 8 through pageable memory. */
#define GUESS (40 * MICROSECOND)
#define PAGEABLE_GUESS (130 * MICROSECOND)
#define LATENCY (2 * MICROSECOND)

static struct link *links;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void links_start(void)
{
	links = calloc((size_t)node_count * (size_t)node_count, sizeof *links);
}

void links_stop(void)
{
	free(links);
	links = NULL;
}

struct link *link_between(int from, int to)
{
	return links ? &links[from * node_count + to] : NULL;
}

bool link_wants_sample(struct link *link, size_t bytes)
{
	return link && bytes >= SMALLEST_SAMPLE &&
	       (load_relaxed(&link->time.count) < SERIES_LENGTH ||
		atomic_fetch_add_explicit(&link->copies, 1, memory_order_relaxed) % SAMPLE_INTERVAL == 0);
}

void link_record(void *link, uint64_t nanoseconds, size_t bytes)
{
	pthread_mutex_lock(&lock);
	series_add(&((struct link *)link)->time, (uint64_t)((double)nanoseconds * MIB / (double)bytes));
	pthread_mutex_unlock(&lock);
}

uint64_t link_time(int from, int to, size_t bytes)
{
	if (node_route(from, to) == RILL_ROUTE_HOST_STAGE)
		return link_time(from, RILL_HOST, bytes) + link_time(RILL_HOST, to, bytes);
	const struct link *link = link_between(from, to);
	uint64_t per_mib = link && load_relaxed(&link->time.count) > 1 ? load_relaxed(&link->time.estimate)
			   : from == to                                ? PAGEABLE_GUESS
								       : GUESS;
	return LATENCY + (uint64_t)((double)per_mib * (double)bytes / MIB);
}
