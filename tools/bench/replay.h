/* The parts of the replay benchmark. */
#ifndef RILL_BENCH_REPLAY_H
#define RILL_BENCH_REPLAY_H

#include "graph.h"

#include <stdbool.h>

struct loop {
	const char *name; /* that its figures' names start with */
	bool on_cuda;
	int steps, width;
	int repeats; /* of the steps, in a round */
};

enum { REPLAY_ROUNDS = 5 };

/* Gives up unless the cells are as a warm-up round and the timed ones leave them. */
void check_rounds(const struct loop *loop, const struct graph *graph, const char *name);

/* Microseconds a kernel of CHAIN or WIDE as a CUDA graph, with no rill in the way. The chains share that many
 * branches. */
double raw_graph_microseconds(const struct loop *loop, enum graph_shape shape, int branches,
			      const char *name);

void measure_rebinding(const struct loop *loop);

#endif
