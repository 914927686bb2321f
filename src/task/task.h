/* A task, and the edges from it to its successors. */
#ifndef RILL_TASK_TASK_H
#define RILL_TASK_TASK_H

#include "base/failure.h"
#include "base/pool.h"
#include "device/stream.h"
#include <rill_sched.h>

/* Whatever takes a place in the sequential order is a task. All but the first kind are control tasks,
 * which no scheduler sees. */
enum task_kind {
	TASK_CODELET,
	TASK_ACQUIRE, /* its argument is a struct hold */
	TASK_WAIT,
	TASK_UNREGISTER,
	TASK_ABANDONED, /* its thread no longer waits for it: it only passes the order on */
};

enum task_stage {
	STAGE_NEW,
	STAGE_FETCHING, /* the copies to the host have been issued */
	STAGE_STAGED,   /* its data is ready on the host */
	STAGE_LAUNCHED, /* enqueued on a device */
	STAGE_HELD,     /* an acquire that the program has yet to release */
};

struct use {
	rill_data *handle;
	_Atomic(struct reader_group *) readers; /* the group that it joined, if it only reads */
	rill_access access; /* all of the task's uses of the handle, on the first; 0 on the others */
};

/* What few tasks have. */
struct task_extras {
	char *name;
	rill_callback callback;
	void *callback_arg;
	rill_event *done;
};

enum { TASK_SIZE = 384, INLINE_SUCCESSORS = 5, TASK_ROOM = 192, ANY_WORKER = -1 };

/* The bits of `state` below the serial number. */
enum { TASK_LOCKED = 1, TASK_CLOSED = 2, TASK_SERIAL_SHIFT = 2 };

struct task {
	/* The line that submitters and predecessors write. The serial number tells a task from the slot's
	 * later tenants. Successors are added under TASK_LOCKED, until TASK_CLOSED. */
	pool_word state;
	/* Predecessors subtract one each, and the submitter adds their number once it has found them all.
	 * Whoever brings it to 0 has made the task ready. */
	_Atomic int32_t pending;
	uint32_t successor_count;
	struct task *successors[INLINE_SUCCESSORS];
	struct successor_chunk *last_chunk; /* a ring: its next is the first */

	/* From here on, for whichever thread has the task at the moment. */
	rill_job job;
	const rill_codelet *codelet;
	struct use *uses;
	uint32_t use_count;
	int16_t worker;
	uint8_t kind;
	_Atomic uint8_t stage;

	void *arg;
	size_t arg_size;
	struct task_extras *extras;
	_Alignas(8) char room[TASK_ROOM]; /* the uses, the extras and the argument, if they fit */

	/* Set only on the way through a device. */
	struct fence_waiter waiter;
	struct failure *failure;
	uint32_t uses_staged;
	uint32_t cost;
};

_Static_assert(sizeof(struct task) == TASK_SIZE, "a task fills its slot");

/* Ready tasks in order, linked through their jobs. */
struct task_list {
	rill_job *first, *last;
};

static inline struct task *task_of(const rill_job *job)
{
	return job ? container_of(job, struct task, job) : NULL;
}

static inline void task_list_append(struct task_list *list, struct task *task)
{
	task->job.next = NULL;
	*(list->first ? &list->last->next : &list->first) = &task->job;
	list->last = &task->job;
}

static inline struct task *task_list_take(struct task_list *list)
{
	rill_job *job = list->first;
	if (job)
		list->first = job->next;
	return task_of(job);
}

#define for_each_use(use, task)                                                                              \
	for (struct use *use = (task)->uses; use < (task)->uses + (task)->use_count; use++)

static inline rill_function codelet_function(const rill_codelet *codelet, rill_kind kind)
{
	return kind == RILL_CPU ? codelet->cpu : codelet->cuda;
}

struct submitter;

struct task_size {
	size_t uses, arg;
	bool extras;
	size_t name; /* with its terminator; needs `extras` */
};

/* The caller fills the uses, the argument and the extras, whose name points at room for the text. NULL,
 * with a message, when out of memory. */
struct task *task_create(struct submitter *self, enum task_kind kind, struct task_size size);
void task_free(struct task *task);

/* `name` and `codelet` may be NULL. */
const char *name_of_task(const char *name, const rill_codelet *codelet);
const char *task_name(const struct task *task);

/* The size of the task's data, each handle counted once. */
size_t task_bytes(const struct task *task);

/* How much of a device's arena the task needs. */
size_t task_footprint(const struct task *task, int node);

#endif
