/* The two computations of the mixed benchmark, as CPUs and GPUs both compile them. */
#ifndef RILL_BENCH_MIX_H
#define RILL_BENCH_MIX_H

#include <stdint.h>

#ifdef __CUDACC__
#define ON_EITHER __host__ __device__
#else
#define ON_EITHER
#endif

enum { BLOCK_LENGTH = 1 << 18, DIGEST_LENGTH = 32, STIR_ROUNDS = 48, WALK_STEPS = 100000 };

static inline ON_EITHER uint32_t stirred_once(uint32_t element, uint32_t seed)
{
	return (element ^ element >> 15) * 0x2C1B3C6DU + seed;
}

/* The elements of a block are independent of each other, which suits a GPU. */
static inline ON_EITHER uint32_t stirred(uint32_t element, uint32_t seed)
{
	for (int round = 0; round < STIR_ROUNDS; round++)
		element = stirred_once(element, seed);
	return element;
}

/* Each step depends on the one before, and branches on it, which suits a CPU. */
static inline ON_EITHER uint32_t walked(uint32_t seed, const uint32_t *digest, const uint32_t *neighbour)
{
	for (uint32_t step = 0; step < WALK_STEPS; step++) {
		if (seed & 1 << 9)
			seed += digest[seed >> 27] + step;
		else if (seed & 1 << 17)
			seed ^= neighbour[seed >> 27];
		else
			seed = seed * 0x297A2D39U + step;
		seed = seed << 7 | seed >> 25;
	}
	return seed;
}

#endif
