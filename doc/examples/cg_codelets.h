/* The steps of the conjugate-gradient method. A scalar is data like any vector, so on a GPU it stays there,
 * and no step waits for the host. */
#ifndef EXAMPLES_CG_CODELETS_H
#define EXAMPLES_CG_CODELETS_H

#include <rill.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each has its uses in the order in which they are named. `sign` is the task's argument, a double. */
extern const rill_codelet multiply; /* y = A x */
extern const rill_codelet dot;      /* s = x . y */
extern const rill_codelet step;     /* y += sign x s / t */
extern const rill_codelet turn;     /* y = x + y s / t */

int multiply_cuda(const rill_call *call);
int dot_cuda(const rill_call *call);
int step_cuda(const rill_call *call);
int turn_cuda(const rill_call *call);

#ifdef __cplusplus
}
#endif

#endif
