/* How entry points begin, and how they word a refusal. Those that neither block nor take a handle begin with
 * submitter_enter() or require_running(). */
#ifndef RILL_RUNTIME_ENTRY_H
#define RILL_RUNTIME_ENTRY_H

#include "base/error.h"
#include "base/refusal.h"

/* Begins an entry point that blocks, and that `function` names. */
int enter_blocking(const char *function);

/* Begins an entry point that takes a handle. */
int enter_with(const rill_data *data);

/* For a call that takes a place in the order, and could not be made again. */
int refuse_if_recording(void);

/* RILL_R, RILL_W or RILL_RW, with any of the bits in `freedoms`. */
int check_plain_access(rill_access access, rill_access freedoms);

static inline int in_function(int status, const char *function)
{
	return status ? error_add_context(status, "%s()", function) : 0;
}

static inline int null_argument(const char *function, const char *argument)
{
	return rill_fail(-EINVAL, "%s(): `%s` is NULL", function, argument);
}

#endif
