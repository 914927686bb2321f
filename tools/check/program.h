/* A random program: its data, its steps, and beside each step what the sequential model expects of it. */
#ifndef CHECK_PROGRAM_H
#define CHECK_PROGRAM_H

#include "work.h"

#include <stdio.h>

enum { MAX_DATA = 24, MAX_NOISE = 1500, MAX_LANES = 4 };

typedef uint32_t data_set; /* bit d: datum d */

static inline data_set datum_bit(unsigned datum)
{
	return (data_set)1 << datum;
}

/* Where several failures lie upstream, rill may report any one. The empty set means success. */
typedef uint64_t failure_set;

/* Failure 0 is the refusal to read data that has no value; the others belong to codelets. */
enum { FAILURE_KINDS = 64, REFUSED = 1 };

int failure_code(unsigned failure);

enum home_kind { HOME_NONE, HOME_PAGEABLE, HOME_PINNED, HOME_DEVICE };

struct datum {
	struct array array; /* with the strides of its home, and no pointer */
	enum home_kind home;
	int node;
	size_t margin;     /* bytes of padding before the first element and after the last */
	bool omit_strides; /* register as 0 those that rill can work out */
};

struct role_info {
	const char *name;
	rill_access access;
};

extern const struct role_info roles[ROLE_COUNT];

struct use {
	unsigned datum;
	enum role role;
};

enum op {
	OP_TASK,
	OP_TASK_WITH_BODY,
	OP_WAIT_TASK,
	OP_WAIT_DATA,
	OP_WAIT_ALL,
	OP_ACQUIRE,
	OP_ACQUIRE_ASYNC,
	OP_REGISTER,
	OP_UNREGISTER,
	OP_UNREGISTER_ASYNC,
	OP_INSPECT,
	OP_THREADS,
	OP_LANE,
	OP_COUNT,
};

/* Who runs the body of a task, or ends a hold. */
enum agent { BY_SUBMITTER, BY_CODELET, BY_CALLBACK, BY_OTHER_THREAD };

/* Which functions a codelet has. */
enum { FORM_CPU = 1, FORM_CUDA = 2, FORM_SYNCHRONOUS = 4, FORM_COUNT = 8 };

enum event_plan { EVENT_NONE, EVENT_KEPT, EVENT_DROPPED };

struct task_plan {
	unsigned form;
	rill_place place;
	int priority;
	unsigned inline_uses; /* the rest go in `more_uses` */
	size_t noise;         /* bytes of random argument */
	unsigned microseconds;
	unsigned failure; /* 0: it succeeds */
	bool fails_early; /* before its work, not after */
	bool callback;
	enum event_plan event;
};

struct prediction {
	failure_set status;
	bool called;            /* the codelet: neither refused nor skipped */
	struct witness witness; /* all zero if the work is not done */
	unsigned char *value;   /* of the datum, packed; NULL if it is unspecified or not looked at */
};

/* A step's body is the steps after it, up to `end`. In the sequential order a body follows its step. */
struct step {
	enum op op;
	size_t number, end;
	struct use uses[MAX_USES];
	unsigned use_count;
	uint64_t salt; /* seeds whatever the step writes */
	enum agent agent;
	struct task_plan task;
	size_t awaited; /* OP_WAIT_TASK: the task's step */
	bool refill;    /* OP_REGISTER: the home gets a new value first */
	struct prediction expected;
};

struct program {
	struct datum data[MAX_DATA];
	unsigned data_count;
	struct step **steps;
	size_t step_count, step_capacity;
	uint64_t codelet_calls, failed_tasks; /* what rill_stats should gain */
};

/* Zeroed memory. Exits if there is none. */
void *allocate(size_t size);

/* Appends a copy, with an empty body. */
struct step *program_append(struct program *program, const struct step *draft);
void program_free(struct program *program);

bool step_is_task(const struct step *step);

/* Writes the task's `noise` bytes. */
void step_noise(const struct step *step, unsigned char *bytes);

#endif
