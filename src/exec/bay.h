/* Where a device's long tasks wait for a stream, most urgent first.
 *
 * A task is ready once its predecessors are enqueued, so its kernel may have long to wait, for them or for
 * its data, and would hold up a stream meanwhile. The device's workers therefore share a bay. From it they
 * copy data ahead, a little at a time so that the order counts, and launch the tasks that can start at once.
 */
#ifndef RILL_EXEC_BAY_H
#define RILL_EXEC_BAY_H

#include "exec/worker.h"

/* A task, and how long it should take on the device. */
struct booking {
	struct task *task;
	uint64_t time;
};

struct bay *bay_create(int node, unsigned lookahead);
void bay_destroy(struct bay *bay);

/* These take no lock. */
bool bay_is_empty(const struct bay *bay);
bool bay_is_full(const struct bay *bay);

/* Whether it is empty, and no long task is running. */
bool bay_is_quiet(const struct bay *bay);

/* The rest is for the device's workers. Each may add one task to a bay that it did not find full. */

void bay_add(struct worker *worker, struct booking booking);

/* Starts the copies of the most urgent task that lacks data, if the link and the memory allow. Returns
 * whether it did. */
bool bay_fetch_ahead(struct worker *worker);

/* The most urgent task that could start on the worker's stream at once, or none. With `may_wait` it is
 * otherwise one that must wait on the device, and `*obstacle` is for what. */
struct booking bay_take(struct worker *worker, bool may_wait, struct fence *obstacle);

/* Counts work that is enqueued, or with a negative time, complete. */
void bay_count_running(struct bay *bay, int64_t time, int long_tasks);

#endif
