#include "vendor.h"

#include "support/test.h"

#include <stdbool.h>
#include <stdlib.h>

atomic_int live_objects, stream_synchronisations, calls_until_failure;

atomic_bool is_capturing;

static _Thread_local int current_device;
static _Thread_local enum cudaStreamCaptureMode capture_mode;

static bool fails(void)
{
	return --calls_until_failure == 0;
}

static void *create(size_t size)
{
	ck_assert(!is_capturing || capture_mode == cudaStreamCaptureModeRelaxed);
	if (fails())
		return NULL;
	struct object *object = malloc(sizeof *object);
	ck_assert_ptr_nonnull(object);
	*object = (struct object){ .device = current_device, .size = size };
	live_objects++;
	return object;
}

static bool bind_to(void *handle, cudaStream_t stream)
{
	struct object *object = handle;
	object->stream = stream;
	object->times_bound++;
	return !fails();
}

static void destroy(void *pointer)
{
	ck_assert_int_eq(((struct object *)pointer)->device, current_device);
	free(pointer);
	live_objects--;
}

cudaError_t cudaSetDevice(int device)
{
	current_device = device;
	return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
	*device = current_device;
	return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
	return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error)
{
	return error == cudaSuccess ? "no error" : "an error";
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
	ck_assert_ptr_nonnull(stream);
	stream_synchronisations++;
	return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
	ck_assert_ptr_nonnull(stream);
	*pCaptureStatus = is_capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
	return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
	enum cudaStreamCaptureMode old = capture_mode;
	capture_mode = *mode;
	*mode = old;
	return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
	*devPtr = create(size);
	return *devPtr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void *devPtr)
{
	destroy(devPtr);
	return cudaSuccess;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
	return status == CUBLAS_STATUS_ALLOC_FAILED ? "no room" : "trouble";
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
	*handle = create(0);
	return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
	return bind_to(handle, streamId) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t workspaceSizeInBytes)
{
	ck_assert_uint_le(workspaceSizeInBytes, ((struct object *)workspace)->size);
	((struct object *)handle)->workspace = workspace;
	return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
	destroy(handle);
	return CUBLAS_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle)
{
	*handle = create(0);
	return *handle ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_ALLOC_FAILED;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId)
{
	return bind_to(handle, streamId) ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_ALLOC_FAILED;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle)
{
	destroy(handle);
	return CUSOLVER_STATUS_SUCCESS;
}
