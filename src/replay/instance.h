/* The tasks that stand for a script's steps in one replay. Each function gives NULL, with a message, when out
 * of memory. */
#ifndef RILL_REPLAY_INSTANCE_H
#define RILL_REPLAY_INSTANCE_H

#include "replay/script.h"

/* The step's task, complete but for its place in the order. */
struct task *instance_make(const struct script *script, const struct step *step);

/* The same for a bare step with more turns. The caller fills in all of their arguments. */
struct task *instance_make_repeating(const struct script *script, const struct step *step, uint32_t repeats);

/* The same with no argument, only to be looked at. */
struct task *instance_sketch(const struct script *script, const struct step *step);

/* Instead of task_free(), for a task that will not run after all. */
void instance_discard(struct task *task);

#endif
