/* cuSOLVER's dense part on every CUDA worker, in the manner of starpu_cublas.h. */
#ifndef RILL_STARPU_CUSOLVER_H
#define RILL_STARPU_CUSOLVER_H

#include <starpu_config.h>

#ifdef STARPU_USE_CUDA
#include <cusolverDn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

void starpu_cusolver_init(void);
void starpu_cusolver_shutdown(void);

#ifdef STARPU_USE_CUDA
struct cusolverDnContext *starpu_cusolverDn_get_local_handle(void);

/* Ends the program, as its callers expect. */
void starpu_cusolver_report_error(const char *function, const char *file, int line, int status);
#define STARPU_CUSOLVER_REPORT_ERROR(status)                                                                 \
	starpu_cusolver_report_error(__func__, __FILE__, __LINE__, status)
#endif

#ifdef __cplusplus
}
#endif

#endif
