/* A task's way into the sequential order.
 *
 * A plain task locks only its own handles. One that uses an intricate handle, or has to be refused, takes the
 * admission lock too, and the control tasks that it needs are submitted ahead of it. */
#ifndef RILL_TASK_ADMISSION_H
#define RILL_TASK_ADMISSION_H

#include "task/handle.h"
#include "task/task.h"

/* Appends to `ready` what is ready, also after an error; the task is then still the caller's. */
int admit(struct task *task, struct task_list *ready);

/* These two take what locks they need. The first is about the value after the tasks so far. */
bool admission_has_value(rill_data *handle);
bool admission_is_unordered(rill_data *handle);

/* Comes before any handle's lock. No task is dispatched under it. */
void admission_lock(void);
void admission_unlock(void);

/* Under the lock. The error that admit() would give, were the data to have a value where `will_have_value`
 * says so. Afterwards the task is good only for freeing. */
int admission_vet(struct task *task, bool (*will_have_value)(const rill_data *handle, void *arg), void *arg);

/* Under the lock. */
int admission_set_ordered(rill_data *handle, bool ordered, struct task_list *ready);

/* Under the lock. Whether every earlier access that this one conflicts with has been released. */
bool admission_is_free(rill_data *handle, rill_access access);

#endif
