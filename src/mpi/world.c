#include "mpi/world.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct world world;
_Atomic bool world_is_running;
_Atomic uint64_t world_epoch;
struct counters counters;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct verdict deferred;

static int check_not_recording(const char *function)
{
	if (unlikely(rill_is_recording()))
		return rill_fail(-EINVAL, "%s(): this thread is recording, and messages cannot be recorded",
				 function);
	return 0;
}

int world_enter(const char *function)
{
	if (unlikely(!load_acquire(&world_is_running)))
		return rill_fail(-EPERM, "%s(): rill-mpi is not running: call rill_mpi_init() first",
				 function);
	return check_not_recording(function);
}

int check_may_block(const char *function)
{
	if (rill_current_worker() >= 0)
		return rill_fail(-EDEADLK, "%s() blocks, so a codelet or callback must not call it",
				 function);
	return check_not_recording(function);
}

int check_rank(const char *function, int rank, int least)
{
	if (likely(rank >= least && rank < world.size))
		return 0;
	return rill_fail(-EINVAL, "%s(): there is no rank %d; they are 0 to %d", function, rank,
			 world.size - 1);
}

int check_mpi(int code, const char *call)
{
	if (code == MPI_SUCCESS)
		return 0;
	char text[MPI_MAX_ERROR_STRING] = "";
	int length = 0;
	MPI_Error_string(code, text, &length);
	return rill_fail(-EIO, "%s() failed: %s", call, text);
}

int check_one_group(MPI_Comm comm)
{
	int has_two = 0, status = check_mpi(MPI_Comm_test_inter(comm, &has_two), "MPI_Comm_test_inter");
	return has_two ? rill_fail(-EINVAL, "`comm` is an intercommunicator: see MPI_Intercomm_merge()")
		       : status;
}

struct verdict verdict_of(int status)
{
	struct verdict verdict = { .status = status };
	if (status)
		snprintf(verdict.text, sizeof verdict.text, "%s", rill_last_error());
	return verdict;
}

struct verdict verdict_for_peers(const struct verdict *verdict)
{
	static const char prefix[] = "on rank ";
	struct verdict told = *verdict;
	if (told.status && strncmp(verdict->text, prefix, strlen(prefix)) != 0)
		snprintf(told.text, sizeof told.text, "%s%d: %.480s", prefix, world.rank, verdict->text);
	return told;
}

void defer_error(int status)
{
	if (likely(!status))
		return;
	pthread_mutex_lock(&lock);
	if (!deferred.status)
		deferred = verdict_of(status);
	pthread_mutex_unlock(&lock);
}

int take_deferred_error(void)
{
	pthread_mutex_lock(&lock);
	int status = verdict_raise(&deferred);
	deferred.status = 0;
	pthread_mutex_unlock(&lock);
	return status;
}

static void *or_end_job(void *made)
{
	if (made)
		return made;
	fprintf(stderr, "rill: rank %d has no memory left to keep track of its messages, and ends the job\n",
		world.rank);
	MPI_Abort(MPI_COMM_WORLD, ENOMEM);
	abort();
}

void *must_reallocate(void *memory, size_t size)
{
	return or_end_job(realloc(memory, size ? size : 1));
}

void *must_take(struct pool *pool)
{
	return or_end_job(pool_take(pool, IS_TAKEN));
}

void *must_allocate_zeroed(size_t size)
{
	return or_end_job(calloc(1, size));
}

int rill_mpi_rank(void)
{
	return load_acquire(&world_is_running) ? world.rank : -1;
}

int rill_mpi_size(void)
{
	return load_acquire(&world_is_running) ? world.size : 0;
}

int rill_mpi_get_stats(rill_mpi_stats *stats)
{
	if (!stats)
		return rill_fail(-EINVAL, "%s(): `stats` is NULL", __func__);
	if (!load_acquire(&world_is_running))
		return world_enter(__func__);
	*stats = (rill_mpi_stats){ .sent = counters.sent,
				   .received = counters.received,
				   .bytes_sent = counters.bytes_sent,
				   .bytes_received = counters.bytes_received,
				   .sent_from_device = counters.sent_from_device,
				   .received_on_device = counters.received_on_device,
				   .batches = counters.batches,
				   .skipped_tasks = counters.skipped_tasks,
				   .buffered = counters.buffered,
				   .most_buffered = counters.most_buffered };
	return 0;
}
