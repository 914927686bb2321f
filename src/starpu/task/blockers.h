/* What a task or a thread waits for, in StarPU's terms. These are for rill_event_explain(). */
#ifndef RILL_STARPU_BLOCKERS_H
#define RILL_STARPU_BLOCKERS_H

#include <rill_library.h>

#pragma GCC visibility push(hidden)

/* For a job's `gate`, and for its `end_gate`. */
void explain_start(void *job, char *text, size_t size);
void explain_end(void *job, char *text, size_t size);

/* For a waiter's event. */
void explain_waiter(void *waiter, char *text, size_t size);

#pragma GCC visibility pop

#endif
