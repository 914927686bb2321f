/* A finished recording: its script, and the analyses of it.
 *
 * A replay works from references that it takes under the recording's lock, and holds no lock while it is
 * throttled. A change that meets a replay in progress is made to a copy. */
#ifndef RILL_REPLAY_RECORDING_H
#define RILL_REPLAY_RECORDING_H

#include "replay/variant.h"

/* Takes a reference to the script. */
int recording_create(struct script *script, rill_recording **recording);
void recording_destroy(rill_recording *recording);

/* These four refuse a recording that rill has stopped since. */
int recording_rebind(rill_recording *recording, const rill_data *recorded, rill_data *data);
int recording_set_arg(rill_recording *recording, size_t task, const void *arg, size_t size);
int recording_add_to(rill_recording *recording, struct script *script);
int recording_replay(rill_recording *recording, const struct pacing *pacing);

void recordings_start(void);

/* Empties them all, while the devices are still open. */
void recordings_stop(void);

void recordings_count(rill_stats *stats);

#endif
