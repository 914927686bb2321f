/* What a message costs when it overlaps computation: a word goes back and forth between ranks 0 and 1, while
 * every CPU worker is in a long codelet. */
#include "commands.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

struct busy {
	int hops;
	uint64_t round, word;
	rill_data *handle;
};

static atomic_bool is_round_over;

static int compute(const rill_call *call)
{
	(void)call;
	while (!atomic_load(&is_round_over))
		continue;
	return 0;
}

static void occupy_workers(void)
{
	static const rill_codelet compute_codelet = { .name = "compute", .cpu = compute };
	atomic_store(&is_round_over, false);
	rill_worker_info info;
	for (int worker = 0; worker < rill_worker_count(); worker++) {
		require(rill_get_worker(worker, &info));
		if (info.kind == RILL_CPU)
			require(rill_submit(&(rill_task){ .codelet = &compute_codelet,
							  .place = { RILL_ON_WORKER, worker } }));
	}
}

static void check_word(const struct busy *busy)
{
	if (rill_mpi_rank() < 2 && busy->word != busy->round)
		give_up(EXIT_FAILURE, "wrong result: round %" PRIu64 " brought %" PRIu64, busy->round,
			busy->word);
}

static void prepare_round(void *arg)
{
	struct busy *busy = arg;
	require(rill_acquire(busy->handle, RILL_RW, NULL));
	check_word(busy);
	busy->round++;
	busy->word = rill_mpi_rank() == 0 ? busy->round : 0;
	require(rill_release(busy->handle));
	require(rill_mpi_wait_all());
	occupy_workers();
}

static void run_hops(void *arg)
{
	const struct busy *busy = arg;
	int rank = rill_mpi_rank();
	for (int hop = 0; rank < 2 && hop < busy->hops; hop++)
		require(hop % 2 == rank ? rill_mpi_send(busy->handle, 1 - rank, 0, NULL)
					: rill_mpi_receive(busy->handle, 1 - rank, 0, NULL));
	require(rill_wait_data(busy->handle));
	atomic_store(&is_round_over, true);
}

void bench_busy(int hops)
{
	struct busy busy = { .hops = hops + hops % 2 };
	require(rill_register(&busy.handle, rill_scalar(&busy.word, sizeof busy.word)));
	double seconds =
		median_seconds(&(struct trial){ "mpi.busy", MAX_ROUNDS, prepare_round, run_hops, &busy });
	require(rill_mpi_wait_all());
	require(rill_unregister(busy.handle));
	check_word(&busy);
	if (rill_mpi_rank() == 0)
		report("mpi.busy", 1e6 * seconds / busy.hops, "us");
}
