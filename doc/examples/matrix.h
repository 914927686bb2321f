/* A symmetric positive definite test matrix, stored as the column-major tiles of its lower half. */
#ifndef EXAMPLES_MATRIX_H
#define EXAMPLES_MATRIX_H

#include <rill.h>

enum {
	MATRIX_MAX_ORDER = 1 << 20,
	MATRIX_MAX_TILES = 512, /* along a side; that makes 22 million tasks */
};

/* Rounding alone gives 2e-14 at order 4096, and grows with the square root of the order. */
#define MATRIX_MAX_RESIDUAL 1e-12

struct matrix {
	int order;
	int tile;  /* a tile's order; the last row and column of tiles may be narrower */
	int tiles; /* along a side */
	double *entries;
	int *info; /* LAPACK's verdict on each diagonal tile */
};

/* Takes memory that GPUs copy at full speed, so rill must be running. Returns 0 or one of rill's errors. */
int matrix_create(struct matrix *matrix, int order, int tile);

/* Also after a failed matrix_create(), and after rill_shutdown(). */
void matrix_destroy(struct matrix *matrix);

/* Tile (i, j), where j <= i. */
rill_layout matrix_tile(const struct matrix *matrix, int i, int j);

void matrix_fill(struct matrix *matrix);

/* How far the entries are from the Cholesky factor L of what matrix_fill() wrote: the largest element of
 * L L' x - A x for a fixed x, relative to A's diagonal. Every entry of L takes part. Infinite after a NaN. */
int matrix_residual(const struct matrix *matrix, double *residual);

#endif
