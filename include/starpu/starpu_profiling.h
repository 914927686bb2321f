/* Arithmetic on times. rill has no profiling calls. */
#ifndef RILL_STARPU_PROFILING_H
#define RILL_STARPU_PROFILING_H

#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

struct timespec;

double starpu_timing_timespec_to_us(struct timespec *time);
double starpu_timing_timespec_delay_us(struct timespec *start, struct timespec *end);

#ifdef __cplusplus
}
#endif

#endif
