/* Small codelets for the tests of tasks, and a log of what ran. */
#ifndef RILL_TESTS_STARPU_TASK_SUPPORT_H
#define RILL_TESTS_STARPU_TASK_SUPPORT_H

#include "starpu/fixture.h"
#include "support/threads.h"

/* Keeps a worker in a codelet or callback until it is opened. All zeros is closed. */
struct latch {
	atomic_bool reached, open;
};

void pass_latch(struct latch *latch);

/* Returns once a free worker has run a task of the lowest priority, and so has had its chance to run any task
 * that is ready. */
void let_workers_catch_up(void);

/* Appends the text `word` to the log. It serves as a callback. */
void log_word(void *word);

/* The text lasts until the next call. */
const char *logged(void);

#define assert_logged(expected) ck_assert_str_eq(logged(), expected)

extern struct starpu_codelet log_arg;       /* logs its `cl_arg` */
extern struct starpu_codelet log_with_data; /* the same, with any buffers */
extern struct starpu_codelet add_one;       /* to the int of its one buffer */
extern struct starpu_codelet stay_at_latch; /* its `cl_arg` is a struct latch */

/* A task, not yet submitted, that logs `word` and is named so. */
struct starpu_task *logging_task(const char *word);

/* The same, with a tag. */
struct starpu_task *tagged_task(const char *word, starpu_tag_t tag);

/* A NULL home makes a temporary. */
starpu_data_handle_t int_handle(int *home);

static inline int *int_in(void *buffer)
{
	return (int *)((struct starpu_variable_interface *)buffer)->ptr; // NOLINT(performance-no-int-to-ptr)
}

#endif
