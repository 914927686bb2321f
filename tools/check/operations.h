/* The things that a program can do. A new one needs a name in `enum op`, a row in the table, and the row's
 * functions in the generator, the model and the runner. */
#ifndef CHECK_OPERATIONS_H
#define CHECK_OPERATIONS_H

#include "groups.h"
#include "program.h"

struct generator;
struct model;
struct record;
struct scope;

/* What the thread that takes a step may do. Each level includes those before it. */
enum liberty {
	MUST_NOT_BLOCK, /* in a codelet or callback, or holding data */
	MAY_BLOCK,
	ALONE, /* no other thread is submitting */
};

struct operation {
	const char *name;
	enum group group;
	unsigned weight; /* how often it is drawn; 0: only as a part of another operation */
	enum liberty needs;

	/* Emits the step and its body, or nothing if the scope has nothing to apply it to. */
	void (*generate)(struct generator *generator, const struct scope *scope);
	/* Optional. Takes the step on plain memory, and fills in `step->expected`. */
	void (*model)(struct model *model, struct step *step);
	/* Takes the step, and its body, through rill. */
	void (*run)(struct record *record);
	/* Optional. Checks what the step left running, once a wait has promised that it is over. */
	void (*audit)(struct record *record);
};

extern const struct operation operations[OP_COUNT];

#endif
