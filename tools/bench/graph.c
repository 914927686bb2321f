#include "graph.h"

#include "measure.h"

#include <stdlib.h>

enum { NO_CELL = -1 };

static void add_step(struct graph *graph, int target, int first, int second, int third)
{
	struct step *step = &graph->steps[graph->step_count++];
	*step = (struct step){ .target = target };
	const int reads[MAX_READS] = { first, second, third };
	for (int i = 0; i < MAX_READS; i++)
		if (reads[i] != NO_CELL)
			step->reads[step->read_count++] = reads[i];
}

static void add_chains(struct graph *graph, int steps, int width)
{
	graph->cell_count = width;
	for (int i = 0; i < steps; i++)
		add_step(graph, i % width, NO_CELL, NO_CELL, NO_CELL);
}

/* Two rows of cells, each made from the other in turn. */
static void add_stencil(struct graph *graph, int steps, int width)
{
	graph->cell_count = 2 * width;
	for (int i = 0; i < steps; i++) {
		int x = i % width, to = i / width % 2 * width, from = width - to;
		add_step(graph, to + x, x > 0 ? from + x - 1 : NO_CELL, from + x,
			 x + 1 < width ? from + x + 1 : NO_CELL);
	}
}

static void add_cholesky(struct graph *graph, int steps)
{
	int t = 1;
	while ((int64_t)(t + 1) * (t + 2) * (t + 3) / 6 <= steps)
		t++;
	graph->cell_count = t * t;
	for (int k = 0; k < t; k++) {
		add_step(graph, k * t + k, NO_CELL, NO_CELL, NO_CELL);
		for (int i = k + 1; i < t; i++)
			add_step(graph, i * t + k, k * t + k, NO_CELL, NO_CELL);
		for (int i = k + 1; i < t; i++)
			for (int j = k + 1; j <= i; j++)
				add_step(graph, i * t + j, i * t + k, j < i ? j * t + k : NO_CELL, NO_CELL);
	}
}

struct cell *create_cells(int count)
{
	struct cell *cells = aligned_alloc(sizeof *cells, (size_t)count * sizeof *cells);
	if (!cells)
		give_up(EXIT_FAILURE, "cannot allocate %d cells", count);
	for (int i = 0; i < count; i++)
		cells[i] = (struct cell){ .value = (uint64_t)i };
	return cells;
}

struct graph graph_create(enum graph_shape shape, int steps, int width)
{
	struct graph graph = { .steps = allocate((size_t)steps, sizeof(struct step)) };
	if (shape == CHOLESKY)
		add_cholesky(&graph, steps);
	else if (shape == STENCIL)
		add_stencil(&graph, steps, width);
	else
		add_chains(&graph, steps, shape == WIDE ? width : 1);
	graph.cells = create_cells(graph.cell_count);
	return graph;
}

void graph_destroy(struct graph *graph)
{
	free(graph->steps);
	free(graph->cells);
}

int graph_wrong_cells(const struct graph *graph, int runs)
{
	struct cell *expected = create_cells(graph->cell_count);
	for (int run = 0; run < runs; run++)
		for (int i = 0; i < graph->step_count; i++)
			run_step(expected, &graph->steps[i], 0);
	int wrong = 0;
	for (int i = 0; i < graph->cell_count; i++)
		wrong += graph->cells[i].value != expected[i].value;
	free(expected);
	return wrong;
}

void graph_check(const struct graph *graph, int runs, const char *name)
{
	int wrong = graph_wrong_cells(graph, runs);
	if (wrong)
		give_up(EXIT_FAILURE, "%s: %d of %d cells differ from the sequential result", name, wrong,
			graph->cell_count);
}

void stay_busy(double microseconds)
{
	for (double end = now() + 1e-6 * microseconds; now() < end;)
		continue;
}
