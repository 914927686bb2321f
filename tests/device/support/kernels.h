/* The kernels of the device tests. kernels.cu has them for a GPU, and fake_kernels.c for the fake. */
#ifndef RILL_TESTS_KERNELS_H
#define RILL_TESTS_KERNELS_H

#include <cuda_runtime_api.h>
#include <rill.h>

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A strided array of ints. */
struct array {
	int *ptr;
	unsigned dims;
	size_t shape[RILL_MAX_DIMS], stride[RILL_MAX_DIMS];
};

/* out[i] = keep * out[i] + in[i] + add + ramp * i, where i counts elements with dimension 0 fastest. */
struct step {
	int keep, add, ramp;
	unsigned microseconds; /* spent on a device before the first access */
};

struct update {
	struct array out, in; /* `in.ptr` may be NULL */
	size_t count;
	struct step step;
};

static inline HOST_AND_DEVICE size_t offset_in(const struct array *array, size_t index)
{
	size_t offset = 0;

	for (unsigned dim = 0; dim < array->dims; dim++) {
		offset += index % array->shape[dim] * array->stride[dim];
		index /= array->shape[dim];
	}
	return offset;
}

static inline HOST_AND_DEVICE void update_element(const struct update *update, size_t index)
{
	const struct step *step = &update->step;
	int *out = update->out.ptr + offset_in(&update->out, index);
	int in = update->in.ptr ? update->in.ptr[offset_in(&update->in, index)] : 0;

	/* In 64 bits, since a test of failures may compute with garbage. */
	*out = (int)((step->keep ? (int64_t)step->keep * *out : 0) + in + step->add +
		     step->ramp * (int64_t)index);
}

void launch_update(cudaStream_t stream, const struct update *update);

/* Makes an illegal access. */
void launch_fault(cudaStream_t stream);

/* Asks for a launch that no device allows. */
void launch_badly(cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
