/* Stand-ins for the functions of CUDA, cuBLAS and cuSOLVER that librill-cublas calls. */
#ifndef RILL_TESTS_CUBLAS_VENDOR_H
#define RILL_TESTS_CUBLAS_VENDOR_H

#include <rill_cublas.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What a handle or a block of device memory points to. */
struct object {
	int device; /* must be current when it is freed */
	cudaStream_t stream;
	int times_bound;
	size_t size;
	void *workspace;
};

extern atomic_int live_objects, stream_synchronisations;

/* Counts down with each call that creates or binds something, and fails the one that takes it to 0. */
extern atomic_int calls_until_failure;

/* While this is set, every stream is capturing, and only a thread in the relaxed mode may allocate. */
extern atomic_bool is_capturing;

#endif
