/* The cost of a one-thread kernel, launched in each of the ways that a runtime might. */
#include "bench/graph.h"
#include "bench/kernels.h"
#include "bench/measure.h"
#include "gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct cell *cells; /* on the device, one for each stream */
static cudaEvent_t event;
static int launch_count;

static void launch(int stream)
{
	launch_update(streams[stream], &cells[stream].value, NULL, NULL, NULL);
}

/* ---- From one thread ---- */

static void on_one_stream(int step)
{
	(void)step;
	launch(0);
}

static void on_each_stream(int step)
{
	launch(step % STREAM_COUNT);
}

static void with_record(int step)
{
	on_one_stream(step);
	CUDA(cudaEventRecord(event, streams[0]));
}

static void with_record_and_wait(int step)
{
	launch(step % 2);
	CUDA(cudaEventRecord(event, streams[step % 2]));
	CUDA(cudaStreamWaitEvent(streams[1 - step % 2], event, 0));
}

static void with_synchronise(int step)
{
	on_one_stream(step);
	CUDA(cudaStreamSynchronize(streams[0]));
}

struct way {
	const char *name;
	void (*step)(int step);
};

static void take_steps(void *arg)
{
	const struct way *way = arg;
	for (int step = 0; step < launch_count; step++)
		way->step(step);
}

/* ---- From a thread for each stream ---- */

struct launcher {
	pthread_t thread;
	int stream;
};

static void *launch_share(void *arg)
{
	const struct launcher *launcher = arg;
	for (int i = 0; i < launch_count / STREAM_COUNT; i++)
		launch(launcher->stream);
	CUDA(cudaGetLastError());
	return NULL;
}

static void launch_from_threads(void *unused)
{
	(void)unused;
	struct launcher launchers[STREAM_COUNT];
	for (int i = 0; i < STREAM_COUNT; i++) {
		launchers[i].stream = i;
		int error = pthread_create(&launchers[i].thread, NULL, launch_share, &launchers[i]);
		if (error)
			give_up(EXIT_FAILURE, "limits: cannot start a thread: %s", strerror(error));
	}
	for (int i = 0; i < STREAM_COUNT; i++)
		pthread_join(launchers[i].thread, NULL);
}

/* ---- From a CUDA graph ---- */

static cudaGraphExec_t capture_graph(int branches)
{
	CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeThreadLocal));
	CUDA(cudaEventRecord(event, streams[0]));
	for (int i = 1; i < branches; i++)
		CUDA(cudaStreamWaitEvent(streams[i], event, 0));
	for (int i = 0; i < KERNELS_PER_GRAPH; i++)
		launch(i % branches);
	for (int i = 1; i < branches; i++) {
		CUDA(cudaEventRecord(event, streams[i]));
		CUDA(cudaStreamWaitEvent(streams[0], event, 0));
	}
	cudaGraph_t graph = NULL;
	cudaGraphExec_t executable = NULL;
	CUDA(cudaStreamEndCapture(streams[0], &graph));
	CUDA(cudaGraphInstantiate(&executable, graph, 0));
	CUDA(cudaGraphDestroy(graph));
	return executable;
}

static void replay(void *executable)
{
	for (int i = 0; i < launch_count / KERNELS_PER_GRAPH; i++)
		CUDA(cudaGraphLaunch(executable, streams[0]));
}

/* ---- All of them ---- */

static void measure(const char *name, void (*enqueue)(void *), void *arg)
{
	report(name, 1e6 * time_on_gpu(name, NULL, enqueue, arg) / launch_count, "us/kernel");
}

static void measure_graph(const char *name, int branches)
{
	cudaGraphExec_t executable = capture_graph(branches);
	measure(name, replay, executable);
	CUDA(cudaGraphExecDestroy(executable));
}

void measure_launches(int count)
{
	launch_count = count;
	void *memory = NULL;
	CUDA(cudaMalloc(&memory, STREAM_COUNT * sizeof *cells));
	CUDA(cudaMemset(memory, 0, STREAM_COUNT * sizeof *cells));
	cells = memory;
	CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));

	struct way ways[] = {
		{ "limits.launch", on_one_stream },
		{ "limits.launch_4_streams", on_each_stream },
		{ "limits.launch_record", with_record },
		{ "limits.launch_record_wait", with_record_and_wait },
		{ "limits.launch_sync", with_synchronise },
	};
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		measure(ways[i].name, take_steps, &ways[i]);
	measure("limits.launch_4_threads", launch_from_threads, NULL);
	measure_graph("limits.graph_chain", 1);
	measure_graph("limits.graph_4_branches", STREAM_COUNT);

	CUDA(cudaEventDestroy(event));
	CUDA(cudaFree(memory));
}
