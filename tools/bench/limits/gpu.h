/* What the first GPU allows with no runtime in the way. rill is not started. */
#ifndef RILL_BENCH_LIMITS_GPU_H
#define RILL_BENCH_LIMITS_GPU_H

#include <rill_cuda.h>

enum { STREAM_COUNT = 4, KERNELS_PER_GRAPH = 1000 };

extern cudaStream_t streams[STREAM_COUNT];

/* Gives up, naming the call, unless `status` is 0. */
void require_call(int status, const char *call);

#define CUDA(call) require_call(rill_cuda_status(call), #call)

/* The median seconds of `enqueue` and the wait for it. `prepare`, unless NULL, is finished before each round.
 */
double time_on_gpu(const char *name, void (*prepare)(void *arg), void (*enqueue)(void *arg), void *arg);

/* `count` is a multiple of KERNELS_PER_GRAPH. */
void measure_launches(int count);
void measure_copies(size_t bytes);

/* Order 0: the largest power of two, up to 32768, that fits the device. */
void measure_algebra(int order);

#endif
