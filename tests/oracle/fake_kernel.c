/* The oracle's kernel on the fake CUDA runtime. It reads the task's argument only when it runs, and so
 * checks that arguments last until completion. */
#include "check/device.h"

#include <fake_cuda.h>
#include <rill_cuda.h>

static void run_kernel(void *const *data, const void *arg)
{
	struct work work = *(const struct work *)arg;
	for (unsigned use = 0; use < work.count; use++)
		work.arrays[use].ptr = data[use];
	work_run(&work);
}

static enum fake_cuda_access access_of(enum role role)
{
	if (role == ROLE_READ)
		return FAKE_CUDA_READ;
	return role == ROLE_WRITE ? FAKE_CUDA_WRITE : FAKE_CUDA_READ_WRITE;
}

int device_launch(void *stream, const struct work *work)
{
	struct fake_cuda_range ranges[MAX_USES];
	for (unsigned use = 0; use < work->count; use++)
		ranges[use] = (struct fake_cuda_range){
			.ptr = work->arrays[use].ptr,
			.size = array_span(&work->arrays[use]),
			.access = access_of(work->roles[use]),
		};
	struct fake_cuda_kernel kernel = {
		.name = "oracle",
		.run = run_kernel,
		.ranges = ranges,
		.range_count = work->count,
		.arg = work,
		.arg_size = sizeof *work,
		.nanoseconds = work->microseconds * UINT64_C(1000),
	};
	fake_cuda_launch(stream, &kernel);
	return rill_cuda_status(cudaGetLastError());
}
