/* What a CUDA codelet needs from rill. */
#ifndef RILL_CUDA_H
#define RILL_CUDA_H

#include <cuda_runtime_api.h>
#include <rill.h>

/* The stream to launch on. The worker's device is current, and the task's inputs are ordered before
 * anything enqueued here. */
static inline cudaStream_t rill_cuda_stream(const rill_call *call)
{
	return (cudaStream_t)call->stream;
}

/* Turns a CUDA status into a codelet's result: `return rill_cuda_status(cudaGetLastError());`.
 * rill makes that check itself, but cannot see the errors of a statically linked CUDA runtime. */
static inline int rill_cuda_status(cudaError_t status)
{
	return status == cudaSuccess ? 0 : rill_fail(-EIO, "CUDA: %s", cudaGetErrorString(status));
}

#endif
