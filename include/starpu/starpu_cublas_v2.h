/* The handle for the API of <cublas_v2.h>. */
#ifndef RILL_STARPU_CUBLAS_V2_H
#define RILL_STARPU_CUBLAS_V2_H

#include <starpu_cublas.h>

#ifdef STARPU_USE_CUDA

#include <cublas_v2.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It enqueues on the calling worker's stream. NULL, with a message, if there is none to be had. */
cublasHandle_t starpu_cublas_get_local_handle(void);

#ifdef __cplusplus
}
#endif

#endif
#endif
