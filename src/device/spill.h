/* The spill file, and the space in it. */
#ifndef RILL_DEVICE_SPILL_H
#define RILL_DEVICE_SPILL_H

#include "device/file.h"

struct extent;

/* Any thread. -EBUSY if it is open. `most` is how many bytes it may hold, or 0. */
int spill_open(const char *folder, size_t most);

/* Every extent has been given back. */
void spill_close(void);

/* NULL while it is not open. */
const char *spill_folder(void);

/* Space that was given back is taken before the file grows. */
int spill_take(size_t bytes, struct extent **extent, struct file_place *place);
void spill_give(struct extent *extent);

/* The capacity is what it holds, and what else the file system would give. */
rill_node_info spill_describe(void);

#endif
