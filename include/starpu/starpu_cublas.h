/* cuBLAS on every CUDA worker. With no such worker there is nothing to do, and cuBLAS is not loaded. */
#ifndef RILL_STARPU_CUBLAS_H
#define RILL_STARPU_CUBLAS_H

#include <starpu_config.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes each worker's handle, and readies the API of <cublas.h> to use the worker's stream. */
void starpu_cublas_init(void);
void starpu_cublas_shutdown(void);

/* Points the API of <cublas.h> at the calling worker's stream. */
void starpu_cublas_set_stream(void);

#ifdef __cplusplus
}
#endif

#endif
