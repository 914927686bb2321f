/* The generator's picture of the recordings that are alive. */
#ifndef CHECK_GENERATE_REPLAY_H
#define CHECK_GENERATE_REPLAY_H

#include "generate.h"

enum { MAX_LINES = 24, MAX_RECORDINGS = 4 };

/* A slot is named by the datum that was recorded in it. */
struct recording {
	const struct step *step;      /* its OP_RECORD */
	struct step lines[MAX_LINES]; /* nested replays are spelt out, and the uses are slots */
	size_t line_count;
	data_set slots;
	struct binding {
		unsigned datum;
		size_t birth; /* as in the model: another means that the handle is gone */
	} bindings[MAX_DATA];
};

/* The body of one OP_LOOP. */
struct loop {
	struct recording recordings[MAX_RECORDINGS];
	size_t count;
	data_set data;    /* that its tasks use */
	rill_place place; /* of most of them, so that there are runs to capture */
	rill_kind kind;
	unsigned odd_percent; /* of tasks that break such a run */
	/* Its tasks commute and reduce, or else they may fail. Both at once would be a matter of timing. */
	bool sums;
};

/* The line on the data that is bound now. A use that may not go with the others is left out. */
struct step bound_line(const struct generator *generator, const struct recording *recording,
		       const struct step *line);

/* The slots whose handles are gone. */
data_set stale_slots(const struct generator *generator, const struct recording *recording);

/* Draws a failure, or none, for a recorded task's argument. */
void choose_recorded_failure(struct generator *generator, const struct loop *loop, struct task_plan *task);

#endif
