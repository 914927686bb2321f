/* Finding out, before any of a replay is submitted, whether admission would refuse one of its tasks. The
 * checks and the messages are admission's own. */
#ifndef RILL_REPLAY_VETTING_H
#define RILL_REPLAY_VETTING_H

#include "replay/script.h"

/* -EINVAL, naming a task, if a slot's handle has been unregistered. */
int vet_slots(const struct script *script);

/* The same for one step, just before it is admitted. A replay may be throttled for long, and admission cannot
 * tell a handle from the next one at its address. */
int vet_slots_of(const struct script *script, const struct step *step);

/* Goes through every step, as if those before it had been submitted. The slots are live. */
int vet_steps(const struct script *script);

/* What can be said of a task that is being recorded, whose data may get a value before the replay. It merges
 * the task's uses, and narrows its nodes. */
int vet_task(struct task *task);

#endif
