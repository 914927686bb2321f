/* For libraries that are built on rill, as rill-mpi and the StarPU layer are. Programs do not need it. */
#ifndef RILL_LIBRARY_H
#define RILL_LIBRARY_H

#include <rill_layout.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The run ---- */

/* Gives a run that has RILL_HOST_LIMIT its RILL_SPILL_DIR after the start, and lets it use `most` bytes
 * there, or with 0 all. -EBUSY if it has one, and -EINVAL without the limit. */
RILL_API int rill_set_spill(const char *folder, size_t most);

/* Whether this thread has a recording open. */
RILL_API bool rill_is_recording(void);

/* ---- Handles ---- */

typedef struct rill_data_info {
	size_t bytes;                     /* of a packed copy */
	bool is_temporary;                /* it has no home */
	const rill_custom_layout *custom; /* NULL for a strided array */
	uint64_t reserved[2];
} rill_data_info;

RILL_API int rill_get_data(rill_data *data, rill_data_info *info);

/* Writes what rill's messages call the data, such as `data "x"`. Works for as long as a loan has it. */
RILL_API void rill_describe_data(rill_data *data, char *text, size_t size);

/* A temporary with the data's shape or custom layout. */
RILL_API int rill_register_like(rill_data **temporary, rill_data *data);

/* Submits the data's `merge` codelet, to add `addend` to it. -EINVAL if it has none, and while recording. */
RILL_API int rill_merge(rill_data *data, rill_data *addend);

/* Gives a temporary a host copy that keeps its address until the data is unregistered: it is never spilled or
 * freed. Data with a home in memory is left as it is. -EINVAL for data that lives in a file. */
RILL_API int rill_anchor(rill_data *data);

/* Keeps a library's pointer with the handle, or with NULL takes it back. `end` is called with it once the
 * handle is gone, on any thread, and must not call rill. `end` also tells the libraries apart: -EBUSY if the
 * handle has no room beside another's annex, such as rill-mpi's on distributed data. It has room for one. The
 * call must not race with another of these two on the same handle. */
RILL_API int rill_set_annex(rill_data *data, void *annex, void (*end)(void *annex));

/* The annex that was set with that `end`. NULL if there is none, or the handle is not registered. */
RILL_API void *rill_get_annex(const rill_data *data, void (*end)(void *annex));

/* ---- Waiting ---- */

/* Any thread. Between these two the thread's submissions are not slowed at RILL_MAX_PENDING, and the second
 * is slowed instead. Put them around a lock that codelets or callbacks may need. They nest. */
RILL_API void rill_throttle_suspend(void);
RILL_API void rill_throttle_resume(void);

typedef struct rill_activity {
	bool is_idle;       /* nothing runs or is ready to, and rill is not paused */
	uint64_t changes;   /* grows whenever a task or a loan is submitted or ends */
	double stall_after; /* RILL_STALL_AFTER, in seconds */
	double watchdog;    /* RILL_WATCHDOG likewise, or 0 */
	uint64_t reserved[2];
} rill_activity;

/* Any thread. For finding a deadlock that involves other processes. */
RILL_API int rill_get_activity(rill_activity *activity);

/* For a new event that the library will trigger. Until it does, reports say that a task or a thread "waits
 * for" what `explain` writes, such as `tag 7, which nothing has notified`; or for an event, if it writes
 * nothing. It is called on any thread, only while a task or a thread waits for the event. It must not block
 * or call rill. Set it before anything can wait for the event. Works at any time. */
RILL_API int rill_event_explain(rill_event *event, void (*explain)(void *arg, char *text, size_t size),
				void *arg);

/* ---- Loans ----
 *
 * A loan is an acquire for work that goes on outside of rill. It counts as an unfinished task until it is
 * returned, so waits include it, and a submitter at RILL_MAX_PENDING waits for it. Under RILL_HOST_LIMIT the
 * loans that read have a quarter of it, as have those that write. One that does not fit waits for a return,
 * unless it is older than all that have been granted. */

typedef struct rill_loan rill_loan;

typedef struct rill_grant {
	rill_loan *loan;
	int status; /* if not 0, rill_last_error() has the cause, and there is no view */
	int node;
	rill_view view;
} rill_grant;

typedef struct rill_loan_request {
	rill_data *data;
	rill_access access; /* RILL_R, RILL_W or RILL_RW */
	int node;
	/* A bit for each node that is taken instead: for a read if the value is there and not on `node`, and
	 * for RILL_W in any case. A device is passed over if such loans would have more than an eighth of it.
	 */
	uint64_t or_nodes;
	/* Such as "a message from rank 2", for reports. It lasts until the loan is returned. */
	const char *purpose;
	rill_event *after; /* may be NULL, as may the next */
	rill_event *done;  /* fires once the loan is returned */
	/* Called once, by whichever thread frees the data, perhaps within rill_lend(). It must be quick, and
	 * must not call rill, apart from rill_last_error(). */
	void (*granted)(const rill_grant *grant, void *arg);
	void *arg;
	uint64_t reserved[2];
} rill_loan_request;

/* Any thread. After an error `granted` is not called. -EINVAL while recording. */
RILL_API int rill_lend(const rill_loan_request *request);

/* Any thread. Ends a loan, also one whose grant had an error. With a `status` other than 0, this thread's
 * message is the cause, and a loan that writes fails as a task does. */
RILL_API int rill_loan_return(rill_loan *loan, int status);

/* These copy between a loan's view in host memory and a buffer of the data's `bytes`, aligned to 256. For a
 * custom layout that has `pack`, use that instead. */
RILL_API int rill_loan_pack(rill_loan *loan, void *buffer);
RILL_API int rill_loan_unpack(rill_loan *loan, const void *buffer);

/* ---- Waiting for a whole device ---- */

/* A call such as cudaDeviceSynchronize() fails while a replay captures a graph, and spoils the capture. So
 * make it between these two. The first waits until the captures in progress have ended, and replays then run
 * without new graphs until the second. They nest. Any thread may call them, also in a layout's functions, but
 * not in a RILL_CAPTURABLE codelet. */
RILL_API void rill_exclude_captures(void);
RILL_API void rill_admit_captures(void);

/* ---- Tracing ---- */

/* Around a wait of the library's own, which the trace then counts like one of rill's. They nest. */
RILL_API int rill_trace_begin_wait(const char *function);
RILL_API int rill_trace_end_wait(void);

/* For a library that runs several processes. rill_now() plus `clock_offset` is the time on a clock that they
 * all share, and `job` is a number that they have in common and other runs do not. Reports give the rank, and
 * so does the trace's name. It may be called again with a better offset. */
RILL_API int rill_trace_set_rank(int rank, int count, int64_t clock_offset, uint64_t job);

/* Between two ranks, the sends and receives of one channel and tag pair up in the order of their loans. */
typedef struct rill_message {
	int peer;
	bool is_receive;
	int64_t tag;
	size_t bytes;
	const rill_data *data; /* or NULL. It is registered, or still in use by the caller */
	uint64_t start, end;   /* by rill_now() */
	unsigned channel;
	const rill_loan *loan; /* or NULL. It is yet to be returned, and puts the message in the graph */
	uint64_t reserved[2];
} rill_message;

RILL_API int rill_trace_message(const rill_message *message);

#ifdef __cplusplus
}
#endif

#endif
