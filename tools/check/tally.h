/* Counts the features that the programs used. But for those about failures, only steps that succeed count. */
#ifndef CHECK_TALLY_H
#define CHECK_TALLY_H

#include "groups.h"
#include "program.h"

enum { MAX_FEATURES = 48 };

struct tally {
	group_set groups; /* those that the programs were allowed */
	bool devices;
	bool exact; /* as in the recipe */
	uint64_t steps;
	uint64_t counts[MAX_FEATURES];
};

void tally_program(struct tally *tally, const struct program *program);

/* The name of a feature that applies and has not come up, or NULL. */
const char *tally_gap(const struct tally *tally);

void print_tally(const struct tally *tally);

#endif
