#ifndef RILL_BENCH_GRAIN_H
#define RILL_BENCH_GRAIN_H

#include "overhead.h"

struct grain_point {
	double grain_us, efficiency;
};

/* The grain from which the efficiency stays at 50% or more, interpolated on a logarithmic axis. The points
 * are in order of grain. It is the first grain if all reach 50%, and infinite if the last does not. */
double grain_at_half(const struct grain_point *points, int count);

/* Reads [ROUND_US], how long each thread is busy in a round, and nothing more. */
double take_round_us(struct operands *operands);

/* Reports the efficiency at each grain, and then grain_at_half(). */
void measure_grains(const struct runner *runner, const char *name, double round_us);

#endif
