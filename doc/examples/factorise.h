#ifndef EXAMPLES_FACTORISE_H
#define EXAMPLES_FACTORISE_H

#include "matrix.h"

/* What rill is told besides the tasks. */
enum {
	WITH_PRIORITIES = 1,
	WITH_HINTS = 2, /* each tile is given up at its last task, and not at the end */
};

/* Overwrites the matrix with its Cholesky factor. Returns 0, one of rill's errors, or -EDOM if the matrix
 * is not positive definite. After an error, tiles may stay registered until rill_shutdown(). */
int factorise(struct matrix *matrix, rill_place place, unsigned help);

#endif
