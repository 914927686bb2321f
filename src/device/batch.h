/* Small copies that a transfer stream holds back until its next marker, to make them in one call behind one
 * wait. Nobody can tell, since they share that marker anyway. For the stream's owner. */
#ifndef RILL_DEVICE_BATCH_H
#define RILL_DEVICE_BATCH_H

#include "device/driver.h"

struct stream;

struct batch {
	uint64_t after; /* a marker of the owner's compute stream, or 0 */
	size_t count;
	struct copy copies[MOST_IN_ONE_CALL];
};

/* The copy is one row, between pinned memory and a device. It is not ordered with the others that are held.
 */
void batch_add(struct stream *stream, const struct copy *copy);

/* Comes before anything else is put on the stream. If the copies cannot be made, the device is lost. */
void batch_issue(struct stream *stream);

#endif
