/* The graphs have the stated shapes, and their check notices a broken dependency. */
#include "bench/graph.h"
#include "support/test.h"

enum { STEPS = 100, WIDTH = 4 };

static const struct {
	int steps, cells, reads;
} expected[SHAPE_COUNT] = {
	[CHAIN] = { STEPS, 1, 0 },
	[WIDE] = { STEPS, WIDTH, 0 },
	[STENCIL] = { STEPS, 2 * WIDTH, 25 * (2 + 3 + 3 + 2) },
	[CHOLESKY] = { 7 + 21 + 21 + 35, 7 * 7, 21 + 21 + 2 * 35 }, /* seven tiles a side */
};

TEST_EACH(shapes, SHAPE_COUNT)
{
	struct graph graph = graph_create(_i, STEPS, WIDTH);
	int reads = 0;
	for (int i = 0; i < graph.step_count; i++) {
		reads += graph.steps[i].read_count;
		run_step(graph.cells, &graph.steps[i], 0);
	}
	ck_assert_int_eq(graph.step_count, expected[_i].steps);
	ck_assert_int_eq(graph.cell_count, expected[_i].cells);
	ck_assert_int_eq(reads, expected[_i].reads);
	ck_assert_int_eq(graph_wrong_cells(&graph, 1), 0);
	ck_assert_int_gt(graph_wrong_cells(&graph, 2), 0);
	graph_destroy(&graph);
}

TEST(a_step_that_runs_before_its_input_is_noticed)
{
	struct graph graph = graph_create(CHOLESKY, STEPS, WIDTH);
	run_step(graph.cells, &graph.steps[1], 0);
	for (int i = 0; i < graph.step_count; i++)
		if (i != 1)
			run_step(graph.cells, &graph.steps[i], 0);
	ck_assert_int_gt(graph_wrong_cells(&graph, 1), 0);
	graph_destroy(&graph);
}
