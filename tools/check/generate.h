/* Makes a random program from a seed. Every program is free of races and deadlocks, and has one result. */
#ifndef CHECK_GENERATE_H
#define CHECK_GENERATE_H

#include "model.h"
#include "operations.h"
#include "random.h"

enum { MAX_NODES = 64, MIN_TASK_BYTES = 4096 };

/* All that a program depends on, besides its seed. */
struct recipe {
	rill_node_info nodes[MAX_NODES];
	unsigned node_count;
	size_t steps;      /* roughly */
	size_t task_bytes; /* the most data that one task may use */
	bool crowded;      /* so much data that it overflows a few times `task_bytes` */
};

void generate_program(struct program *program, const struct recipe *recipe, uint64_t seed);

/* ---- Inside the generator ---- */

/* Drawn anew for each program. One that leaves some features out reaches states that an even mix never
 * would, such as a long chain with no wait in it. */
struct temper {
	unsigned weights[OP_COUNT];
	unsigned device_percent, anywhere_percent, synchronous_percent;
	unsigned slow_percent, failure_percent, callback_percent, priority_percent;
};

struct generator {
	struct program *program;
	const struct recipe *recipe;
	struct random random;
	struct temper temper;
	struct model model;
};

/* What one thread may do at some point of the program. */
struct scope {
	enum liberty liberty;
	data_set owned;    /* no other thread touches it */
	data_set readable; /* every thread only reads it */
	data_set addable;  /* every thread only adds to it, in tasks that succeed */
	data_set held;     /* acquired, so its handle is still needed */
	size_t first;      /* the steps from this one on have been taken */
};

/* Appends the step to the program, and takes it in the model. */
struct step *emit(struct generator *generator, const struct step *draft);

/* Gives `step`, the latest, a body of about `length` steps. */
void generate_body(struct generator *generator, struct step *step, const struct scope *scope, size_t length);

/* `set` is not empty. */
unsigned choose_datum(struct generator *generator, data_set set);

/* A role that the scope allows. Now and then it is one that gets the step skipped or refused. */
enum role choose_role(struct generator *generator, const struct scope *scope, unsigned datum);

/* generate_layout.c */
void choose_data(struct generator *generator);

/* generate_task.c */
void generate_task(struct generator *generator, const struct scope *scope);
void generate_task_with_body(struct generator *generator, const struct scope *scope);
void generate_wait_task(struct generator *generator, const struct scope *scope);

/* generate_data.c */
void emit_register(struct generator *generator, unsigned datum);
void emit_unregister(struct generator *generator, unsigned datum);
void generate_register(struct generator *generator, const struct scope *scope);
void generate_unregister(struct generator *generator, const struct scope *scope);
void generate_unregister_async(struct generator *generator, const struct scope *scope);
void generate_acquire(struct generator *generator, const struct scope *scope);
void generate_acquire_async(struct generator *generator, const struct scope *scope);
void generate_wait_data(struct generator *generator, const struct scope *scope);
void generate_wait_all(struct generator *generator, const struct scope *scope);

/* generate.c */
void generate_threads(struct generator *generator, const struct scope *scope);

#endif
