/* The rates of large copies. */
#include "bench/measure.h"
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

struct buffers {
	size_t bytes;
	char *pinned, *device; /* twice `bytes`: a half for each direction */
	char *pageable;
};

static void pinned_in(void *arg)
{
	const struct buffers *b = arg;
	CUDA(cudaMemcpyAsync(b->device, b->pinned, b->bytes, cudaMemcpyHostToDevice, streams[0]));
}

static void pinned_out(void *arg)
{
	const struct buffers *b = arg;
	CUDA(cudaMemcpyAsync(b->pinned + b->bytes, b->device + b->bytes, b->bytes, cudaMemcpyDeviceToHost,
			     streams[1]));
}

static void both_ways(void *arg)
{
	pinned_in(arg);
	pinned_out(arg);
}

static void pageable_in(void *arg)
{
	const struct buffers *b = arg;
	CUDA(cudaMemcpyAsync(b->device, b->pageable, b->bytes, cudaMemcpyHostToDevice, streams[0]));
}

static void pageable_out(void *arg)
{
	const struct buffers *b = arg;
	CUDA(cudaMemcpyAsync(b->pageable, b->device, b->bytes, cudaMemcpyDeviceToHost, streams[0]));
}

static void pin_and_unpin(void *arg)
{
	const struct buffers *b = arg;
	CUDA(cudaHostRegister(b->pageable, b->bytes, cudaHostRegisterDefault));
	CUDA(cudaHostUnregister(b->pageable));
}

static void peer_within_device(void *arg)
{
	const struct buffers *b = arg;
	CUDA(cudaMemcpyPeerAsync(b->device + b->bytes, 0, b->device, 0, b->bytes, streams[0]));
}

static const struct {
	const char *name;
	void (*enqueue)(void *buffers);
	double copies;
} ways[] = {
	{ "limits.host_to_device", pinned_in, 1 },
	{ "limits.device_to_host", pinned_out, 1 },
	{ "limits.both_ways_summed", both_ways, 2 },
	{ "limits.pageable_to_device", pageable_in, 1 },
	{ "limits.device_to_pageable", pageable_out, 1 },
	{ "limits.register_and_unregister", pin_and_unpin, 1 },
	{ "limits.peer_copy_within_device", peer_within_device, 1 },
};

void measure_copies(size_t bytes)
{
	void *pinned = NULL, *device = NULL;
	CUDA(cudaMallocHost(&pinned, 2 * bytes));
	CUDA(cudaMalloc(&device, 2 * bytes));
	struct buffers buffers = { bytes, pinned, device, allocate(bytes, 1) };
	memset(buffers.pageable, 1, bytes);

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		double seconds = time_on_gpu(ways[i].name, NULL, ways[i].enqueue, &buffers);
		report(ways[i].name, 1e-9 * ways[i].copies * (double)bytes / seconds, "GB/s");
	}
	free(buffers.pageable);
	CUDA(cudaFree(device));
	CUDA(cudaFreeHost(pinned));
}
