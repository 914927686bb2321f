#include "pass.h"

#include "common/options.h"
#include "coverage.h"
#include "generate.h"
#include "run.h"
#include "tally.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

/* A device holds this many times the data of the largest task. */
enum { HEADROOM = 3, TIGHT_LIMIT = HEADROOM * 64 * 1024 };

/* Fewer steps may miss a feature by chance. A pass that is short of time takes up to the most to find all. */
enum { FEWEST_STEPS_FOR_ALL_FEATURES = 10000, MOST_STEPS_FOR_ALL_FEATURES = 100000 };

const struct pass passes[PASS_COUNT] = {
	{ "eft", "the earliest-finish scheduler", { .sched = "eft" }, 0 },
	{ "eager", "the eager scheduler", { .sched = "eager" }, 0 },
	{ "prio", "the priority scheduler", { .sched = "prio" }, 0 },
	{ "ws", "the work-stealing scheduler", { .sched = "ws" }, 0 },
	{ "throttled", "at most 4 unfinished tasks", { .max_pending = 4 }, 0 },
	{ "tight", "a device limit of 3 times a task's data", { .device_limit = TIGHT_LIMIT }, 1 },
	{ "staged", "GPU direct off", { .enable_gpu_direct = RILL_OFF }, 2 },
	{ "tight-staged",
	  "both of those",
	  { .device_limit = TIGHT_LIMIT, .enable_gpu_direct = RILL_OFF },
	  2 },
};

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int write_recipe(struct recipe *recipe, const struct pass *pass, const struct options *options)
{
	*recipe = (struct recipe){
		.node_count = (unsigned)rill_node_count(),
		.steps = options->steps,
		.task_bytes = options->size,
		.crowded = pass->config.device_limit != 0,
		.groups = options->groups,
	};
	if (recipe->crowded)
		recipe->task_bytes = pass->config.device_limit / HEADROOM;
	for (unsigned node = 0; node < recipe->node_count; node++) {
		rill_node_info *info = &recipe->nodes[node];
		if (rill_get_node((int)node, info) != 0)
			return tool_error("%s", rill_last_error());
		if (node != RILL_HOST && info->capacity / HEADROOM < recipe->task_bytes)
			recipe->task_bytes = info->capacity / HEADROOM;
	}
	if (recipe->task_bytes < MIN_TASK_BYTES)
		return tool_error("the programs need %d KiB on each device: raise RILL_DEVICE_LIMIT",
				  HEADROOM * MIN_TASK_BYTES / 1024);
	return EXIT_SUCCESS;
}

static bool try_program(const struct trial *trial, const struct recipe *recipe, const struct options *options,
			struct tally *tally)
{
	struct program program;
	generate_program(&program, recipe, trial->seed);
	tally_program(tally, &program);
	if (options->list) {
		printf("seed %" PRIu64 "\n", trial->seed);
		print_program(stdout, &program);
		fflush(stdout);
	}
	struct verdict verdict = { .lock = PTHREAD_MUTEX_INITIALIZER };
	for (uint64_t round = 0; round < options->repeat && verdict_is_clean(&verdict); round++) {
		watch_start(trial, options->timeout);
		run_program(&program, &verdict);
		watch_stop();
	}
	if (!verdict_is_clean(&verdict))
		report_mismatch(trial, &program, &verdict.earliest);
	program_free(&program);
	return verdict_is_clean(&verdict);
}

static bool wants_more(const struct tally *tally, double deadline)
{
	return now() < deadline || (tally_gap(tally) && tally->steps < MOST_STEPS_FOR_ALL_FEATURES);
}

static int run_programs(const struct pass *pass, struct options *options, double seconds, struct trial *trial)
{
	struct recipe recipe;
	if (write_recipe(&recipe, pass, options) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	double deadline = now() + seconds;
	struct tally tally = { .groups = options->groups, .devices = recipe.node_count > 1 };
	uint64_t count = 0;
	bool right = true;
	do {
		trial->seed = options->seed++;
		right = try_program(trial, &recipe, options, &tally);
		count++;
	} while (right && (options->programs ? count < options->programs : wants_more(&tally, deadline)));

	struct coverage coverage;
	measure_coverage(&coverage, &pass->config);
	const char *gap = coverage_gap(&coverage);
	if (!gap && tally.steps >= FEWEST_STEPS_FOR_ALL_FEATURES)
		gap = tally_gap(&tally);
	printf("%-12s  %-6s  %" PRIu64 " programs", pass->name, right && !gap ? "ok" : "FAILED", count);
	print_coverage(&coverage);
	print_tally(&tally);
	if (right && gap)
		return tool_error("pass %s saw no %s: it needs more programs, or rill never takes that path",
				  pass->name, gap);
	return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_pass(const struct pass *pass, struct options *options, double seconds)
{
	rill_config config = pass->config;
	config.model_dir = "off"; /* so that a pass does not depend on earlier runs */
	if (rill_init(&config) != 0)
		return tool_error("%s", rill_last_error());
	struct trial trial = { options->command, pass->name,    options->seed,
			       options->steps,   options->size, options->groups };
	int status = run_programs(pass, options, seconds, &trial);
	watch_start(&trial, options->timeout);
	if (rill_shutdown() != 0)
		status = tool_error("pass %s: rill_shutdown(): %s", pass->name, rill_last_error());
	watch_stop();
	return status;
}
