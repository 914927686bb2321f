/* The dependencies that make a run equal the sequential program.
 *
 * A reader follows its data's latest writer. The readers since that write form a group, which is a
 * counter, and the next writer follows the group: one edge, however many read. */
#ifndef RILL_TASK_ORDER_H
#define RILL_TASK_ORDER_H

#include "task/handle.h"
#include "task/task.h"

/* The size of a reader group and of a chunk of successors, which share a pool. */
enum { LINK_SIZE = CACHE_LINE };

/* Locks all of the task's handles, so that tasks from different threads fall in one order, and merges the
 * uses of a handle that is named twice. order_link() or order_unlock() must follow a success. */
int order_lock(struct submitter *self, struct task *task);
void order_unlock(const struct task *task);

/* Between the two. Refuses a read of data that will have no value, and a handle that is no longer live. */
int order_check_values(const struct task *task);

/* Puts the task after those it conflicts with, and unlocks. Returns whether it is ready; if not, it
 * belongs to its predecessors from now on. */
bool order_link(struct submitter *self, struct task *task);

/* Lets the task's successors go, and appends those that are now ready. Afterwards its handles may be gone. */
void order_release(struct task *task, struct task_list *ready);

/* For diagnosis. Keeps an unreleased task from being released, and returns false for any other slot. */
bool order_pin(struct task *task);
void order_unpin(struct task *task);

/* For diagnosis. Calls `visit` on each task that waits directly for this pinned one. */
void order_visit_successors(struct task *task, void (*visit)(struct task *successor, void *arg), void *arg);

#endif
