/* Seeded random numbers, the same on every machine. Draw once a statement: C leaves open the order of
 * arguments and initialisers, and a seed must mean the same program to every compiler. */
#ifndef CHECK_RANDOM_H
#define CHECK_RANDOM_H

#include "work.h"

struct random {
	uint64_t state;
};

static inline uint64_t random_word(struct random *random)
{
	return scramble(scramble(random->state++));
}

static inline unsigned random_below(struct random *random, size_t limit)
{
	return limit > 1 ? (unsigned)(random_word(random) % limit) : 0;
}

/* Both ends included. */
static inline size_t random_between(struct random *random, size_t low, size_t high)
{
	return low + random_below(random, high - low + 1);
}

static inline bool random_chance(struct random *random, unsigned percent)
{
	return random_below(random, 100) < percent;
}

#define RANDOM_PICK(random, choices) ((choices)[random_below(random, sizeof(choices) / sizeof *(choices))])

#endif
