/* What the entry points share. */
#ifndef RILL_RUNTIME_RUNTIME_H
#define RILL_RUNTIME_RUNTIME_H

#include "base/settings.h"
#include "device/topology.h"
#include "exec/worker.h"

/* Fixed while rill runs. */
struct runtime {
	struct settings settings;
	struct topology *topology;
	uint64_t nodes_of_kind[RILL_CUDA + 1]; /* those that have workers */
	size_t least_capacity;                 /* of any device */
};

extern struct runtime runtime;

/* Begins an entry point that blocks, and that `function` names. */
int enter_blocking(const char *function);

static inline int null_argument(const char *function, const char *argument)
{
	return rill_fail(-EINVAL, "%s(): `%s` is NULL", function, argument);
}

static inline bool is_access(rill_access access)
{
	return access == RILL_R || access == RILL_W || access == RILL_RW;
}

static inline int bad_access(rill_access access)
{
	return rill_fail(-EINVAL, "the access %d is none of RILL_R, RILL_W and RILL_RW", (int)access);
}

/* Gives a complete task its place in the order, and dispatches it if it is ready. After an error the task
 * is still the caller's. */
int submit_in_order(struct task *task);

/* Unregisters everything, with no task unfinished. The caller then waits for all. */
void unregister_all(void);

#endif
