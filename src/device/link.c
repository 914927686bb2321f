#include "device/link.h"

#include "base/clock.h"
#include "device/node.h"
#include <stdlib.h>

enum { MIB = 1 << 20, SMALLEST_SAMPLE = 256 << 10, SAMPLE_INTERVAL = 32 };

/* 25 GB/s, and 8 through pageable memory. */
#define GUESS (40 * MICROSECOND)
#define PAGEABLE_GUESS (130 * MICROSECOND)
#define LATENCY (2 * MICROSECOND)
#define LONGEST_COPY 1e15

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

/* One sample may be of a first copy, which sets things up. */
static bool is_measured(int from, int to)
{
	const struct link *link = link_between(from, to);
	return link && load_acquire(&link->time.count) > 1;
}

static uint64_t time_per_mib(int from, int to)
{
	if (is_measured(from, to))
		return load_relaxed(&link_between(from, to)->time.estimate);
	return from == to ? PAGEABLE_GUESS : GUESS;
}

static rill_link_info describe_hop(int from, int to)
{
	return (rill_link_info){ .bandwidth = (double)MIB * SECOND / (double)time_per_mib(from, to),
				 .latency = LATENCY,
				 .measured = is_measured(from, to) };
}

rill_link_info link_describe(int from, int to)
{
	if (node_route(from, to) != RILL_ROUTE_HOST_STAGE)
		return describe_hop(from, to);
	rill_link_info out = describe_hop(from, RILL_HOST), in = describe_hop(RILL_HOST, to);
	return (rill_link_info){ .bandwidth = 1 / (1 / out.bandwidth + 1 / in.bandwidth),
				 .latency = out.latency + in.latency,
				 .measured = out.measured && in.measured };
}

static uint64_t hop_time(int from, int to, size_t bytes)
{
	double time = (double)time_per_mib(from, to) * (double)bytes / MIB;
	return LATENCY + (time < LONGEST_COPY ? (uint64_t)time : (uint64_t)LONGEST_COPY);
}

uint64_t link_time(int from, int to, size_t bytes)
{
	if (node_route(from, to) == RILL_ROUTE_HOST_STAGE)
		return hop_time(from, RILL_HOST, bytes) + hop_time(RILL_HOST, to, bytes);
	return hop_time(from, to, bytes);
}
