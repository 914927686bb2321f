/* Slowing a submitter that runs ahead of the workers, so that memory stays bounded. Workers are never
 * slowed, since they are the ones to make room. */
#ifndef RILL_RUNTIME_THROTTLE_H
#define RILL_RUNTIME_THROTTLE_H

#include "task/submitter.h"

void throttle_check(void);

/* Before each submission. */
static inline void throttle(void)
{
	if (unlikely(!this_submitter->until_check--))
		throttle_check();
}

/* Before that many submissions at once: no more than an eighth of RILL_MAX_PENDING, or one. */
void throttle_several(uint32_t tasks);

/* After giving up a temporary that tasks may still be waiting to fill. */
void throttle_temporaries(void);

#endif
