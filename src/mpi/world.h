/* What all of rill-mpi knows: this rank's place, its counts, and the error that no call could return. */
#ifndef RILL_MPI_WORLD_H
#define RILL_MPI_WORLD_H

#include "base/pool.h"
#include <rill_library.h>
#include <rill_mpi.h>
#include <stdbool.h>

/* The first word of an object from must_take(). */
enum { IS_TAKEN = 1 };

enum { TEXT_SIZE = 512, LABEL_SIZE = 160, PURPOSE_SIZE = 40 };

struct purposes {
	char sending[PURPOSE_SIZE], receiving[PURPOSE_SIZE];
};

/* Fixed while it runs. */
struct world {
	MPI_Comm comm; /* rill's own duplicate */
	int rank, size;
	unsigned flags;
	uint64_t direct_nodes;     /* the devices whose memory MPI takes */
	struct purposes *purposes; /* by peer */
};

extern struct world world;
extern _Atomic bool world_is_running;

/* How many times this rank has entered rill_mpi_wait_all(). */
extern _Atomic uint64_t world_epoch;

/* The progress thread writes all but the last, which is under the lock of ownership.h. */
struct counters {
	_Atomic uint64_t sent, received, bytes_sent, bytes_received, sent_from_device, received_on_device,
		batches;
	_Atomic size_t buffered, most_buffered;
	_Alignas(CACHE_LINE) _Atomic uint64_t skipped_tasks;
};

extern struct counters counters;

/* Begins an entry point that submits. */
int world_enter(const char *function);

/* Refuses a codelet, a callback and a thread that is recording. */
int check_may_block(const char *function);

/* `least` is 0, or the lowest of the constants that are allowed too. */
int check_rank(const char *function, int rank, int least);

/* For a call on a communicator of the program's, which may be set to return its errors. */
int check_mpi(int code, const char *call);

/* Refuses an intercommunicator. */
int check_one_group(MPI_Comm comm);

static inline int in_function(int status, const char *function)
{
	return status ? rill_fail(status, "%s(): %s", function, rill_last_error()) : 0;
}

/* An error as a value, which can also go to another rank. All zeros is none. */
struct verdict {
	int status;
	char text[TEXT_SIZE];
};

struct verdict verdict_of(int status);

/* The same error, with the rank that it began on in its text. */
struct verdict verdict_for_peers(const struct verdict *verdict);

static inline int verdict_raise(const struct verdict *verdict)
{
	return verdict->status ? rill_fail(verdict->status, "%s", verdict->text) : 0;
}

/* Any thread. Keeps the first error, with this thread's message, for the next wait to take. */
void defer_error(int status);
int take_deferred_error(void);

/* As realloc(), for rill-mpi's small records. A rank that lost one would leave the others waiting for ever,
 * so without memory it says so and ends the job. */
void *must_reallocate(void *memory, size_t size);
void *must_allocate_zeroed(size_t size);
void *must_take(struct pool *pool);

#endif
