/* What a CUDA codelet needs. */
#ifndef RILL_STARPU_CUDA_H
#define RILL_STARPU_CUDA_H

#include <starpu_util.h>

/* A program that is built without the toolkit's headers in its path makes no use of CUDA. */
#if defined(STARPU_USE_CUDA) && __has_include(<cuda_runtime.h>)

#include <cuda.h>
#include <cuda_runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The calling worker's compute stream. */
cudaStream_t starpu_cuda_get_local_stream(void);

/* NULL unless the worker is a CUDA one. */
const struct cudaDeviceProp *starpu_cuda_get_device_properties(unsigned worker);

void starpu_cuda_set_device(unsigned devid);

/* With a stream these enqueue the copy and give -EAGAIN. Without one they finish it and give 0. */
int starpu_cuda_copy_async_sync(void *from, unsigned from_node, void *to, unsigned to_node, size_t size,
				cudaStream_t stream, enum cudaMemcpyKind kind);
int starpu_cuda_copy2d_async_sync(void *from, unsigned from_node, void *to, unsigned to_node, size_t width,
				  size_t rows, size_t from_pitch, size_t to_pitch, cudaStream_t stream,
				  enum cudaMemcpyKind kind);
int starpu_cuda_copy3d_async_sync(void *from, unsigned from_node, void *to, unsigned to_node, size_t width,
				  size_t rows, size_t from_pitch, size_t to_pitch, size_t planes,
				  size_t from_plane_pitch, size_t to_plane_pitch, cudaStream_t stream,
				  enum cudaMemcpyKind kind);

/* These end the program, as their callers expect. */
void starpu_cuda_report_error(const char *function, const char *file, int line, cudaError_t status);
void starpu_cublas_report_error(const char *function, const char *file, int line, int status);

#define STARPU_CUDA_REPORT_ERROR(status) starpu_cuda_report_error(__func__, __FILE__, __LINE__, status)
#define STARPU_CUBLAS_REPORT_ERROR(status) starpu_cublas_report_error(__func__, __FILE__, __LINE__, status)

#ifdef __cplusplus
}
#endif

#endif
#endif
