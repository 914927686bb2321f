/* The kernels in graphs, as far as they take CUDA's driver API. */
#ifndef RILL_CUDA_KERNEL_NODES_H
#define RILL_CUDA_KERNEL_NODES_H

#include "device/driver.h"
#include <cuda_runtime_api.h>

/* Gives `node` the arguments of `draft`, a node of another graph. It refuses another kernel or another shape
 * of launch, which might come with attributes that would not be carried over. */
int kernel_node_patch(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraphNode_t draft);

/* Whether there is a kernel for pitched copies. The first call compiles it. */
bool copy_kernel_exists(void);

/* The shape of the launch depends only on the number of bytes. */
int copy_kernel_launch(cudaStream_t stream, const struct box *box);

#endif
