/* Parallel efficiency against the length of a task, on a stencil with one column for each thread. */
#include "grain.h"

#include "measure.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_ROWS = 20, MOST_ROWS = 5000, MAX_ROUND_US = 10000000 };

static const double grains_us[] = { 0.25, 0.5, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100 };
enum { GRAIN_COUNT = sizeof grains_us / sizeof *grains_us };

double grain_at_half(const struct grain_point *points, int count)
{
	int above = count;
	while (above > 0 && points[above - 1].efficiency >= 0.5)
		above--;
	if (above == count)
		return INFINITY;
	if (above == 0)
		return points[0].grain_us;
	const struct grain_point *low = &points[above - 1], *high = &points[above];
	double share = (0.5 - low->efficiency) / (high->efficiency - low->efficiency);
	return low->grain_us * pow(high->grain_us / low->grain_us, share);
}

double take_round_us(struct operands *operands)
{
	double round_us = take_microseconds(operands, "ROUND_US", MAX_ROUND_US, 20000);
	refuse_the_rest(operands);
	return round_us;
}

void measure_grains(const struct runner *runner, const char *name, double round_us)
{
	struct grain_point points[GRAIN_COUNT];
	for (int i = 0; i < GRAIN_COUNT; i++) {
		double grain = grains_us[i];
		int rows = (int)fmin(MOST_ROWS, fmax(LEAST_ROWS, round_us / grain));
		char point_name[NAME_SIZE];
		snprintf(point_name, sizeof point_name, "%s.%gus", name, grain);
		struct run run = { graph_create(STENCIL, rows * runner->threads, runner->threads), grain,
				   NULL };
		points[i] =
			(struct grain_point){ grain, grain / runner->threads /
							     microseconds_a_task(runner, &run, point_name) };
		report(point_name, points[i].efficiency, "efficiency");
		graph_destroy(&run.graph);
	}
	report_part(name, "half", grain_at_half(points, GRAIN_COUNT), "us");
}
