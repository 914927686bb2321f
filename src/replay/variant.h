/* The analysis of a script, which holds for all bindings that alias in the same way.
 *
 * It is a list of *legs*: waves, segments, and single steps that need admission's care. A segment is followed
 * by legs for the same steps, which stand in for it whenever it is better left out. */
#ifndef RILL_REPLAY_VARIANT_H
#define RILL_REPLAY_VARIANT_H

#include "replay/aliasing.h"

struct variant;

/* How a replay keeps within RILL_MAX_PENDING. */
struct pacing {
	uint32_t most_at_once;
	void (*throttle)(uint32_t tasks); /* before that many are submitted */
};

/* The script has passed vet_steps(). It takes the aliasing over, also after an error. */
int variant_create(struct variant **variant, const struct script *script, struct aliasing *aliasing,
		   const struct pacing *pacing);

struct variant *variant_share(struct variant *variant);
void variant_drop(struct variant *variant);

const struct aliasing *variant_aliasing(const struct variant *variant);

/* True if vet_steps() is sure to pass again. It takes time only for each slot. */
bool variant_is_sure(const struct variant *variant, const struct script *script);

/* After a step's argument has changed in the script. False if the variant is of no more use, as when a replay
 * still needs it as it is. */
bool variant_follow_arg(struct variant *variant, const struct script *script, uint32_t step);

/* Submits the script. Any number of threads may, at once. */
int variant_replay(struct variant *variant, const struct script *script, const struct pacing *pacing);

#endif
