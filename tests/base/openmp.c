/* For openmp.sh: an OpenMP program that prints how many CPUs its main thread has, and which rill would use.
 */
#include "device/topology.h"

#include <omp.h>
#include <rill.h>
#include <sched.h>
#include <stdio.h>

int main(void)
{
	/* Some runtimes bind the main thread before main(), and others at a call like this. */
	omp_get_place_num();
	cpu_set_t mask;
	struct topology *topology;
	if (sched_getaffinity(0, sizeof mask, &mask) != 0 || topology_open(&topology) != 0) {
		fprintf(stderr, "cannot read the topology: %s\n", rill_last_error());
		return 1;
	}
	struct binding *anywhere = topology_anywhere(topology);
	printf("%d %s\n", CPU_COUNT(&mask), binding_text(anywhere));
	binding_free(anywhere);
	topology_close(topology);
	return 0;
}
