/* Runs work on the virtual clock.
 *
 * Work is given its end time when it is enqueued: after all that it must follow, plus a random delay.
 * Running it in order of end time therefore respects streams and events, and nothing else. Only a query
 * or a synchronise moves the clock, unless it follows real time. */
#include "internal.h"

#include <stdlib.h>
#include <time.h>

enum {
	SHORT_DELAY = 4000, /* nanoseconds */
	LONG_DELAY = 200000,
	LONG_DELAY_ODDS = 16,
	POLL_STEP = 4000,
	POLL_SHARE = 8, /* a poll also covers an eighth of what remains, so that long work takes few polls */
};

static struct fake_work **heap; /* the earliest end first */
static size_t heap_count, heap_capacity;
static uint64_t last_serial;
static uint64_t real_origin;

static bool ends_before(const struct fake_work *a, const struct fake_work *b)
{
	return a->end_time != b->end_time ? a->end_time < b->end_time : a->serial < b->serial;
}

static void push(struct fake_work *work)
{
	size_t hole = heap_count++;

	heap = fake_reserve(heap, &heap_capacity, heap_count, sizeof(struct fake_work *));
	for (; hole > 0 && ends_before(work, heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
		heap[hole] = heap[(hole - 1) / 2];
	heap[hole] = work;
}

static struct fake_work *pop(void)
{
	struct fake_work *first = heap[0];
	struct fake_work *last = heap[--heap_count];
	size_t hole = 0;

	for (size_t child = 1; child < heap_count; child = 2 * hole + 1) {
		if (child + 1 < heap_count && ends_before(heap[child + 1], heap[child]))
			child++;
		if (ends_before(last, heap[child]))
			break;
		heap[hole] = heap[child];
		hole = child;
	}
	heap[hole] = last;
	return first;
}

struct fake_work *fake_work_create(size_t pointers, size_t arg_size)
{
	size_t alignment = _Alignof(max_align_t);
	size_t header = sizeof(struct fake_work) + pointers * sizeof(void *);
	size_t arg_offset = (header + alignment - 1) / alignment * alignment;
	struct fake_work *work = fake_zeroed(arg_offset + arg_size);

	work->data = (void **)(work + 1);
	work->arg = (char *)work + arg_offset;
	return work;
}

void fake_enqueue(cudaStream_t stream, struct fake_work *work, uint64_t nanoseconds)
{
	uint64_t now = fake.stats.nanoseconds;
	uint64_t ready = stream->tail.time > now ? stream->tail.time : now;
	uint64_t delay = fake_random_below(fake_random_below(LONG_DELAY_ODDS) ? SHORT_DELAY : LONG_DELAY);

	work->device = stream->device;
	work->serial = ++last_serial;
	work->end_time = ready + 1 + delay + nanoseconds;
	stream->tail.time = work->end_time;
	fake_clock_set(&stream->tail.clock, stream->slot, work->serial);
	push(work);
}

static void run(const struct fake_work *work)
{
	if (fake_device_status(work->device) != cudaSuccess)
		return;
	if (work->faults) {
		fake_lose_device(work->device, cudaErrorIllegalAddress);
		return;
	}
	if (work->run)
		work->run(work->data, work->arg);
	fake.stats.kernels_run += work->is_kernel;
}

static void advance_to(uint64_t time)
{
	while (heap_count && heap[0]->end_time <= time) {
		struct fake_work *work = pop();

		run(work);
		free(work);
	}
	if (time > fake.stats.nanoseconds)
		fake.stats.nanoseconds = time;
}

void fake_follow_real_time(void)
{
	struct timespec time;

	if (!fake.config.real_time || fake.paused || clock_gettime(CLOCK_MONOTONIC, &time) != 0)
		return;

	uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;

	if (!real_origin)
		real_origin = now;
	advance_to(now - real_origin);
}

cudaError_t fake_poll(const struct fake_point *point, int device)
{
	uint64_t now = fake.stats.nanoseconds;

	if (point->time > now && !fake.paused && !fake.config.real_time)
		advance_to(now + 1 + fake_random_below(POLL_STEP) + (point->time - now) / POLL_SHARE);
	if (fake_device_status(device) != cudaSuccess)
		return fake_device_status(device);
	if (point->time > fake.stats.nanoseconds)
		return cudaErrorNotReady;
	if (fake_random_below(100) < fake.config.not_ready_percent) {
		fake.stats.false_not_ready++;
		return cudaErrorNotReady;
	}
	fake_clock_join(&fake_host_clock, &point->clock);
	return cudaSuccess;
}

cudaError_t fake_await(const struct fake_point *point, int device)
{
	/* The point may move on, or be destroyed, during a pause. */
	struct fake_point target = { 0 };

	fake_point_assign(&target, point);
	if (target.time > fake.stats.nanoseconds) {
		fake_wait_while_paused();
		advance_to(target.time);
	}
	if (fake_device_status(device) == cudaSuccess)
		fake_clock_join(&fake_host_clock, &target.clock);
	fake_clock_free(&target.clock);
	return fake_device_status(device);
}

void fake_drain(void)
{
	while (heap_count)
		advance_to(heap[0]->end_time);
}

void fake_reset_timeline(void)
{
	while (heap_count)
		free(heap[--heap_count]);
	last_serial = real_origin = 0;
}
