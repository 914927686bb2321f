#include "affinity.h"

#include "support/test.h"

#include <sched.h>
#include <stdio.h>

static cpu_set_t affinity(void)
{
	cpu_set_t mask;
	ck_assert_int_eq(sched_getaffinity(0, sizeof mask, &mask), 0);
	return mask;
}

int affinity_count(void)
{
	cpu_set_t mask = affinity();
	return CPU_COUNT(&mask);
}

const char *confine_to_one_cpu(void)
{
	cpu_set_t mask = affinity();
	int cpu = CPU_SETSIZE - 1;
	while (!CPU_ISSET(cpu, &mask))
		cpu--;
	CPU_ZERO(&mask);
	CPU_SET(cpu, &mask);
	ck_assert_int_eq(sched_setaffinity(0, sizeof mask, &mask), 0);
	static char text[16];
	snprintf(text, sizeof text, "%d", cpu);
	return text;
}
