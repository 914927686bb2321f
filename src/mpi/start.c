/* Starting and stopping. */
#include "base/clock.h"
#include "base/refusal.h"
#include "mpi/agreement.h"
#include "mpi/engine.h"
#include "mpi/ownership.h"
#include "mpi/waiting.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_FLAGS = RILL_MPI_PRUNED | RILL_MPI_NO_CACHE | RILL_MPI_NO_SHARING | RILL_MPI_ANY_THREAD_LEVEL };

static bool has_started_mpi, has_started_rill;

/* ---- Starting ---- */

static int start_mpi(void)
{
	int has_begun = 0, has_ended = 0, level = MPI_THREAD_SINGLE;
	MPI_Finalized(&has_ended);
	if (has_ended)
		return rill_fail(-EPERM, "MPI has been finalised, and cannot start again: to start rill-mpi "
					 "several times, call MPI_Init_thread() yourself");
	MPI_Initialized(&has_begun);
	if (has_begun)
		return 0;
	/* Since MPI 4 a launcher may have this return its error. Before that, MPI_Error_string() needs MPI to
	 * run. */
	int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
	if (code != MPI_SUCCESS)
		return rill_fail(-EIO, "MPI_Init_thread() failed with the error code %d", code);
	has_started_mpi = true;
	return 0;
}

/* The standard allows calls from a second thread only from MPI_THREAD_SERIALIZED on. */
static int check_thread_level(void)
{
	static const char advice[] = "start MPI with MPI_Init_thread(), and ask for MPI_THREAD_MULTIPLE";
	int level = MPI_THREAD_SINGLE;
	MPI_Query_thread(&level);
	if (level >= MPI_THREAD_SERIALIZED)
		return 0;
	if (!(world.flags & RILL_MPI_ANY_THREAD_LEVEL))
		return rill_fail(-ENOTSUP,
				 "MPI allows calls from one thread only, and rill has a thread of its own "
				 "for them: %s",
				 has_started_mpi ? "this MPI offers no MPI_THREAD_SERIALIZED" : advice);
	if (!world.rank)
		fprintf(stderr,
			"rill: MPI was started for one thread, and rill calls it from another; to be safe, "
			"%s\n",
			advice);
	return 0;
}

/* The question is an extension, of Open MPI's and of MPICH's. */
static uint64_t find_direct_nodes(void)
{
	int (*query)(void) = NULL;
	void *symbol = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
	memcpy(&query, &symbol, sizeof query);
	uint64_t nodes = 0;
	rill_node_info info;
	for (int node = 0; node < rill_node_count(); node++)
		if (!rill_get_node(node, &info) && info.kind == RILL_CUDA)
			nodes |= UINT64_C(1) << node;
	return nodes && query && query() == 1 ? nodes : 0;
}

/* Hosts share no monotonic clock, so traces meet on the time of day. That of rank 0 also names the run. */
static void join_traces(void)
{
	struct timespec day;
	clock_gettime(CLOCK_REALTIME, &day);
	uint64_t job = (uint64_t)day.tv_sec * SECOND + (uint64_t)day.tv_nsec;
	int64_t offset = (int64_t)(job - rill_now());
	MPI_Bcast(&job, 1, MPI_UINT64_T, 0, world.comm);
	rill_trace_set_rank(world.rank, world.size, offset, job);
}

static void name_peers(void)
{
	world.purposes = must_reallocate(NULL, (size_t)world.size * sizeof *world.purposes);
	for (int peer = 0; peer < world.size; peer++) {
		snprintf(world.purposes[peer].sending, PURPOSE_SIZE, "a message to rank %d", peer);
		snprintf(world.purposes[peer].receiving, PURPOSE_SIZE, "a message from rank %d", peer);
	}
}

static int start_rill(rill_config config, const rill_config *shares)
{
	if (rill_node_count())
		return 0;
	if (!(world.flags & RILL_MPI_NO_SHARING) && !config.cores.count)
		config.cores = shares->cores;
	if (!(world.flags & RILL_MPI_NO_SHARING) && !config.devices.count)
		config.devices = shares->devices;
	config.rank = shares->rank;
	int status = rill_init(&config);
	has_started_rill = !status;
	return status;
}

