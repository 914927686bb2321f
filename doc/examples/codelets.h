/* The four steps of a tiled Cholesky factorisation. Each has a CPU version when built with HAVE_BLAS, and
 * a CUDA version when built with HAVE_CUBLAS. */
#ifndef EXAMPLES_CODELETS_H
#define EXAMPLES_CODELETS_H

#include <rill.h>

extern const rill_codelet potrf_codelet; /* (A, info): A = L, where L L' = A; `info` is LAPACK's verdict */
extern const rill_codelet trsm_codelet;  /* (L, B):    B = B inverse(L') */
extern const rill_codelet syrk_codelet;  /* (A, C):    C = C - A A' */
extern const rill_codelet gemm_codelet;  /* (A, B, C): C = C - A B' */

/* Call once rill is running, and before timing anything: sets the libraries up on every worker. */
int codelets_prepare(void);

#endif
