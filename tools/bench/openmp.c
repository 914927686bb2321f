/* The graphs as OpenMP tasks with depend clauses, for comparison. No other benchmark starts an OpenMP thread.
 */
#include "commands.h"
#include "grain.h"

#include <omp.h>
#include <sched.h>
#include <stdbool.h>

static void run_as_openmp_tasks(void *arg)
{
	const struct run *run = arg;
	struct cell *cells = run->graph.cells;
	double grain_us = run->grain_us;
#pragma omp parallel
#pragma omp single
	for (int i = 0; i < run->graph.step_count; i++) {
		const struct step *step = &run->graph.steps[i];
		/* clang-format off */
#pragma omp task firstprivate(step) depend(inout: cells[step->target]) \
	depend(iterator(read = 0:step->read_count), in: cells[step->reads[read]])
		/* clang-format on */
		run_step(cells, step, grain_us);
	}
}

static struct runner openmp_runner(void)
{
	return (struct runner){ "openmp", omp_get_max_threads(), .run_graph = run_as_openmp_tasks };
}

void bench_openmp(struct operands *operands)
{
	struct workload workload = take_workload(operands, DEFAULT_CPU_STEPS);
	const struct runner runner = openmp_runner();
	measure_overhead(&runner, &workload);
}

void bench_openmp_grain(struct operands *operands)
{
	const struct runner runner = openmp_runner();
	measure_grains(&runner, "grain.openmp", take_round_us(operands));
}

static cpu_set_t first_cpus;
static bool have_first_cpus;

static void save_first_cpus(void)
{
	have_first_cpus = sched_getaffinity(0, sizeof first_cpus, &first_cpus) == 0;
}

/* The loader calls what is in this section before any library's constructor. */
__attribute__((section(".preinit_array"), used)) static void (*before_libraries)(void) = save_first_cpus;

void undo_openmp_binding(void)
{
	if (have_first_cpus)
		sched_setaffinity(0, sizeof first_cpus, &first_cpus);
}
