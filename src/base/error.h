/* Messages: the per-thread one behind rill_last_error(), and warnings. */
#ifndef RILL_BASE_ERROR_H
#define RILL_BASE_ERROR_H

#include "base/compiler.h"
#include <rill.h>

enum { MESSAGE_SIZE = 512 };

/* Puts "CONTEXT: " before this thread's message, and returns `code`. */
int error_add_context(int code, const char *format, ...) PRINTF_LIKE(2);

/* How many messages this thread has set: tells whether a codelet gave a reason for failing. */
unsigned error_count(void);

/* Prints "rill: TEXT" as one line on standard error. */
void warning(const char *format, ...) PRINTF_LIKE(1);

#endif
