/* The Cholesky example on several fake GPUs, to count how a policy shares out its work and moves its tiles.
 *
 * Kernels and copies take as long as they would with tiles of order 4096, at 55 TFLOP/s and 50 GB/s. The
 * tiles themselves are small, and the kernels only declare their accesses. */
#ifndef RILL_TESTS_SPREAD_H
#define RILL_TESTS_SPREAD_H

#include <stdbool.h>
#include <stdint.h>

struct spread_case {
	const char *policy;
	int devices, tiles;
	bool priorities, real_time;
	bool fast_links; /* 450 GB/s */
	uint64_t seed;
};

struct spread {
	double most_work, least_work; /* of any device, as a share of the mean */
	double tiles_in, tiles_out, tiles_between;
	double busy; /* the mean share of the time that a device runs kernels; meaningful in real time only */
};

/* Starts rill, with no timings of codelets, and stops it. Returns 0 or one of rill's errors. */
int spread_measure(const struct spread_case *given, struct spread *result);

static inline double spread_tiles_moved(const struct spread *spread)
{
	return spread->tiles_in + spread->tiles_out + spread->tiles_between;
}

#endif
