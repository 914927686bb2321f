/* What the oracle does on a device by itself. There are three forms: device_cuda.c with kernel.cu,
 * device_cuda.c with the tests' fake kernel, and device_none.c. Errors are reported as rill's are. */
#ifndef CHECK_DEVICE_H
#define CHECK_DEVICE_H

#include "work.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With `node` RILL_HOST, host memory that the kernels of every device can write. */
int device_allocate(int node, void **ptr, size_t size);
int device_free(int node, void *ptr);

/* Between the host and `node`, either way. Returns when the copy is complete. */
int device_copy(int node, void *to, const void *from, size_t size);

/* Enqueues the work on a stream of the current device. */
int device_launch(void *stream, const struct work *work);

int device_wait(void *stream);

/* Does the work on a stream of its own, and waits for it. */
int device_run(const struct work *work);

/* Makes the node's device the current one. Not for a worker's thread. */
int device_select(int node);

#ifdef __cplusplus
}
#endif

#endif
