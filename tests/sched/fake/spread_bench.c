/* spread-bench: how a policy shares Cholesky among 4 and 8 fake GPUs, and what it moves beside `eager`. */
#include "common/options.h"
#include "spread.h"

#include <rill.h>
#include <stdio.h>
#include <stdlib.h>

static int compare(struct spread_case chosen)
{
	struct spread_case eager = chosen;
	eager.policy = "eager";
	struct spread ours, theirs;
	if (spread_measure(&chosen, &ours) || spread_measure(&eager, &theirs))
		return tool_error("%s", rill_last_error());
	printf("%4d %5d %10s %4d  %5.3f %5.3f  %6.0f %6.0f %7.0f  %8.3f", chosen.devices, chosen.tiles,
	       chosen.priorities ? "yes" : "no", (int)chosen.seed, ours.least_work, ours.most_work,
	       ours.tiles_in, ours.tiles_out, ours.tiles_between,
	       spread_tiles_moved(&ours) / spread_tiles_moved(&theirs));
	if (chosen.real_time)
		printf("  %4.2f %5.2f", ours.busy, theirs.busy);
	putchar('\n');
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	struct spread_case chosen = { .policy = "eft" };
	uint64_t tiles = 32, seeds = 3;
	const struct tool_option options[] = {
		{ "policy", "the policy to compare with eager", .text = &chosen.policy },
		{ "tiles", "tiles along a side", .count = &tiles, .min = 1, .max = 128 },
		{ "seeds", "runs of each case", .count = &seeds, .min = 1, .max = 1000 },
		{ "fast-links", "copy at 450 GB/s, not 50", .flag = &chosen.fast_links },
		{ "real-time", "take as long as the GPUs would, and show how busy they are",
		  .flag = &chosen.real_time },
		{ 0 },
	};
	const struct tool tool = { .name = "spread-bench",
				   .summary = "Counts the work and the copies of Cholesky on fake GPUs.",
				   .options = options };
	tool_start(&tool, argc, argv);
	chosen.tiles = (int)tiles;
	printf("GPUs tiles priorities seed  least  most      in    out between  of eager%s\n",
	       chosen.real_time ? "  busy eager" : "");
	int status = EXIT_SUCCESS;
	for (chosen.devices = 4; chosen.devices <= 8; chosen.devices += 4)
		for (uint64_t run = 0; run < 2 * seeds && !status; run++) {
			chosen.priorities = run < seeds;
			chosen.seed = 1 + (chosen.priorities ? run : run - seeds);
			status = compare(chosen);
		}
	return tool_finish(status);
}
