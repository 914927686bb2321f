/* The benchmarks' kernels. A launch's error is left for cudaGetLastError(). */
#ifndef RILL_BENCH_KERNELS_H
#define RILL_BENCH_KERNELS_H

#include <cuda_runtime_api.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One step of a graph, in one thread. Inputs that the step lacks are NULL. */
void launch_update(cudaStream_t stream, uint64_t *target, const uint64_t *a, const uint64_t *b,
		   const uint64_t *c);

/* The computations of mix.h. A walk takes one thread. */
void launch_stir(cudaStream_t stream, uint32_t *block, const uint32_t *seed, uint32_t *digest);
void launch_walk(cudaStream_t stream, uint32_t *seed, const uint32_t *digest, const uint32_t *neighbour);

/* Writes a square matrix whose lower half is that of a positive definite one. */
void launch_fill_matrix(cudaStream_t stream, double *matrix, size_t order);

#ifdef __cplusplus
}
#endif

#endif
