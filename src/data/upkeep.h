/* What is done to data between its accesses. The caller has a place in the order, as for an access. */
#ifndef RILL_DATA_UPKEEP_H
#define RILL_DATA_UPKEEP_H

#include "data/data.h"

/* Like data_fetch() to the home, or to the host for a temporary. Data with no value is left alone. */
int data_bring_home(struct data *data, int *needed);

/* After that: the fence of the home's filling, if it has not passed. */
struct fence data_home_pending(struct data *data);

/* And then: whether a failed device has kept the value from its home. */
int data_check_home(struct data *data);

/* And last: a home in a file gets the value from the host. */
int data_write_to_file(struct data *data);

/* For a writer, with nothing pending. From now on the value is whatever the home holds. */
void data_trust_home(struct data *data);

/* For a writer. Forgets the value and any failure, and keeps the memory. */
void data_discard(struct data *data);

/* After that: frees a temporary's memory, if there is enough of it to matter. */
void data_shed_memory(struct data *data);

/* For a writer. Frees one replica after saving it, if it can. A device's is for that device's workers. */
void data_evict(struct data *data, int node);

/* Offers the devices' replicas for eviction, and starts the value on its way home. May set `*needed`, as
 * data_fetch() does. */
void data_cool(struct data *data, int *needed);

/* Any time. Gives a temporary its host replica's memory. */
int data_reserve_on_host(struct data *data);

/* Where the parts of some data meet: in memory, or in a file. */
struct shared_home {
	char *ptr;
	struct file_place in_file;
	const size_t *stride;
};

/* Any time. The data's home; for a temporary its host replica, or its place in the spill file. */
int data_lend_home(struct data *data, struct shared_home *home);

/* Any time. Gives a temporary a host replica that stays put. */
int data_anchor(struct data *data);

/* Any time. */
rill_replica_info data_describe_replica(struct data *data, int node);

#endif
