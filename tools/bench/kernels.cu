#include "graph.h"
#include "kernels.h"
#include "mix.h"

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

static __global__ void stir(uint32_t *block, const uint32_t *seed, uint32_t *digest)
{
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
	block[i] = stirred(block[i], *seed);
	if (i < DIGEST_LENGTH)
		digest[i] = block[i];
}

void launch_stir(cudaStream_t stream, uint32_t *block, const uint32_t *seed, uint32_t *digest)
{
	stir<<<BLOCK_LENGTH / 256, 256, 0, stream>>>(block, seed, digest);
}

static __global__ void walk(uint32_t *seed, const uint32_t *digest, const uint32_t *neighbour)
{
	*seed = walked(*seed, digest, neighbour);
}

void launch_walk(cudaStream_t stream, uint32_t *seed, const uint32_t *digest, const uint32_t *neighbour)
{
	walk<<<1, 1, 0, stream>>>(seed, digest, neighbour);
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
