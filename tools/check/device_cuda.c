#include "device.h"

#include <rill_cuda.h>

int device_select(int node)
{
	rill_node_info info;
	int status = rill_get_node(node, &info);
	return status ? status : rill_cuda_status(cudaSetDevice(info.ordinal));
}

int device_allocate(int node, void **ptr, size_t size)
{
	if (node == RILL_HOST)
		return rill_cuda_status(cudaHostAlloc(ptr, size, cudaHostAllocPortable));
	int status = device_select(node);
	return status ? status : rill_cuda_status(cudaMalloc(ptr, size));
}

int device_free(int node, void *ptr)
{
	if (node == RILL_HOST)
		return rill_cuda_status(cudaFreeHost(ptr));
	int status = device_select(node);
	return status ? status : rill_cuda_status(cudaFree(ptr));
}

/* Not the default stream, which could order the work with rill's and so hide a missing wait. */
static int open_stream(cudaStream_t *stream)
{
	return rill_cuda_status(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
}

/* `status` is that of the work enqueued. */
static int finish_stream(cudaStream_t stream, int status)
{
	cudaError_t finished = cudaStreamSynchronize(stream);
	cudaError_t destroyed = cudaStreamDestroy(stream);
	return status ? status : rill_cuda_status(finished != cudaSuccess ? finished : destroyed);
}

int device_copy(int node, void *to, const void *from, size_t size)
{
	cudaStream_t stream;
	int status = device_select(node);
	if (!status)
		status = open_stream(&stream);
	if (status)
		return status;
	status = rill_cuda_status(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream));
	return finish_stream(stream, status);
}

int device_wait(void *stream)
{
	return rill_cuda_status(cudaStreamSynchronize(stream));
}

int device_run(const struct work *work)
{
	cudaStream_t stream;
	int status = open_stream(&stream);
	return status ? status : finish_stream(stream, device_launch(stream, work));
}
