#include "cell_tasks.h"

#include "measure.h"

#include <stdlib.h>

/* Set before the first task is submitted. */
static rill_codelet update = { .name = "update", .flags = RILL_CAPTURABLE };
static double grain_us;

static int update_cpu(const rill_call *call)
{
	uint64_t *target = call->data[0].ptr;
	uint64_t value = MIX(*target, 0);
	for (size_t i = 1; i < call->count; i++)
		value = MIX(value, *(const uint64_t *)call->data[i].ptr);
	if (grain_us > 0)
		stay_busy(grain_us);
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
	give_up(EXIT_UNAVAILABLE, "cuda: this build has no CUDA");
}
#endif

bool take_on_cuda(struct operands *operands)
{
	static const char *const kinds[] = { [RILL_CPU] = "cpu", [RILL_CUDA] = "cuda", NULL };
	return take_choice(operands, "WHERE", kinds, RILL_CPU) == RILL_CUDA;
}

void start_cell_tasks(bool on_cuda)
{
	if (on_cuda) {
		start_on_cuda();
	} else {
		require(rill_init(NULL));
		update.cpu = update_cpu;
	}
}

void register_cells(struct run *run)
{
	rill_data **handles = allocate((size_t)run->graph.cell_count, sizeof(rill_data *));
	for (int i = 0; i < run->graph.cell_count; i++)
		require(rill_register(&handles[i],
				      rill_scalar(&run->graph.cells[i].value, sizeof(uint64_t))));
	run->state = handles;
	grain_us = run->grain_us;
}

void submit_steps(const struct graph *graph, rill_data *const *handles)
{
	for (int i = 0; i < graph->step_count; i++) {
		const struct step *step = &graph->steps[i];
		rill_task task = { .codelet = &update, .uses = { { handles[step->target], RILL_RW } } };
		for (int read = 0; read < step->read_count; read++)
			task.uses[1 + read] = (rill_use){ handles[step->reads[read]], RILL_R };
		require(rill_submit(&task));
	}
}

void submit_and_wait(void *arg)
{
	const struct run *run = arg;
	submit_steps(&run->graph, run->state);
	require(rill_wait_all());
}

rill_recording *record_steps(const struct graph *graph, rill_data *const *handles)
{
	rill_recording *recording = NULL;
	require(rill_recording_begin());
	submit_steps(graph, handles);
	require(rill_recording_end(&recording));
	return recording;
}

void unregister_cells(struct run *run)
{
	rill_data **handles = run->state;
	for (int i = 0; i < run->graph.cell_count; i++)
		require(rill_unregister(handles[i]));
	free(handles);
}
