#include "starpu/frame.h"

int wait_for_local_stream(const rill_call *call)
{
#ifdef STARPU_USE_CUDA
	cudaError_t error = call->node == RILL_HOST ? cudaSuccess : cudaStreamSynchronize(call->stream);
	if (error != cudaSuccess)
		return rill_fail(-EIO, "its work on the device failed: %s", cudaGetErrorString(error));
#else
	(void)call;
#endif
	return 0;
}
