/* The chains of a graph, captured and launched with CUDA alone. */
#include "kernels.h"
#include "measure.h"
#include "replay.h"

#include <rill_cuda.h>
#include <stdlib.h>

#define CUDA(call) require(rill_cuda_status(call))

struct launches {
	cudaGraphExec_t executable;
	cudaStream_t stream;
	int count;
};

static void wait_for_stream(cudaStream_t waiter, cudaStream_t stream, cudaEvent_t event)
{
	CUDA(cudaEventRecord(event, stream));
	CUDA(cudaStreamWaitEvent(waiter, event, 0));
}

static cudaGraphExec_t capture(const struct graph *graph, struct cell *cells, const cudaStream_t *streams,
			       int branches)
{
	cudaEvent_t event = NULL;
	CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
	CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeThreadLocal));
	for (int i = 1; i < branches; i++)
		wait_for_stream(streams[i], streams[0], event);
	for (int i = 0; i < graph->step_count; i++) {
		int target = graph->steps[i].target;
		launch_update(streams[target % branches], &cells[target].value, NULL, NULL, NULL);
	}
	CUDA(cudaGetLastError());
	for (int i = 1; i < branches; i++)
		wait_for_stream(streams[0], streams[i], event);

	cudaGraph_t captured = NULL;
	cudaGraphExec_t executable = NULL;
	CUDA(cudaStreamEndCapture(streams[0], &captured));
	CUDA(cudaGraphInstantiate(&executable, captured, 0));
	CUDA(cudaGraphDestroy(captured));
	CUDA(cudaEventDestroy(event));
	return executable;
}

static void launch_and_wait(void *arg)
{
	const struct launches *launches = arg;
	for (int i = 0; i < launches->count; i++)
		CUDA(cudaGraphLaunch(launches->executable, launches->stream));
	CUDA(cudaStreamSynchronize(launches->stream));
}

static double median_round(const struct loop *loop, struct graph *graph, const cudaStream_t *streams,
			   int branches, const char *name)
{
	size_t bytes = (size_t)graph->cell_count * sizeof *graph->cells;
	void *cells = NULL;
	CUDA(cudaMalloc(&cells, bytes));
	CUDA(cudaMemcpyAsync(cells, graph->cells, bytes, cudaMemcpyHostToDevice, streams[0]));

	struct launches launches = { capture(graph, cells, streams, branches), streams[0], loop->repeats };
	double seconds =
		median_seconds(&(struct trial){ name, REPLAY_ROUNDS, NULL, launch_and_wait, &launches });

	CUDA(cudaMemcpy(graph->cells, cells, bytes, cudaMemcpyDeviceToHost));
	CUDA(cudaGraphExecDestroy(launches.executable));
	CUDA(cudaFree(cells));
	return seconds;
}

double raw_graph_microseconds(const struct loop *loop, enum graph_shape shape, int branches, const char *name)
{
	rill_node_info gpu;
	require(rill_get_node(1, &gpu));
	CUDA(cudaSetDevice(gpu.ordinal));
	cudaStream_t *streams = allocate((size_t)branches, sizeof(cudaStream_t));
	for (int i = 0; i < branches; i++)
		CUDA(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));

	struct graph graph = graph_create(shape, loop->steps, loop->width);
	double microseconds =
		1e6 * median_round(loop, &graph, streams, branches, name) / loop->repeats / graph.step_count;
	check_rounds(loop, &graph, name);

	graph_destroy(&graph);
	for (int i = 0; i < branches; i++)
		CUDA(cudaStreamDestroy(streams[i]));
	free(streams);
	return microseconds;
}
