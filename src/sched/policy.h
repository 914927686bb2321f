/* The scheduling policy in force. */
#ifndef RILL_SCHED_POLICY_H
#define RILL_SCHED_POLICY_H

#include "base/settings.h"
#include <rill_sched.h>

struct policy {
	rill_scheduler calls;
	void *state;
	char name[SETTING_TEXT_SIZE]; /* that of `calls` */
};

/* Fixed while the workers run. */
extern struct policy policy;

/* The names of rill's own policies, ending with NULL. The first is the default. */
const char *const *policy_names(void);

/* Chooses `custom`, or if that is NULL the policy called `name`. */
int policy_choose(const rill_scheduler *custom, const char *name);
int policy_start(void);
void policy_stop(void);

#endif
