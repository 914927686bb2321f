/* The calling thread's affinity mask. */
#ifndef RILL_TESTS_AFFINITY_H
#define RILL_TESTS_AFFINITY_H

/* How many CPUs it holds. */
int affinity_count(void);

/* Narrows it to its last CPU, as taskset would, and returns that CPU's number as text. */
const char *confine_to_one_cpu(void);

#endif
