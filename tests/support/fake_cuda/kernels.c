/* Kernels, and the memset, which is one. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

static const char *name_of(const struct fake_cuda_kernel *kernel)
{
	return kernel->name ? kernel->name : "a kernel";
}

static cudaError_t locate(struct fake_location *location, const struct fake_cuda_range *range, int device,
			  const char *name)
{
	cudaError_t status =
		fake_locate(location, range->ptr, range->size, range->rows ? range->rows : 1, range->pitch);

	if (status != cudaSuccess)
		return status;
	if (!location->allocation)
		return fake_violate(FAKE_CUDA_BAD_ADDRESS,
				    "%s uses %p, which is neither device nor pinned memory", name,
				    range->ptr);
	if (location->device != FAKE_CUDA_HOST && location->device != device &&
	    !(fake.stats.enabled_peers & FAKE_CUDA_PAIR(device, location->device)))
		return fake_violate(FAKE_CUDA_WRONG_DEVICE,
				    "%s on device %d has no access to memory of device %d", name, device,
				    location->device);
	return cudaSuccess;
}

static void enqueue(cudaStream_t stream, const struct fake_cuda_kernel *kernel,
		    const struct fake_location *locations)
{
	struct fake_work *work = fake_work_create(kernel->range_count, kernel->arg_size);

	fake.stats.kernels_launched++;
	work->run = kernel->run;
	work->is_kernel = true;
	work->faults = kernel->outcome == FAKE_CUDA_FAULTS ||
		       fake.stats.kernels_launched == fake.config.fault_kernel;
	if (kernel->arg_size)
		memcpy(work->arg, kernel->arg, kernel->arg_size);
	for (size_t i = 0; i < kernel->range_count; i++)
		work->data[i] = locations[i].bytes;
	fake_enqueue(stream, work, kernel->nanoseconds);
	fake_log(stream, (struct fake_cuda_entry){ .action = FAKE_CUDA_KERNEL });
	for (size_t i = 0; i < kernel->range_count; i++) {
		if (locations[i].allocation)
			fake_note_access(&locations[i].allocation->history, stream, &locations[i].region,
					 kernel->ranges[i].access != FAKE_CUDA_READ, name_of(kernel));
	}
}

static cudaError_t launch(cudaStream_t stream, const struct fake_cuda_kernel *kernel)
{
	cudaError_t status = fake_claim_stream(&stream);

	if (status != cudaSuccess)
		return status;
	if (stream->device != fake_thread.device)
		return fake_violate(FAKE_CUDA_WRONG_DEVICE,
				    "stream %d is on device %d, but device %d is current", stream->number,
				    stream->device, fake_thread.device);
	if (kernel->outcome == FAKE_CUDA_BAD_LAUNCH)
		return cudaErrorInvalidConfiguration;

	struct fake_location *locations = fake_zeroed((kernel->range_count + 1) * sizeof *locations);

	for (size_t i = 0; i < kernel->range_count && status == cudaSuccess; i++) {
		if (kernel->ranges[i].size)
			status = locate(&locations[i], &kernel->ranges[i], stream->device, name_of(kernel));
	}
	if (status == cudaSuccess)
		enqueue(stream, kernel, locations);
	free(locations);
	return status;
}

void fake_cuda_launch(cudaStream_t stream, const struct fake_cuda_kernel *kernel)
{
	FAKE_CALL(launch(stream, kernel));
}

struct filling {
	size_t size;
	int value;
};

static void run_memset(void *const *data, const void *arg)
{
	const struct filling *filling = arg;

	if (filling->size)
		memset(data[0], filling->value, filling->size);
}

cudaError_t cudaMemsetAsync(void *ptr, int value, size_t size, cudaStream_t stream)
{
	struct filling filling = { size, value };
	struct fake_cuda_range range = { .ptr = ptr, .size = size, .access = FAKE_CUDA_WRITE };
	struct fake_cuda_kernel kernel = {
		.name = "cudaMemsetAsync",
		.run = run_memset,
		.ranges = &range,
		.range_count = 1,
		.arg = &filling,
		.arg_size = sizeof filling,
	};

	return FAKE_CALL(launch(stream, &kernel));
}
