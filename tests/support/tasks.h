/* Small CPU tasks, and ways to order a test's steps against the workers with no reliance on time. */
#ifndef RILL_TESTS_TASKS_H
#define RILL_TESTS_TASKS_H

#include "support/test.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Submits a task with these fields: `submit(.codelet = &do_nothing, .priority = 1)`. */
#define try_submit(...) rill_submit(&(rill_task){ __VA_ARGS__ })
#define submit(...) assert_ok(try_submit(__VA_ARGS__))

/* Passes a pointer to a codelet, which gets it back from pointer_arg(). */
#define POINTER_ARG(pointer) .arg = &(const void *){ pointer }, .arg_size = sizeof(void *)

static inline void *pointer_arg(const rill_call *call)
{
	return *(void *const *)call->arg;
}

/* The int that a use of a codelet shows. */
static inline int *int_at(const rill_call *call, size_t use)
{
	return call->data[use].ptr;
}

/* For TEST_EACH: starts CPU workers under each of rill's own policies. All but the last heed priorities. */
enum { POLICY_COUNT = 4, EAGER_POLICY = POLICY_COUNT - 1, PRIORITY_POLICY_COUNT = EAGER_POLICY };
void start_policy(int policy, int workers);

/* ---- Data and tasks on one int ---- */

/* A NULL home makes a temporary. */
rill_data *register_int(int *home, const char *name);

/* The value at this point of the sequential order. */
int read_int(rill_data *data);

void submit_set(rill_data *data, int value);
void submit_add(rill_data *data, int amount);
void submit_copy(rill_data *from, rill_data *to);

/* A task named "doomed" that fails with TEST_FAILURE, giving "out of luck" as the reason. */
enum { TEST_FAILURE = 42 };
void submit_failure(rill_data *data, rill_access access);

extern const rill_codelet do_nothing;
extern const rill_codelet always_fail; /* what submit_failure() runs */
extern const rill_codelet count_run;   /* adds 1 to the atomic_int of its POINTER_ARG */

/* A rill_callback whose argument is an outcome. */
struct outcome {
	atomic_int calls, status;
};
void note_outcome(int status, void *outcome);

/* ---- Ordering ---- */

/* Keeps a worker in a codelet or callback until it is opened. All zeros is a closed gate. */
struct gate {
	atomic_bool reached, open;
};
extern const rill_codelet wait_at_gate; /* the gate is its POINTER_ARG */
void pass_gate(struct gate *gate);

/* Returns once a worker is held at the gate, in a task that uses `data` unless that is NULL. */
void hold_worker(struct gate *gate, rill_data *data, rill_access access);

/* Returns once a free worker has run a task of the lowest priority, and so has had its chance to run any
 * task that is ready. */
void let_ready_tasks_run(void);

rill_event *new_event(void);

/* Waits for the event, destroys it, and returns its status. */
int finish_event(rill_event *event);

/* For TEST_EACH: has a worker call `body` in a codelet, a task's callback or an acquire's callback. Returns
 * once it has, while tasks that it submitted may still be running. */
enum { WORKER_CONTEXT_COUNT = 3 };
void run_on_worker(int context, void (*body)(void *arg), void *arg);

#endif
