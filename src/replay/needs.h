/* What a script that has passed vet_steps() needs of its data to pass again, with bindings that alias in the
 * same way. Checking that takes time for each slot, not for each step. */
#ifndef RILL_REPLAY_NEEDS_H
#define RILL_REPLAY_NEEDS_H

#include "replay/aliasing.h"

struct needs {
	struct need *of_slot;
	bool are_unknown; /* it invalidates a part, which bears on the values of others */
};

int needs_find(struct needs *needs, const struct script *script, const struct aliasing *aliasing);
void needs_destroy(struct needs *needs);

/* If not, only vet_steps() can tell. The slots are live. */
bool needs_are_met(const struct needs *needs, const struct script *script);

#endif
