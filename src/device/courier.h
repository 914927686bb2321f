/* The threads that copy pageable memory to and from a device, so that its workers need not.
 *
 * One core copies memory at a fraction of a link's speed, so the couriers share each shipment out in slices.
 * A courier has two pinned buffers, each with a stream that no other thread uses: it fills or empties one
 * while the device works on the other. Couriers take no lock but their own, and wait for no worker's poll, so
 * a worker may wait for them whatever it holds. */
#ifndef RILL_DEVICE_COURIER_H
#define RILL_DEVICE_COURIER_H

#include "device/convoy.h"

/* How many each device is to have. Before the workers start. */
void couriers_plan(int count);

/* For the device's workers; the first call starts the threads. NULL if there are none to be had. */
struct couriers *couriers_of(struct node *device);

/* Every worker has stopped, and its convoys still exist. Does nothing if the device has no couriers. */
void couriers_dismiss(const struct node *device);

/* The shipment has at least one box. */
void couriers_take_on(struct couriers *team, struct shipment *shipment);

#endif
