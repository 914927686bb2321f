/* What rill-mpi's own waits say when they last. The core reports on tasks and loans, but it sees neither a
 * small send that has been buffered nor a wait for the other ranks. */
#ifndef RILL_MPI_VIGIL_H
#define RILL_MPI_VIGIL_H

#include "mpi/world.h"

/* One for each wait, with all but `function` zero at first. */
struct vigil {
	const char *function;
	uint64_t mark; /* of the latest progress */
	uint64_t idle_since;
	uint64_t unwatched_since; /* the core's watchdog speaks while a task or a loan is unfinished */
	uint64_t periods_told;    /* of the watchdog, since then */
	bool has_told_of_stall;
};

/* On the progress thread, now and then while it has nothing to do. */
void vigil_keep(struct vigil *vigil, uint64_t now);

#endif
