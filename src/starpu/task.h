/* What the layer's other parts need of its tasks. */
#ifndef RILL_STARPU_TASK_INTERNAL_H
#define RILL_STARPU_TASK_INTERNAL_H

#include "starpu/layer.h"

#include <starpu.h>

#pragma GCC visibility push(hidden)

struct codelet_functions {
	starpu_cpu_func_t cpu;
	starpu_cuda_func_t cuda;
	bool async; /* the CUDA function does not wait for its work */
};

/* The first function of each kind, under either spelling. It ignores `where`. */
struct codelet_functions codelet_first_functions(const struct starpu_codelet *cl);

/* The same, but NULL for a kind that the codelet's `where` leaves out. */
struct codelet_functions codelet_functions(const struct starpu_codelet *cl);

/* Never NULL, though `cl` may be. */
const char *codelet_name(const struct starpu_codelet *cl);

/* Frees what was kept for the model, or for every model if it is NULL. */
void perfmodel_forget(const struct starpu_perfmodel *model);

/* Keeps a rare path out of a hot function, whose registers it would crowd. */
#define NEVER_INLINE __attribute__((noinline))

/* A hash whose high bits are the good ones. */
static inline uint64_t spread_bits(uint64_t key)
{
	return key * UINT64_C(0x9e3779b97f4a7c15);
}

#pragma GCC visibility pop

#endif
