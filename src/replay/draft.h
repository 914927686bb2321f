/* The recordings that a thread has open: a stack of scripts that still grow. */
#ifndef RILL_REPLAY_DRAFT_H
#define RILL_REPLAY_DRAFT_H

#include "replay/script.h"

int draft_open(void);

/* Every call but that one and the last needs submitter_is_recording(), and is about the innermost. */
struct script *draft_script(void);

/* The script stays, if the caller has taken a reference. */
void draft_close(void);

/* Records a task that is complete but for its place in the order, and frees it, also after an error. */
int draft_take_task(struct task *task);

/* Ends those of every thread. */
void drafts_stop(void);

#endif
