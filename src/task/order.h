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

/* Puts the task after those it conflicts with, and unlocks. `edges` have been added already. Returns whether
 * it is ready; if not, it belongs to its predecessors from now on. */
bool order_link(struct submitter *self, struct task *task, int32_t edges);

/* All of that for a task of rill's own, which also follows the `earlier` ones. It takes NULL for a lack of
 * memory, and frees the task after an error. */
int order_add(struct task *task, const struct task_ref *earlier, size_t count, struct task_list *ready);

/* Sets aside what `edges` calls of the next two may need for each use. */
int order_reserve(struct submitter *self, size_t edges);

/* Like order_link(), for handles that no other thread can name. */
bool order_link_private(struct submitter *self, struct task *task);

/* Has a ready task follow the sequence's writer as well. Returns whether it is still ready. */
bool order_wait_again(struct submitter *self, struct task *task, struct sequence *sequence);

/* order_link() in pieces, for plain tasks whose edges among themselves are known, with all of their handles
 * locked. Each is opened with its successors among `tasks`, and with its number of edges if that is final.
 * Then, in order, each handle's accesses up to the first write enter, and those from the last write on leave.
 * Last, the edges of the other tasks are counted, which tells whether they are ready. */
size_t order_links_for_successors(size_t count);
void order_open(struct submitter *self, struct task *task, int32_t edges, struct task *const *tasks,
		const uint16_t *successors, uint32_t count);
int order_enter(struct submitter *self, struct task *task, struct use *use);
void order_leave(struct submitter *self, struct task *task, struct use *use);
bool order_count_edges(struct task *task, int32_t edges);

/* Ends one of the task's edges, and appends it if it is now ready. */
void order_satisfy(struct task *task, struct task_list *ready);

/* Whether the writer has been released, and with `writes` the readers too. */
bool sequence_is_free(const struct sequence *sequence, bool writes);
void sequence_destroy(struct sequence *sequence);

/* Before a step that takes long enough to hide the cache misses of the release. */
void order_prefetch_successors(struct task *task);

/* Lets the task's successors go, and appends those that are now ready. Afterwards its handles may be gone. */
void order_release(struct task *task, struct task_list *ready);

/* For diagnosis. Keeps an unreleased task from being released, and returns false for any other slot. */
bool order_pin(struct task *task);
void order_unpin(struct task *task);

/* For a caller that has pins already, and so must not wait for one: it also gives up on a task that stays
 * pinned. */
bool order_try_pin(struct task_ref task);

/* For diagnosis. Calls `visit` on each task that waits directly for this pinned one. */
void order_visit_successors(struct task *task, void (*visit)(struct task *successor, void *arg), void *arg);

#endif
