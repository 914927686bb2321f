/* The task graphs of the overhead benchmarks, as lists of steps over numbered cells.
 *
 * A step reads up to three cells and updates one. The update depends on the order of its inputs, so a
 * broken dependency changes the final values. */
#ifndef RILL_BENCH_GRAPH_H
#define RILL_BENCH_GRAPH_H

#include <stdint.h>

#define MIX(state, input) (((state) ^ (input)) * 0x9E3779B97F4A7C15U + 1)

enum graph_shape {
	CHAIN,    /* one cell */
	WIDE,     /* `width` independent chains */
	STENCIL,  /* three points, `width` wide */
	CHOLESKY, /* the largest tiled factorisation of at most `steps` steps */
	SHAPE_COUNT,
};

enum { MAX_READS = 3 };

struct step {
	int target;
	int read_count;
	int reads[MAX_READS];
};

/* No two share a cache line, or the pair of lines that a processor fetches together. */
struct cell {
	uint64_t value;
	uint64_t padding[15];
};

struct graph {
	int step_count;
	int cell_count;
	struct step *steps;
	struct cell *cells;
};

/* Each holds its own number. They go to free(). */
struct cell *create_cells(int count);

struct graph graph_create(enum graph_shape shape, int steps, int width);
void graph_destroy(struct graph *graph);

/* By the clock. A count of iterations takes several per cent more or less as a core's speed drifts, and
 * efficiency would then exceed 1. */
void stay_busy(double microseconds);

static inline void run_step(struct cell *cells, const struct step *step, double grain_us)
{
	uint64_t value = MIX(cells[step->target].value, 0);
	for (int i = 0; i < step->read_count; i++)
		value = MIX(value, cells[step->reads[i]].value);
	if (grain_us > 0)
		stay_busy(grain_us);
	cells[step->target].value = value;
}

/* How many cells differ from what `runs` sequential runs of the graph give. */
int graph_wrong_cells(const struct graph *graph, int runs);

/* Gives up if there are any. */
void graph_check(const struct graph *graph, int runs, const char *name);

#endif
