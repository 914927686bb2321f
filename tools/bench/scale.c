/* Whether a task costs the same when there are ten times the tasks, the handles, or the readers of a handle.
 */
#include "commands.h"
#include "measure.h"

#include <rill.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 5, FACTOR = 10, MAX_COUNT = 10000000, CHAINS = 16 };

struct counter {
	uint64_t value;
	rill_data *handle;
};

struct load {
	int tasks, counter_count;
	struct counter *counters;
};

static int increment_cpu(const rill_call *call)
{
	++*(uint64_t *)call->data[0].ptr;
	return 0;
}

static int expect_one_cpu(const rill_call *call)
{
	return *(const uint64_t *)call->data[0].ptr == 1 ? 0 : rill_fail(-EDOM, "a reader ran out of turn");
}

static const rill_codelet increment = { .name = "increment", .cpu = increment_cpu };
static const rill_codelet expect_one = { .name = "expect one", .cpu = expect_one_cpu };

static void register_counters(const struct load *load)
{
	for (struct counter *counter = load->counters; counter < load->counters + load->counter_count;
	     counter++) {
		counter->value = 0;
		require(rill_register(&counter->handle, rill_scalar(&counter->value, sizeof counter->value)));
	}
}

static void unregister_counters(const struct load *load, int increments)
{
	require(rill_wait_all());
	uint64_t total = 0;
	for (int i = 0; i < load->counter_count; i++) {
		require(rill_unregister(load->counters[i].handle));
		total += load->counters[i].value;
	}
	if (total != (uint64_t)increments)
		give_up(EXIT_FAILURE, "scale: %d increments counted to %.0f", increments, (double)total);
}

static void submit(const rill_codelet *codelet, const struct counter *counter, rill_access access)
{
	require(rill_submit(&(rill_task){ codelet, .uses = { { counter->handle, access } } }));
}

static void increment_in_turn(void *arg)
{
	const struct load *load = arg;
	register_counters(load);
	for (int i = 0; i < load->tasks; i++)
		submit(&increment, &load->counters[i % load->counter_count], RILL_RW);
	unregister_counters(load, load->tasks);
}

/* The pause has all of the readers pending at once, between two writers. */
static void read_together(void *arg)
{
	const struct load *load = arg;
	register_counters(load);
	require(rill_pause());
	submit(&increment, load->counters, RILL_RW);
	for (int i = 0; i < load->tasks; i++)
		submit(&expect_one, load->counters, RILL_R);
	submit(&increment, load->counters, RILL_RW);
	require(rill_resume());
	unregister_counters(load, 2);
}

static const struct axis {
	const char *name;
	void (*run)(void *load);
	int counter_count; /* 0: one for each task */
} axes[] = {
	{ "scale.tasks", increment_in_turn, CHAINS },
	{ "scale.handles", increment_in_turn, 0 },
	{ "scale.readers", read_together, 1 },
};

static double cost_of_a_task(const struct axis *axis, int tasks)
{
	struct load load = { tasks, axis->counter_count ? axis->counter_count : tasks, NULL };
	load.counters = allocate((size_t)load.counter_count, sizeof *load.counters);
	char name[NAME_SIZE];
	snprintf(name, sizeof name, "%s.%d", axis->name, tasks);
	double cost = 1e6 * median_seconds(&(struct trial){ name, ROUNDS, NULL, axis->run, &load }) / tasks;
	report(name, cost, "us/task");
	free(load.counters);
	return cost;
}

void bench_scale(struct operands *operands)
{
	int count = take_count(operands, "N", 1, MAX_COUNT / FACTOR, 100000);
	refuse_the_rest(operands);
	require(rill_init(NULL));
	for (size_t i = 0; i < sizeof axes / sizeof *axes; i++) {
		double at_first = cost_of_a_task(&axes[i], count);
		report_part(axes[i].name, "ratio", cost_of_a_task(&axes[i], FACTOR * count) / at_first,
			    "times");
	}
	require(rill_shutdown());
}
