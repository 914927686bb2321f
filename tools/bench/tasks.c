/* The graphs as rill's tasks, on CPUs or with a one-thread kernel each. */
#include "commands.h"
#include "common/options.h"
#include "grain.h"
#include "measure.h"

#include <rill.h>
#include <stdlib.h>

/* Set before the first task is submitted. */
static rill_codelet update = { .name = "update" };
static long iterations;

static int update_cpu(const rill_call *call)
{
	uint64_t *target = call->data[0].ptr;
	uint64_t value = MIX(*target, 0);
	for (size_t i = 1; i < call->count; i++)
		value = MIX(value, *(const uint64_t *)call->data[i].ptr);
	spin(iterations);
	*target = value;
	return 0;
}

#ifdef HAVE_CUDA
#include "kernels.h"

#include <rill_cuda.h>

static int update_cuda(const rill_call *call)
{
	uint64_t *cells[1 + MAX_READS] = { NULL };
	for (size_t i = 0; i < call->count; i++)
		cells[i] = call->data[i].ptr;
	launch_update(rill_cuda_stream(call), cells[0], cells[1], cells[2], cells[3]);
	return 0; /* rill looks for a launch error itself */
}

static void start_on_cuda(void)
{
	start_with_gpu();
	update.cuda = update_cuda;
}
#else
static void start_on_cuda(void)
{
	give_up(EXIT_UNAVAILABLE, "tasks cuda: this build has no CUDA");
}
#endif

static void register_cells(struct run *run)
{
	rill_data **handles = allocate((size_t)run->graph.cell_count, sizeof(rill_data *));
	for (int i = 0; i < run->graph.cell_count; i++)
		require(rill_register(&handles[i],
				      rill_scalar(&run->graph.cells[i].value, sizeof(uint64_t))));
	run->state = handles;
	iterations = run->iterations;
}

static void submit_and_wait(void *arg)
{
	const struct run *run = arg;
	rill_data *const *handles = run->state;
	for (int i = 0; i < run->graph.step_count; i++) {
		const struct step *step = &run->graph.steps[i];
		rill_task task = { .codelet = &update, .uses = { { handles[step->target], RILL_RW } } };
		for (int read = 0; read < step->read_count; read++)
			task.uses[1 + read] = (rill_use){ handles[step->reads[read]], RILL_R };
		require(rill_submit(&task));
	}
	require(rill_wait_all());
}

static void unregister_cells(struct run *run)
{
	rill_data **handles = run->state;
	for (int i = 0; i < run->graph.cell_count; i++)
		require(rill_unregister(handles[i]));
	free(handles);
}

static struct runner start_runner(bool on_cuda)
{
	if (on_cuda) {
		start_on_cuda();
	} else {
		require(rill_init(NULL));
		update.cpu = update_cpu;
	}
	rill_node_info host;
	require(rill_get_node(RILL_HOST, &host));
	return (struct runner){
		.name = on_cuda ? "tasks.cuda" : "tasks.cpu",
		.threads = host.worker_count,
		.open = register_cells,
		.run_graph = submit_and_wait,
		.close = unregister_cells,
	};
}

void bench_tasks(struct operands *operands)
{
	static const char *const kinds[] = { [RILL_CPU] = "cpu", [RILL_CUDA] = "cuda", NULL };
	bool on_cuda = take_choice(operands, "tasks", kinds, RILL_CPU) == RILL_CUDA;
	struct workload workload = take_workload(operands, on_cuda ? DEFAULT_GPU_STEPS : DEFAULT_CPU_STEPS);
	if (on_cuda && workload.grain_us > 0)
		tool_usage_error("GRAIN_US is for CPU tasks only");

	const struct runner runner = start_runner(on_cuda);
	measure_overhead(&runner, &workload);
	require(rill_shutdown());
}

void bench_grain(struct operands *operands)
{
	double round_us = take_round_us(operands);
	const struct runner runner = start_runner(false);
	if (!runner.threads)
		give_up(EXIT_UNAVAILABLE, "grain: rill has no CPU worker");
	measure_grains(&runner, "grain.rill", round_us);
	require(rill_shutdown());
}
