/* Reports, memory and random numbers for the rest of the fake. */
#include "internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 512 };

static uint64_t random_state;

void fake_die(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	fprintf(stderr, "fake CUDA: %s\n", message);
	abort();
}

cudaError_t fake_violate(enum fake_cuda_violation kind, const char *format, ...)
{
	if (!fake.config.tolerate_violations) {
		char message[MESSAGE_SIZE];
		va_list args;

		va_start(args, format);
		vsnprintf(message, sizeof message, format, args);
		va_end(args);
		fake_die("%s on thread %d, seed %llu: %s", fake_thread.function, fake_thread.number,
			 (unsigned long long)fake.config.seed, message);
	}
	fake.stats.violations++;
	fake.stats.violations_of[kind]++;
	if (kind == FAKE_CUDA_BAD_HANDLE || kind == FAKE_CUDA_WRONG_DEVICE)
		return cudaErrorInvalidResourceHandle;
	return cudaErrorInvalidValue;
}

void *fake_zeroed(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		fake_die("out of host memory");
	return memory;
}

void *fake_reserve(void *items, size_t *capacity, size_t count, size_t item_size)
{
	if (count <= *capacity)
		return items;

	size_t larger = count > 2 * *capacity ? count : 2 * *capacity;
	void *moved = fake_zeroed(larger * item_size);

	if (items)
		memcpy(moved, items, *capacity * item_size);
	free(items);
	*capacity = larger;
	return moved;
}

void fake_seed(uint64_t seed)
{
	random_state = seed;
}

/* SplitMix64, which gives unrelated sequences for neighbouring seeds. */
uint64_t fake_random_below(uint64_t bound)
{
	random_state += UINT64_C(0x9e3779b97f4a7c15);

	uint64_t bits = random_state;

	bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
	return (bits ^ (bits >> 31)) % bound;
}