static int check_flags(void)
{
	unsigned first = world.flags;
	MPI_Bcast(&first, 1, MPI_UNSIGNED, 0, world.comm);
	if (world.flags & ~(unsigned)KNOWN_FLAGS)
		return rill_fail(-EINVAL, "unknown flags, %#x", world.flags);
	return first == world.flags ? 0
				    : rill_fail(-EPROTO, "the flags are %#x, and those of rank 0 are %#x",
						world.flags, first);
}

/* All ranks take part in the sharing, whatever each makes of it. */
static int start_threads(const rill_config *given)
{
	rill_config config = given ? *given : (rill_config){ 0 }, shares = config;
	rill_mpi_share_host(world.comm, &shares);
	has_started_rill = false;
	engine_open();
	int status = check_flags();
	if (!status && !(status = check_thread_level()) && !(status = start_rill(config, &shares)))
		status = engine_start_thread();
	struct verdict verdict = verdict_of(agree("rill_mpi_init", status));
	if (verdict.status)
		engine_close();
	if (verdict.status && has_started_rill)
		rill_shutdown();
	return verdict_raise(&verdict);
}

/* The program's communicator may return its errors, but rill's own does not. */
static int join_world(MPI_Comm comm, unsigned flags)
{
	world = (struct world){ .flags = flags };
	counters = (struct counters){ 0 };
	atomic_store(&world_epoch, 0);
	int status = check_one_group(comm);
	if (status || (status = check_mpi(MPI_Comm_dup(comm, &world.comm), "MPI_Comm_dup")))
		return status;
	MPI_Comm_set_errhandler(world.comm, MPI_ERRORS_ARE_FATAL);
	MPI_Comm_rank(world.comm, &world.rank);
	MPI_Comm_size(world.comm, &world.size);
	return 0;
}

/* After an error MPI stays as it is: it could not be started a second time. */
int rill_mpi_init(MPI_Comm comm, const rill_config *config, unsigned flags)
{
	if (atomic_load(&world_is_running))
		return rill_fail(-EBUSY, "%s(): rill-mpi is already running", __func__);
	if (comm == MPI_COMM_NULL)
		return rill_fail(-EINVAL, "%s(): `comm` is MPI_COMM_NULL", __func__);
	int status = check_may_block(__func__);
	if (status)
		return status;
	if ((status = start_mpi()) || (status = join_world(comm, flags)))
		return in_function(status, __func__);
	if ((status = start_threads(config))) {
		MPI_Comm_free(&world.comm);
		return in_function(status, __func__);
	}
	name_peers();
	join_traces();
	world.direct_nodes = find_direct_nodes();
	atomic_store(&world_is_running, true);
	return 0;
}

/* ---- Stopping ---- */

static void keep_first(struct verdict *verdict, int status)
{
	if (!verdict->status)
		*verdict = verdict_of(status);
}

static int check_may_finalise(void)
{
	int is_main = 1;
	if (has_started_mpi)
		MPI_Is_thread_main(&is_main);
	return is_main ? 0
		       : rill_fail(-EPERM,
				   "rill_mpi_shutdown(): only the thread that started MPI may end it, "
				   "which is the one that called rill_mpi_init()");
}

/* A rank that is stuck behind its own hold has messages that nobody can end, so then none stops. */
static int shut_down(const char *function)
{
	struct verdict verdict = verdict_of(wait_everywhere(function));
	int status = agree(function, is_stuck(verdict.status) ? verdict_raise(&verdict) : 0);
	if (status)
		return status;
	atomic_store(&world_is_running, false);
	engine_close();
	ownership_close();
	keep_first(&verdict, take_deferred_error());
	MPI_Comm_free(&world.comm);
	free(world.purposes);
	if (has_started_rill)
		keep_first(&verdict, rill_shutdown());
	if (has_started_mpi)
		MPI_Finalize();
	has_started_mpi = false;
	return unlike_a_refusal(verdict_raise(&verdict));
}

int rill_mpi_shutdown(void)
{
	int status = collective_enter(__func__);
	if (status)
		return status;
	if (!(status = check_may_finalise()))
		status = shut_down(__func__);
	collective_leave();
	return status;
}
