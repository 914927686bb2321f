#include "spread.h"

#include "codelets.h"
#include "device/link.h"
#include "factorise.h"

#include <fake_cuda.h>
#include <math.h>
#include <stdatomic.h>

enum {
	TILE_ORDER = 32,
	TILE_BYTES = sizeof(double) * TILE_ORDER * TILE_ORDER,
	GEMM_NS = 2500000,
	TILE_COPY_US = 2700,
	FAST_LINK_FACTOR = 9,
};

static _Atomic uint64_t work[1 + FAKE_CUDA_MAX_DEVICES];

static int launch(const rill_call *call, size_t written, uint64_t nanoseconds)
{
	struct fake_cuda_range ranges[3];
	for (size_t i = 0; i < call->count; i++) {
		const rill_view *view = &call->data[i];
		ranges[i] = (struct fake_cuda_range){
			.ptr = view->ptr,
			.size = view->shape[0] * view->shape[1] * view->element_size,
			.access = i < written ? FAKE_CUDA_READ : FAKE_CUDA_READ_WRITE
		};
	}
	fake_cuda_launch(call->stream, &(struct fake_cuda_kernel){ .ranges = ranges,
								   .range_count = call->count,
								   .nanoseconds = nanoseconds });
	work[call->node] += nanoseconds;
	return 0;
}

static int potrf_cuda(const rill_call *call)
{
	cudaMemsetAsync(call->data[1].ptr, 0, sizeof(int), call->stream);
	return launch(call, 0, GEMM_NS * 3 / 4);
}

static int trsm_cuda(const rill_call *call)
{
	return launch(call, 1, GEMM_NS * 3 / 4);
}

static int syrk_cuda(const rill_call *call)
{
	return launch(call, 1, GEMM_NS / 2);
}

static int gemm_cuda(const rill_call *call)
{
	return launch(call, 2, GEMM_NS);
}

const rill_codelet potrf_codelet = { .name = "potrf", .cuda = potrf_cuda };
const rill_codelet trsm_codelet = { .name = "trsm", .cuda = trsm_cuda };
const rill_codelet syrk_codelet = { .name = "syrk", .cuda = syrk_cuda };
const rill_codelet gemm_codelet = { .name = "gemm", .cuda = gemm_cuda };

/* rill would time real tiles, but not these. */
static void teach_links(uint64_t speed)
{
	for (int from = 0; from < rill_node_count(); from++)
		for (int to = 0; to < rill_node_count(); to++)
			for (int i = 0; i < SERIES_LENGTH; i++)
				link_record(link_between(from, to), UINT64_C(1000) * TILE_BYTES / speed,
					    TILE_BYTES);
}

static int sum_up(int devices, uint64_t nanoseconds, struct spread *result)
{
	rill_stats stats = { 0 };
	int status = rill_get_stats(&stats);
	double mean = 0;
	for (int node = 1; node <= devices; node++)
		mean += (double)work[node] / devices;
	*result = (struct spread){
		.least_work = 1,
		.tiles_in = (double)stats.bytes_in / TILE_BYTES,
		.tiles_out = (double)stats.bytes_out / TILE_BYTES,
		.tiles_between = (double)(stats.bytes_peer + stats.bytes_staged) / TILE_BYTES,
		.busy = mean / (double)nanoseconds,
	};
	for (int node = 1; node <= devices; node++) {
		double share = (double)atomic_exchange(&work[node], 0) / mean;
		result->most_work = fmax(result->most_work, share);
		result->least_work = fmin(result->least_work, share);
	}
	return status;
}

static int factorise_and_count(const struct spread_case *given, struct spread *result)
{
	struct matrix matrix;
	int status = matrix_create(&matrix, given->tiles * TILE_ORDER, TILE_ORDER);
	uint64_t start = fake_cuda_get_stats().nanoseconds;
	if (!status)
		status = factorise(&matrix, (rill_place){ 0 }, given->priorities);
	if (!status)
		status = sum_up(given->devices, fake_cuda_get_stats().nanoseconds - start, result);
	matrix_destroy(&matrix);
	return status;
}

int spread_measure(const struct spread_case *given, struct spread *result)
{
	uint64_t speed = (given->fast_links ? FAST_LINK_FACTOR : 1) * (uint64_t)(TILE_BYTES / TILE_COPY_US);
	fake_cuda_reset(&(struct fake_cuda_config){ .devices = (uint64_t)given->devices,
						    .seed = given->seed,
						    .copy_speed = speed,
						    .real_time = given->real_time });
	/* The fake's streams do not slow each other down, so a second worker would double a device's speed.
	 */
	int status = rill_init(&(rill_config){ .ncpu = RILL_NONE,
					       .ncuda = given->devices,
					       .workers_per_gpu = 1,
					       .bind = RILL_OFF,
					       .sched = given->policy,
					       .model_dir = "off" });
	if (status)
		return status;
	teach_links(speed);
	status = factorise_and_count(given, result);
	int stopped = rill_shutdown();
	return status ? status : stopped;
}
