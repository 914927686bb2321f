/* Turning the CUDA runtime's statuses into rill's. */
#ifndef RILL_CUDA_STATUS_H
#define RILL_CUDA_STATUS_H

#include "base/error.h"
#include <cuda_runtime_api.h>

/* Also clears the thread's last error, so that no codelet is blamed for it. */
static inline int check(cudaError_t error, const char *what)
{
	if (likely(error == cudaSuccess))
		return 0;
	cudaGetLastError();
	return rill_fail(error == cudaErrorMemoryAllocation ? -ENOMEM : -EIO, "%s: %s (%s)", what,
			 cudaGetErrorString(error), cudaGetErrorName(error));
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

/* For a call whose failure leaves nothing to be done. */
static inline void ignore(cudaError_t error)
{
	if (error != cudaSuccess)
		cudaGetLastError();
}

#endif
