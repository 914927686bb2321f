/* The cost of a task on each graph, measured alike whichever runtime runs it. */
#ifndef RILL_BENCH_OVERHEAD_H
#define RILL_BENCH_OVERHEAD_H

#include "graph.h"
#include "operands.h"

struct workload {
	int shape; /* SHAPE_COUNT: each in turn */
	int steps;
	int width;
	double grain_us; /* how long a task is busy; 0: not at all */
};

struct run {
	struct graph graph;
	double grain_us; /* how long each task is busy */
	void *state;     /* the runner's */
};

struct runner {
	const char *name;
	int threads;
	void (*open)(struct run *run); /* this and `close` are not timed, and may be NULL */
	void (*run_graph)(void *run);
	void (*close)(struct run *run); /* leaves the values in the graph's cells */
};

/* Reads [GRAPH|all] [STEPS [WIDTH [GRAIN_US]]], and nothing more. */
struct workload take_workload(struct operands *operands, int default_steps);

enum { DEFAULT_CPU_STEPS = 100000, DEFAULT_GPU_STEPS = 5000 };

/* The median of several runs of the graph. Gives up on a wrong result. */
double microseconds_a_task(const struct runner *runner, struct run *run, const char *name);

/* Reports microseconds a task or, with a grain, the parallel efficiency. Gives up on a wrong result. */
void measure_overhead(const struct runner *runner, const struct workload *workload);

#endif
