/* Codelets, tasks, and waiting for them. Include <rill.h>, which has the rules common to all functions. */
#ifndef RILL_TASK_H
#define RILL_TASK_H

#include <rill/data.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a codelet is called with. Everything but `arg` lasts only until the codelet returns. */
typedef struct rill_call {
	const rill_view *data; /* one for each use, in order */
	size_t count;
	const void *arg; /* the task's copy, aligned to 16 bytes, kept until the task completes */
	size_t arg_size;
	int worker;
	int node;
	void *stream; /* on a device, the worker's compute stream: see rill_cuda.h and rill_opencl.h */
} rill_call;

/* Returns 0, or any other value to fail the task. It must not throw or longjmp: for C++ see rill.hpp. */
typedef int (*rill_function)(const rill_call *call);

enum rill_codelet_flags {
	/* The device version may use any stream and waits for its own work. Its inputs are complete when
	 * it is called. Without the flag it enqueues on the worker's stream and returns at once. */
	RILL_SYNCHRONOUS = 1,
	/* The device version only enqueues work on the worker's stream, and the same work whenever its views
	 * and its argument are the same. A replay may then repeat that work with no call: see rill_replay().
	 */
	RILL_CAPTURABLE = 2,
	/* It relies on where its data is, so RILL_DEBUG gives it no copies, and checks less. */
	RILL_IN_PLACE = 4,
};

/* Must outlive its tasks. */
typedef struct rill_codelet {
	const char *name;
	rill_function cpu;
	rill_function cuda;
	rill_function opencl;
	unsigned flags;
	/* Optional. Ends the life of a task's argument: a worker calls it once the task is complete or
	 * skipped, after the callback and under the same rules. A recorded argument serves every replay, and
	 * is released once, with status 0, by whichever thread ends the last recording or task that has it.
	 */
	void (*release)(int status, void *arg);
	/* Optional. The name under which its times are learnt and stored, if not `name`. Those of a `model`
	 * that starts with a dot are not stored, nor are those of a codelet with no name at all. */
	const char *model;
	uint64_t reserved[4];
} rill_codelet;

typedef struct rill_use {
	rill_data *data;
	rill_access access;
} rill_use;

typedef enum rill_scope { RILL_ANYWHERE, RILL_ON_KIND, RILL_ON_NODE, RILL_ON_WORKER } rill_scope;

/* Where a task may run, such as { RILL_ON_KIND, RILL_CUDA }, { RILL_ON_NODE, 2 } or { RILL_ON_WORKER, 0 }. */
typedef struct rill_place {
	rill_scope scope;
	int index;
} rill_place;

typedef struct rill_event rill_event;

/* `status` is 0, the task's error, or the upstream error for which it was skipped. */
typedef void (*rill_callback)(int status, void *arg);

/* When a task ran, as rill_now() tells the time. On a device, that is when its work ran there. Both times are
 * 0 if it was skipped or its device failed. */
typedef struct rill_task_times {
	uint64_t start, end;
	int worker; /* -1 if it was skipped */
	uint64_t reserved[1];
} rill_task_times;

enum { RILL_INLINE_USES = 6 };

typedef struct rill_task {
	const rill_codelet *codelet;
	rill_use uses[RILL_INLINE_USES]; /* ends at the first entry that is all zero */
	const rill_use *more_uses;       /* any number, following `uses` */
	size_t more_count;
	const void *arg; /* copied as bytes at submission; see RILL_ARG */
	size_t arg_size;
	int priority; /* among ready tasks, higher runs sooner */
	rill_place place;
	const char *name;       /* for messages, copied; the codelet's name by default */
	rill_callback callback; /* run by a worker once the task is complete; successors do not wait for it */
	void *callback_arg;
	rill_event *done; /* fires after the callback. An event serves one task */
	/* Events that it also comes after. It follows an event's task as it would a writer of its data,
	 * without waiting for the callback, and is skipped if that task failed. The task may be submitted
	 * later. */
	rill_event *const *after;
	size_t after_count;
	/* Filled in by the time of the callback and of `done`, and must last until then. It costs a device a
	 * few microseconds. A task that has it cannot be recorded. */
	rill_task_times *times;
	uint64_t reserved[2];
} rill_task;

