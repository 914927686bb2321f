/* An error on its way from the thread that met it to the threads that wait. */
#ifndef RILL_BASE_FAILURE_H
#define RILL_BASE_FAILURE_H

#include "base/error.h"

/* Counted by reference. Every function takes NULL for success. */
struct failure;

/* These keep `code` with that message, or with this thread's. Never NULL. */
struct failure *failure_create(int code, const char *message);
struct failure *failure_capture(int code);
struct failure *failure_share(struct failure *failure);
void failure_drop(struct failure *failure);

/* Makes it this thread's message, and returns its code. */
int failure_raise(const struct failure *failure);

/* The same for a wait, which tells the program: rill_shutdown() need not tell it again. */
int failure_report(struct failure *failure);

/* The log holds the failures since it was last emptied. The two functions that read it empty it, and
 * raise what they find. */
void failure_log(struct failure *failure);
int failure_log_take_first(void);
int failure_log_take_unreported(void);

#endif
