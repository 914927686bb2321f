#include "kernels.h"

enum { THREADS = 256, TOO_MANY_THREADS = 4096 };

__device__ static uint64_t nanoseconds()
{
	uint64_t time;

	asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
	return time;
}

__global__ static void run_update(struct update update)
{
	uint64_t end = nanoseconds() + UINT64_C(1000) * update.step.microseconds;

	while (nanoseconds() < end)
		continue;
	__syncthreads();
	for (size_t i = threadIdx.x; i < update.count; i += THREADS)
		update_element(&update, i);
}

__global__ static void store_one(int *ptr)
{
	*ptr = 1;
}

void launch_update(cudaStream_t stream, const struct update *update)
{
	run_update<<<1, THREADS, 0, stream>>>(*update);
}

void launch_fault(cudaStream_t stream)
{
	store_one<<<1, 1, 0, stream>>>(nullptr);
}

void launch_badly(cudaStream_t stream)
{
	store_one<<<1, TOO_MANY_THREADS, 0, stream>>>(nullptr);
}
