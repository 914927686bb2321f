/* rill-bench-mpi: chooses a benchmark. It is a program of its own so that rill-bench does not link MPI. */
#include "bench/operands.h"
#include "commands.h"
#include "common/options.h"

#include <stdlib.h>

enum { CHAIN, BUSY, SKIP, MESSAGES, ALL };
enum { MOST_COUNT = 100000000, LARGEST_MESSAGE = 1 << 30 };

static const char *const names[] = { "chain", "busy", "skip", "messages", "all", NULL };

static const char details[] =
	"Benchmarks:\n"
	"  chain [HOPS]\n"
	"      A hop of a chain of tasks that alternates between ranks 0 and 1, a bare MPI message of the\n"
	"      same size, and the difference. Default: 10000 hops, but no more than move 256 MiB.\n"
	"  busy [HOPS]\n"
	"      A hop of 8 bytes between ranks 0 and 1, while every CPU worker computes. Default: 1000.\n"
	"  skip [TASKS]\n"
	"      The cost of a task with three uses on the last rank, which it does not involve.\n"
	"      Default: 200000.\n"
	"  messages [COUNT]\n"
	"      The rate of independent messages of 8 bytes from rank 0 to rank 1. Default: 50000.\n"
	"  all [COUNT]\n"
	"      All four, as when none is named.\n"
	"\n"
	"Start it on two ranks or more, as in: mpirun -n 2 --bind-to none rill-bench-mpi\n" FIGURES_HELP;

int main(int argc, char **argv)
{
	size_t size = 0;
	bool wants_details = false, with_homes = false;
	const struct tool_option options[] = {
		{ "details", DETAILS_HELP, .flag = &wants_details },
		{ "size", "the one size of chain's messages, in place of 8 bytes, 4 KiB and 1 MiB",
		  .size = &size, .min = sizeof(uint64_t), .max = LARGEST_MESSAGE },
		{ "homes", "chain receives into the program's memory, not into temporaries",
		  .flag = &with_homes },
		{ 0 },
	};
	const struct tool tool = {
		.name = "rill-bench-mpi",
		.summary = "Measures rill across MPI ranks, beside bare MPI, and checks the results.",
		.options = options,
		.operands = "[BENCHMARK [COUNT]]",
		.details = details,
	};
	struct operands operands = { argv + 1, tool_start(&tool, argc, argv) };
	int chosen = take_choice(&operands, "BENCHMARK", names, ALL);
	int count = take_count(&operands, "COUNT", 1, MOST_COUNT, 0);
	refuse_the_rest(&operands);
	if (chosen != CHAIN && chosen != ALL && (size || with_homes))
		tool_usage_error("--size and --homes are for chain only");

	require(rill_mpi_init(MPI_COMM_WORLD, NULL, 0));
	if (rill_mpi_size() < 2) {
		require(rill_mpi_shutdown());
		tool_usage_error("this takes two ranks or more: start it with mpirun -n 2");
	}
	bool is_first = rill_mpi_rank() == 0, is_last = rill_mpi_rank() == rill_mpi_size() - 1;
	show_details = wants_details && is_first;
	if (chosen == CHAIN || chosen == ALL)
		bench_chain(count ? count : 10000, size, with_homes);
	if (chosen == BUSY || chosen == ALL)
		bench_busy(count ? count : 1000);
	show_details = wants_details && is_last; /* whose rounds are the ones that count */
	if (chosen == SKIP || chosen == ALL)
		bench_skip(count ? count : 200000);
	show_details = wants_details && is_first;
	if (chosen == MESSAGES || chosen == ALL)
		bench_messages(count ? count : 50000);
	require(rill_mpi_shutdown());
	return tool_finish(EXIT_SUCCESS);
}
