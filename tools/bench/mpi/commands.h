/* The benchmarks of rill-bench-mpi. All ranks call each, with rill-mpi running, and rank 0 prints. */
#ifndef RILL_BENCH_MPI_COMMANDS_H
#define RILL_BENCH_MPI_COMMANDS_H

#include "bench/measure.h"

#include <rill_mpi.h>

/* With `size` 0: a small, a middling and a large one in turn. */
void bench_chain(int hops, size_t size, bool with_homes);
void bench_busy(int hops);
void bench_skip(int tasks);
void bench_messages(int count);

static inline void wait_for_ranks(void *unused)
{
	(void)unused;
	require(rill_mpi_wait_all());
}

#endif
