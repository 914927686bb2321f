#include "overhead.h"

#include "measure.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 5, DEFAULT_WIDTH = 16, MAX_STEPS = 100000000, MAX_WIDTH = 1000000, MAX_GRAIN_US = 1000000 };

static const char *const shape_names[] = {
	[CHAIN] = "chain",       [WIDE] = "wide",       [STENCIL] = "stencil",
	[CHOLESKY] = "cholesky", [SHAPE_COUNT] = "all", NULL,
};

struct workload take_workload(struct operands *operands, int default_steps)
{
	struct workload workload;
	workload.shape = take_choice(operands, "GRAPH", shape_names, SHAPE_COUNT);
	workload.steps = take_count(operands, "STEPS", 1, MAX_STEPS, default_steps);
	workload.width = take_count(operands, "WIDTH", 1, MAX_WIDTH, DEFAULT_WIDTH);
	workload.grain_us = take_microseconds(operands, "GRAIN_US", MAX_GRAIN_US, 0);
	refuse_the_rest(operands);
	return workload;
}

double microseconds_a_task(const struct runner *runner, struct run *run, const char *name)
{
	if (runner->open)
		runner->open(run);
	double seconds = median_seconds(
		&(struct trial){ .name = name, .rounds = ROUNDS, .run = runner->run_graph, .arg = run });
	if (runner->close)
		runner->close(run);

	graph_check(&run->graph, 1 + ROUNDS, name);
	return 1e6 * seconds / run->graph.step_count;
}

static void measure_graph(const struct runner *runner, const struct workload *workload,
			  enum graph_shape shape)
{
	char name[NAME_SIZE];
	snprintf(name, sizeof name, "%s.%s", runner->name, shape_names[shape]);
	struct run run = { graph_create(shape, workload->steps, workload->width), workload->grain_us, NULL };
	double us_per_task = microseconds_a_task(runner, &run, name);
	if (workload->grain_us > 0)
		report(name, workload->grain_us / runner->threads / us_per_task, "efficiency");
	else
		report(name, us_per_task, "us/task");
	graph_destroy(&run.graph);
}

void measure_overhead(const struct runner *runner, const struct workload *workload)
{
	for (int shape = 0; shape < SHAPE_COUNT; shape++)
		if (workload->shape == shape || workload->shape == SHAPE_COUNT)
			measure_graph(runner, workload, (enum graph_shape)shape);
}
