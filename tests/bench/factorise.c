/* The Cholesky example's factorisation and its check, on the GPUs if there are any. */
#include "factorise.h"
#include "codelets.h"
#include "support/test.h"

#include <stdbool.h>

#include <math.h>

static struct matrix matrix;

static void start(int order, int tile)
{
	start_rill(.ncpu = 2, .workers_per_gpu = 2, .bind = RILL_OFF);
	assert_ok(codelets_prepare());
	assert_ok(matrix_create(&matrix, order, tile));
	matrix_fill(&matrix);
}

static void stop(void)
{
	stop_rill();
	matrix_destroy(&matrix);
}

static int factorise_matrix(void)
{
	bool on_gpu = gemm_codelet.cuda && rill_node_count() > 1;
	return factorise(&matrix, (rill_place){ RILL_ON_KIND, on_gpu ? RILL_CUDA : RILL_CPU },
			 WITH_PRIORITIES | WITH_HINTS);
}

static double residual(void)
{
	double value = 0;
	assert_ok(matrix_residual(&matrix, &value));
	return value;
}

static double *entry(int row, int column)
{
	rill_layout tile = matrix_tile(&matrix, row / matrix.tile, column / matrix.tile);
	return (double *)tile.ptr + row % matrix.tile + column % matrix.tile * tile.stride[1];
}

/* The restarts also show that no cuBLAS handle outlives its stream. */
TEST(any_tile_size_works_across_restarts)
{
	static const int sizes[][2] = { { 1, 1 }, { 96, 32 }, { 97, 32 }, { 20, 64 } };
	for (int i = 0; i < LENGTH(sizes); i++) {
		start(sizes[i][0], sizes[i][1]);
		assert_ok(factorise_matrix());
		ck_assert_double_lt(residual(), MATRIX_MAX_RESIDUAL);
		stop();
	}
}

TEST(the_residual_sees_every_entry_of_the_factor)
{
	start(11, 4);
	assert_ok(factorise_matrix());
	for (int row = 0; row < matrix.order; row++)
		for (int column = 0; column <= row; column++) {
			double right = *entry(row, column);
			*entry(row, column) += 1e-9;
			ck_assert_double_gt(residual(), MATRIX_MAX_RESIDUAL);
			*entry(row, column) = right;
		}
	*entry(0, 0) = NAN;
	ck_assert(residual() > MATRIX_MAX_RESIDUAL);
	stop();
}

TEST(a_matrix_that_is_not_positive_definite_is_reported)
{
	start(64, 16);
	*entry(40, 40) = -1;
	assert_fails(factorise_matrix(), -EDOM, "order 41", "not positive definite");
	stop();
}
