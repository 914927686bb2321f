/* The codelet behind rill_copy(). Its first use is the target, and its second the source. */
#ifndef RILL_EXEC_COPY_H
#define RILL_EXEC_COPY_H

#include "task/task.h"

/* Its argument is a pointer to either handle. */
extern const rill_codelet copy_codelet;

/* For a ready task with TRAIT_COPIES. Keeps it to a node that has the source, if it may run on one. */
void copy_follow_source(struct task *task);

#endif
