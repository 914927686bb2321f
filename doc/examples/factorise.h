#ifndef EXAMPLES_FACTORISE_H
#define EXAMPLES_FACTORISE_H

#include "matrix.h"
#include <stdbool.h>

/* Overwrites the matrix with its Cholesky factor. Returns 0, one of rill's errors, or -EDOM if the matrix
 * is not positive definite. After an error, tiles may stay registered until rill_shutdown(). */
int factorise(struct matrix *matrix, rill_place place, bool with_priorities);

#endif
