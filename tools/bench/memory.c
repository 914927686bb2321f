/* How much the process's resident memory grows with rill's start, its handles and its tasks. */
#include "commands.h"
#include "graph.h"
#include "measure.h"

#include <math.h>
#include <rill.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_COUNT = 100000000, TASKS_PER_SAMPLE = 1024 };

/* Several times what a submission costs, so that the submitter stays ahead. */
static const double task_us = 1.5;

/* Sampled, because the kernel's own peak covers the whole life of the process. */
static double resident_bytes(void)
{
	char line[128];
	FILE *file = fopen("/proc/self/statm", "re");
	if (!file || !fgets(line, sizeof line, file))
		give_up(EXIT_UNAVAILABLE, "memory: cannot read /proc/self/statm");
	fclose(file);
	char *after_size = NULL;
	(void)strtoull(line, &after_size, 10);
	return (double)strtoull(after_size, NULL, 10) * (double)sysconf(_SC_PAGESIZE);
}

struct variable {
	uint64_t value;
	rill_data *handle;
};

static double bytes_per_handle(struct variable *variables, int count)
{
	for (int i = 0; i < count; i++)
		variables[i] = (struct variable){ .value = (uint64_t)i }; /* resident from here on */
	double before = resident_bytes();
	for (int i = 0; i < count; i++)
		require(rill_register(&variables[i].handle,
				      rill_scalar(&variables[i].value, sizeof(uint64_t))));
	return (resident_bytes() - before) / count;
}

static int slow_increment_cpu(const rill_call *call)
{
	stay_busy(task_us);
	++*(uint64_t *)call->data[0].ptr;
	return 0;
}

struct peak {
	double bytes;
	double backlog; /* tasks submitted and not yet run */
};

static void sample(struct peak *peak, int submitted)
{
	rill_stats stats;
	require(rill_get_stats(&stats));
	peak->backlog = fmax(peak->backlog, submitted - (double)stats.tasks);
	peak->bytes = fmax(peak->bytes, resident_bytes());
}

static struct peak growth_over_tasks(int count)
{
	static const rill_codelet slow_increment = { .name = "slow increment", .cpu = slow_increment_cpu };
	struct variable counter = { 0 };
	require(rill_register(&counter.handle, rill_scalar(&counter.value, sizeof counter.value)));
	const rill_task task = { &slow_increment, .uses = { { counter.handle, RILL_RW } } };

	double before = resident_bytes();
	struct peak peak = { .bytes = before };
	for (int submitted = 1; submitted <= count; submitted++) {
		require(rill_submit(&task));
		if (submitted % TASKS_PER_SAMPLE == 0)
			sample(&peak, submitted);
	}
	require(rill_unregister(counter.handle));
	sample(&peak, count);
	if (counter.value != (uint64_t)count)
		give_up(EXIT_FAILURE, "memory: %d tasks counted to %.0f", count, (double)counter.value);
	peak.bytes -= before;
	return peak;
}

void bench_memory(struct operands *operands)
{
	int tasks = take_count(operands, "TASKS", 1, MAX_COUNT, 1000000);
	int handles = take_count(operands, "HANDLES", 1, MAX_COUNT / 10, 100000);
	refuse_the_rest(operands);
	struct variable *variables = allocate((size_t)handles, sizeof *variables);

	double before_start = resident_bytes();
	require(rill_init(NULL));
	double start_bytes = resident_bytes() - before_start;
	/* The handles stay registered, or the tasks would take their memory and seem to need none. */
	double handle_bytes = bytes_per_handle(variables, handles);
	struct peak peak = growth_over_tasks(tasks);
	require(rill_shutdown());
	free(variables);

	report("memory.start", start_bytes / MIB, "MiB");
	report("memory.handle", handle_bytes, "bytes");
	report("memory.tasks", peak.bytes / MIB, "MiB");
	report("memory.backlog", peak.backlog, "tasks");
}
