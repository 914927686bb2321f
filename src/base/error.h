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

/* For the result of a function of the program's, with the count from before its call. If it failed and gave
 * no reason, the message becomes "WHO returned STATUS". Returns `status`. */
int error_explain(int status, unsigned earlier_count, const char *who);

/* An error that must outlast some cleaning up, which may set messages of its own. It takes 0 for none. */
struct saved_error {
	int code;
	char message[MESSAGE_SIZE];
};
void error_save(struct saved_error *saved, int code);
int error_restore(const struct saved_error *saved);

/* Prints "rill: TEXT" as one line on standard error. */
void warning(const char *format, ...) PRINTF_LIKE(1);

#endif
