/* Saying why a wait does not end. `event` is what the thread waits for, or NULL for every task. */
#ifndef RILL_RUNTIME_DIAGNOSIS_H
#define RILL_RUNTIME_DIAGNOSIS_H

#include "task/task.h"

/* -EDEADLK, naming the data, if the wait is behind something that the calling thread has acquired. No other
 * thread may release that, so it is proof. */
int find_own_deadlock(const char *function, const rill_event *event);

/* After that error: turns the thread's own blocked control task into one that only passes the order on. */
void abandon(struct task *task);

/* Prints what the unfinished tasks are waiting for. */
void report_stall(const char *function, const rill_event *event, bool goes_on);

#endif
