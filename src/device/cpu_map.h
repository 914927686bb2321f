/* The machine's CPUs and the core that each belongs to, copied out of hwloc. */
#ifndef RILL_DEVICE_CPU_MAP_H
#define RILL_DEVICE_CPU_MAP_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_CPUS = 8192 }; /* the most that Linux supports */

struct cpu {
	uint16_t number; /* the system's */
	uint16_t core;   /* from 0, rising along the map; a CPU with no core above it is a core of its own */
};

struct cpu_map {
	bool is_this_machine; /* false for one made up through hwloc's environment variables */
	char model[128];
	int count;
	struct cpu cpus[MAX_CPUS]; /* neighbours in the machine are neighbours here */
};

/* Lists every online CPU, also those that this process may not use. */
int cpu_map_load(struct cpu_map *map);

#endif
