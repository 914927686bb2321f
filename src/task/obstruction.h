/* Whether a task might have to wait until the program releases data. Both err on the side of yes, and take
 * what locks they need. */
#ifndef RILL_TASK_OBSTRUCTION_H
#define RILL_TASK_OBSTRUCTION_H

#include "task/handle.h"

/* For a task with that use: by any hold on the handle, or by this thread's on one that overlaps it. */
bool holds_obstruct(rill_data *handle, rill_access access);

/* For any task at all, since it may come after one that already waits for a hold of this thread. */
bool own_holds_obstruct_some_task(void);

#endif