/* Passes a variable by value, in a rill_task initialiser. */
#define RILL_ARG(variable) .arg = &(variable), .arg_size = sizeof(variable)

/* Copies the task and orders it after the earlier tasks that it conflicts with. After an error nothing
 * was submitted: -ENODEV if no worker can run it, -ENODATA if it reads data with no value, and -EBUSY if its
 * `done` has served another task. Waits while RILL_MAX_PENDING tasks are unfinished, but never in a codelet
 * or callback. */
RILL_API int rill_submit(const rill_task *task);

/* Submits a task that copies `from` to `to`, which has the same shape and element size or the same custom
 * layout and size. `options` may be NULL, or give the task any field but its codelet, uses and argument.
 * It waits and fails as rill_submit() does. */
RILL_API int rill_copy(rill_data *to, rill_data *from, const rill_task *options);

/* Blocks. Calls `function` once on each worker in `place`, with `arg` itself as the call's argument, as a
 * synchronous codelet without data. Returns the first error. */
RILL_API int rill_run_on_workers(rill_place place, rill_function function, void *arg);

typedef struct rill_reduction {
	const rill_codelet *init;  /* writes the neutral value to data[0] */
	const rill_codelet *merge; /* adds data[1] to data[0]; it must be associative and commutative */
	const void *arg;           /* for both; copied */
	size_t arg_size;
	uint64_t reserved[2];
} rill_reduction;

/* Allows RILL_REDUCE. A run of such accesses works on one private copy for each worker, which starts from
 * `init` there. At the next other access the copies are merged as a tree, and then into the data. `init` also
 * gives the data a value whenever it is read without one; `merge` may be NULL if that is all it is for. Both
 * must outlive the data. */
RILL_API int rill_set_reduction(rill_data *data, rill_reduction reduction);

/* ---- Waiting ---- */

/* Blocks until every task and callback is complete. Returns the first error since the last call, though
 * -ECANCELED only if there is no other. */
RILL_API int rill_wait_all(void);

/* Blocks until the tasks submitted so far are done with the data, and moves nothing. Returns the error
 * of a failed task upstream of it. */
RILL_API int rill_wait_data(rill_data *data);

/* ---- Events ---- */

/* An event fires once: as the `done` of a task, or by rill_event_trigger(). */
RILL_API int rill_event_create(rill_event **event);

/* Blocks until the event has fired, and returns its task's status. Any number of threads may wait. On an
 * event that has fired it works while recording, and after rill_shutdown(). */
RILL_API int rill_event_wait(rill_event *event);

/* Fires an event that belongs to no task. A `status` other than 0 fails what comes after it, with a
 * copy of `reason` as the message. That may be NULL. -EBUSY if the event has a task, or has fired. */
RILL_API int rill_event_trigger(rill_event *event, int status, const char *reason);

/* For a codelet, once: its task is complete only when it would also be ready `after` the event, and fails if
 * the event does. Meanwhile the worker goes on, and so may commuting and unordered accesses to the task's
 * data. -EPERM for any other caller, and -EBUSY the second time. */
RILL_API int rill_complete_after(const rill_call *call, rill_event *event);

/* Whether the event has fired. Works after rill_shutdown() too. */
RILL_API bool rill_event_has_fired(const rill_event *event);

/* Gives the event up. Its task need not be complete. If nothing can fire it any more, the tasks that come
 * after it are skipped. Works after rill_shutdown() too. NULL is ignored. */
RILL_API void rill_event_destroy(rill_event *event);

/* ---- Cancelling ----
 *
 * A cancelled task fails with -ECANCELED instead of running, in its place in the order: what it would have
 * written is marked as failed, and its callback and event get that status. It no longer waits for the events
 * that it comes after. Neither call waits. */

/* Cancels the task that has `done` as its event. -EBUSY if its codelet has been called, it was skipped or the
 * event was triggered, and -EINVAL if the event is yet to be used. */
RILL_API int rill_cancel(rill_event *done);

/* Cancels every submitted task whose codelet has not been called. Acquires and unregistrations go on. */
RILL_API int rill_cancel_all(void);

#ifdef __cplusplus
}
#endif

#endif
