/* Tasks whose codelet has called rill_complete_after().
 *
 * Such a task is not released when its work is done. It gives back its tokens, follows the event as a control
 * task, and is then retired by a worker. */
#ifndef RILL_EXEC_POSTPONEMENT_H
#define RILL_EXEC_POSTPONEMENT_H

#include "base/compiler.h"
#include "task/task.h"

/* What the codelet that this thread has just called asked for, or NULL. */
extern FAST_THREAD_LOCAL struct postponement *requested_postponement;

int postponement_request(rill_event *event);

/* Gives the task what was requested, and TRAIT_POSTPONED. */
void postponement_adopt(struct task *task);

/* Once the task's own work is complete. Takes over the reference to `failure`. */
void postponement_begin(struct task *task, struct failure *failure, struct task_list *ready);

/* Goes on with a TASK_POSTPONED that is ready. */
void postponement_end(struct task *task, struct task_list *ready);

#endif
