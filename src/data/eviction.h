/* Memory for replicas, and eviction when a device is full.
 *
 * Why a task that fits a device always gets its memory. A block is held only while a worker launches a
 * task, under its port's `reserving` lock, and that never waits for memory. Every other block can be
 * evicted at once, work in flight or not, because a freed block keeps its fences. A worker that finds no
 * room lets go of its holds and its lock, and takes the locks of all the device's ports, in order. Then
 * nothing is held. If it still finds no room it empties the device, and has one slab replace the others.
 * Only what the program has acquired on the device stays, and may make the task fail for lack of room. */
#ifndef RILL_DATA_EVICTION_H
#define RILL_DATA_EVICTION_H

#include "data/data.h"

/* Not an error code: nothing more can be evicted just now. */
enum { NO_ROOM = 1 };

void eviction_start(void);
void eviction_stop(void);

/* Under the data's lock. Gives the replica memory if it has none. For a device, the caller is one of its
 * workers, and the result may be NO_ROOM. */
int replica_allocate(struct data *data, int node);

/* Under the data's lock. */
void replica_free(struct data *data, int node);

/* Under the data's lock. Makes the replica the device's next victim. */
void replica_cool(struct data *data, int node);

/* Under the data's lock. Turn a launch's hold into the program's, and end that. */
void replica_pin(struct data *data, int node);
void replica_unpin(struct data *data, int node);
size_t eviction_pinned(int node);

/* Trade the calling worker's `reserving` lock for those of all its device's ports, and back. */
void eviction_exclude_others(void);
void eviction_admit_others(void);

/* Between those two. Empties the worker's device, and readies it for `bytes` in one piece. */
int eviction_clear_device(size_t bytes);

#endif
