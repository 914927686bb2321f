/* One program across MPI ranks. Link rill-mpi.
 *
 * Every rank makes the same calls of this header in the same order, each with handles of its own for the
 * data. rill then works out the messages, which take their places in the sequential order like tasks. Unless
 * a function says otherwise it returns at once. While recording, one that changes data, submits or waits
 * gives -EINVAL. Errors are those of rill.h, and -EPROTO where the ranks disagree. A failure of MPI itself
 * ends the job. */
#ifndef RILL_MPI_H
#define RILL_MPI_H

#include <mpi.h>
#include <rill.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
	RILL_MPI_ALL = -1,  /* as a rank: every one */
	RILL_MPI_AUTO = -2, /* as the rank of a task: that which its data suggests */
};

/* ---- Start and stop ---- */

enum rill_mpi_flags {
	/* A rank may leave out a task or a fetch that does not run or arrive there, uses no data that it owns
	   or has an unmerged part of a reduction for, and writes or reduces into no data of which it has a
	   copy. Values then go straight from their owners, not as trees. */
	RILL_MPI_PRUNED = 1,
	RILL_MPI_NO_CACHE = 2,   /* a received copy serves one task only */
	RILL_MPI_NO_SHARING = 4, /* each rank takes all the cores and GPUs that it sees */
	/* Below MPI_THREAD_SERIALIZED, warn and call MPI from rill's thread all the same, which the standard
	   does not allow. Otherwise that is -ENOTSUP. */
	RILL_MPI_ANY_THREAD_LEVEL = 8,
};

/* Blocks, on all ranks of `comm`. Starts MPI unless the program has, and rill unless that is running, with
 * `config`, which may be NULL. Ranks on one host share out its cores and GPUs. If any rank fails, all do. */
RILL_API int rill_mpi_init(MPI_Comm comm, const rill_config *config, unsigned flags);

/* Blocks, on all ranks. As rill_mpi_wait_all(), so its tasks wait out a pause. Then it stops whichever of
 * rill and MPI rill_mpi_init() started. For MPI, it must be on the same thread, and before any
 * MPI_Finalize(): otherwise -EPERM. After -EDEADLK all is still running, so a task's own -EDEADLK or -EAGAIN
 * becomes -EIO, as in rill_shutdown(). */
RILL_API int rill_mpi_shutdown(void);

/* These two are -1 and 0 while it is not running. Any thread. */
RILL_API int rill_mpi_rank(void);
RILL_API int rill_mpi_size(void);

/* For a program that calls rill_init() itself. Blocks, on all ranks of `comm`, and MPI has been started. Sets
 * the config's `cores` and `devices` to this rank's shares of its host, and its `rank`. */
RILL_API int rill_mpi_share_host(MPI_Comm comm, rill_config *config);

/* ---- Data ---- */

/* Says that the handle stands for the data that all ranks know as `id`, whose value is on the rank `owner`.
 * The other ranks usually register a temporary of the same shape. A second call changes the two: it is
 * like rill_mpi_forget(), and the value does not move to the new owner. A handle that is not distributed is
 * private to its rank. -EBUSY if it has another library's annex. */
RILL_API int rill_mpi_distribute(rill_data *data, int owner, uint64_t id);

typedef struct rill_mpi_data_info {
	int owner; /* -1 if the data is private */
	uint64_t id;
	bool has_copy; /* the rank that was asked about has the latest value, once the calls so far have had
			 effect */
	uint64_t reserved[2];
} rill_mpi_data_info;

RILL_API int rill_mpi_get_data(rill_data *data, int rank, rill_mpi_data_info *info);

/* Brings the value to the rank's handle, or to every rank's, unless it is there. Its own tasks and acquires
 * may then read it. They may write it only on its owner, and only after rill_mpi_forget(). */
RILL_API int rill_mpi_fetch(rill_data *data, int rank);

/* The same, and the rank becomes the owner. */
RILL_API int rill_mpi_move(rill_data *data, int owner);

