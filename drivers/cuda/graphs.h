/* What the two halves of the CUDA driver need of each other. */
#ifndef RILL_CUDA_GRAPHS_H
#define RILL_CUDA_GRAPHS_H

#include "device/driver.h"

extern const struct graph_calls cuda_graphs;

int cuda_copy_box(void *stream, const struct box *box);

#endif
