/* The grain at 50% efficiency, from made-up curves. */
#include "bench/grain.h"
#include "support/test.h"

#include <math.h>

static double half_of(double first, double second, double third, double fourth)
{
	const struct grain_point points[] = { { 1, first }, { 4, second }, { 16, third }, { 64, fourth } };
	return grain_at_half(points, LENGTH(points));
}

TEST(the_grain_at_half_is_where_the_curve_last_crosses)
{
	ck_assert_double_eq_tol(half_of(0.1, 0.4, 0.6, 0.9), 8, 1e-9);
	ck_assert_double_eq_tol(half_of(0.1, 0.5, 0.6, 0.9), 4, 1e-9);
	ck_assert_double_eq_tol(half_of(0.1, 0.6, 0.3, 0.7), 32, 1e-9);
	ck_assert_double_eq(half_of(0.5, 0.6, 0.7, 0.9), 1);
	ck_assert(isinf(half_of(0.1, 0.6, 0.7, 0.4)));
}