/* Brings each value to `root`, or takes each from the handle there to its owner. */
RILL_API int rill_mpi_gather(rill_data *const *data, size_t count, int root);
RILL_API int rill_mpi_scatter(rill_data *const *data, size_t count, int root);

/* Drops the copies that other ranks have of the data, or with NULL of all data. Temporaries give their memory
 * back. */
RILL_API int rill_mpi_forget(rill_data *data);

/* ---- Tasks ---- */

/* Runs the task on `rank`, or on all. With RILL_MPI_AUTO that is the owner of the first distributed data that
 * it writes. Failing that, a task that reads no distributed data, or that writes private data, runs on all
 * ranks, and any other on the owner of its largest input. One that reduces into distributed data runs on one
 * rank only: that of its largest input, or else that data's owner. Results go back to their owners.
 * RILL_REDUCE accesses add up on the ranks that run them, and are merged as a tree at the data's next other
 * use in a call of this header. Only the ranks that run the task check it, call its callback, and see to its
 * events and its codelet's `release`. */
RILL_API int rill_mpi_submit(const rill_task *task, int rank);

/* ---- Messages of your own ----
 *
 * Only the two ranks call these, from any thread, codelet or callback. They read or write the handle on the
 * calling rank, distributed or not. Between two ranks, the sends and the receives with one tag pair up in
 * order. `done` may be NULL; it fires once the rank's handle is free again. A send of up to 8 KiB may be
 * buffered. The waits below then take it as complete, and only rill_mpi_shutdown() finds that it has no
 * receive. */

RILL_API int rill_mpi_send(rill_data *data, int to, uint64_t tag, rill_event *done);
RILL_API int rill_mpi_receive(rill_data *data, int from, uint64_t tag, rill_event *done);

/* ---- Waiting ---- */

/* Blocks, on all ranks, until the tasks and messages of all are complete. Every rank gets an error if any has
 * one: its own, or else that of the lowest rank. Once all ranks have waited for RILL_STALL_AFTER with nothing
 * running, messages of your own that have no partner fail with -EPROTO. -EBUSY if another thread is in it. */
RILL_API int rill_mpi_wait_all(void);

/* Blocks until this rank's own tasks and messages are complete, and returns its own first error.
 * With RILL_MPI_PRUNED it first ends the reductions that are open. */
RILL_API int rill_mpi_wait_local(void);

/* Totals for this rank since rill_mpi_init(). */
typedef struct rill_mpi_stats {
	uint64_t sent, received; /* values */
	uint64_t bytes_sent, bytes_received;
	uint64_t sent_from_device, received_on_device; /* values that MPI took in a GPU's memory */
	uint64_t batches;               /* MPI messages of small values and of rill's own notes */
	uint64_t skipped_tasks;         /* those that ran elsewhere */
	size_t buffered, most_buffered; /* bytes of values in rill-mpi's own memory: now, and the peak */
	uint64_t reserved[8];
} rill_mpi_stats;

/* Any thread. */
RILL_API int rill_mpi_get_stats(rill_mpi_stats *stats);

/* ---- For libraries ---- */

/* rill_mpi_submit() in two halves, for a caller that submits in its own way. The first turns RILL_MPI_AUTO
 * into a rank or RILL_MPI_ALL. If it succeeds, the caller submits the task if it is to run here, and then
 * calls the second with the result of that, or 0. */
RILL_API int rill_mpi_before_task(const rill_use *uses, size_t count, int *rank);
RILL_API int rill_mpi_after_task(const rill_use *uses, size_t count, int rank, int status);

/* Changes this rank's record of whether `rank`, or every rank but the owner, has the latest value. Nothing is
 * sent or freed: it is for a caller that moves values by messages of its own. */
RILL_API int rill_mpi_set_copy(rill_data *data, int rank, bool has_copy);

#ifdef __cplusplus
}
#endif

#endif
