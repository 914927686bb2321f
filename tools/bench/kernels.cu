#include "graph.h"
#include "kernels.h"

static __global__ void update(uint64_t *target, const uint64_t *a, const uint64_t *b, const uint64_t *c)
{
	uint64_t value = MIX(*target, 0);
	if (a)
		value = MIX(value, *a);
	if (b)
		value = MIX(value, *b);
	if (c)
		value = MIX(value, *c);
	*target = value;
}

void launch_update(cudaStream_t stream, uint64_t *target, const uint64_t *a, const uint64_t *b,
		   const uint64_t *c)
{
	update<<<1, 1, 0, stream>>>(target, a, b, c);
}

/* Noise within 0.5 of zero, and sqrt(order) more on the diagonal, which outweighs it. */
static __global__ void fill_matrix(double *matrix, size_t order)
{
	size_t threads = (size_t)gridDim.x * blockDim.x;
	for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < order * order; i += threads) {
		uint64_t hash = MIX(i, i >> 7);
		hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U;
		matrix[i] = (double)(hash >> 11) * 0x1p-53 - 0.5 +
			    (i / order == i % order ? sqrt((double)order) : 0);
	}
}

void launch_fill_matrix(cudaStream_t stream, double *matrix, size_t order)
{
	fill_matrix<<<4096, 256, 0, stream>>>(matrix, order);
}
