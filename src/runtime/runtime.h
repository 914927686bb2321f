/* What the entry points share. */
#ifndef RILL_RUNTIME_RUNTIME_H
#define RILL_RUNTIME_RUNTIME_H

#include "base/settings.h"
#include "device/topology.h"
#include "exec/worker.h"
#include "runtime/entry.h"

/* Fixed while rill runs, but for the rank. */
struct runtime {
	struct settings settings;
	struct topology *topology;
	uint64_t nodes_of_kind[KIND_COUNT]; /* those that have workers */
	uint64_t started_at;                /* just before the workers */
	_Atomic int rank;                   /* for reports; -1 for a lone process */
};

extern struct runtime runtime;

int check_codelet(const rill_codelet *codelet);
int check_arg(const void *arg, size_t size);

/* From the first call to the second, no pause holds the workers up. */
void overrule_pauses(void);
void forget_pauses(void);

/* Gives a complete task its place in the order, and dispatches it if it is ready. After an error the task
 * is still the caller's. */
int submit_in_order(struct task *task);

/* Unregisters everything, with no task unfinished. The caller then waits for all. */
void unregister_all(void);

#endif
