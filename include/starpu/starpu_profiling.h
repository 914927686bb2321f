/* Arithmetic on times, and the counts of copies. rill does not profile tasks or workers. */
#ifndef RILL_STARPU_PROFILING_H
#define RILL_STARPU_PROFILING_H

#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

struct timespec;

double starpu_timing_timespec_to_us(struct timespec *time);
double starpu_timing_timespec_delay_us(struct timespec *start, struct timespec *end);

/* A bus is one direction between two memory nodes. The last three give -1 if there is none. */
int starpu_bus_get_count(void);
int starpu_bus_get_id(int from, int to);
int starpu_bus_get_src(int bus);
int starpu_bus_get_dst(int bus);

struct starpu_profiling_bus_info {
	struct timespec start_time, total_time;
	long long transferred_bytes;
	int transfer_count;
};

/* What was copied since the last call for that bus, or since starpu_init(). `info` may be NULL. */
int starpu_bus_get_profiling_info(int bus, struct starpu_profiling_bus_info *info);

/* On standard error; the first only if STARPU_BUS_STATS is on. */
void starpu_profiling_bus_helper_display_summary(void);
void starpu_data_display_memory_stats(void);

#ifdef __cplusplus
}
#endif

#endif
