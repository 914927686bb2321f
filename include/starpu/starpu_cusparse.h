/* cuSPARSE on every CUDA worker, in the manner of starpu_cublas.h. */
#ifndef RILL_STARPU_CUSPARSE_H
#define RILL_STARPU_CUSPARSE_H

#include <starpu_config.h>

#if defined(STARPU_USE_CUDA) && __has_include(<cusparse.h>)
/* The header uses its own deprecated types, and every StarPU program includes it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <cusparse.h>
#pragma GCC diagnostic pop
#endif

#ifdef __cplusplus
extern "C" {
#endif

void starpu_cusparse_init(void);
void starpu_cusparse_shutdown(void);

#ifdef STARPU_USE_CUDA
struct cusparseContext *starpu_cusparse_get_local_handle(void);
#endif

#ifdef __cplusplus
}
#endif

#endif
