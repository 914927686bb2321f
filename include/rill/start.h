/* Starting, pausing and stopping. Include <rill.h>, which has the rules common to all functions. */
#ifndef RILL_START_H
#define RILL_START_H

#include <rill/base.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
	RILL_NONE = -1, /* in a count, where 0 means the default: none at all */
	RILL_ON = 1,
	RILL_OFF = -1,
};

typedef struct rill_device_limit {
	rill_kind kind;
	int ordinal; /* as in rill_node_info, or RILL_NONE for all devices of the kind that have no other */
	size_t bytes;
} rill_device_limit;

/* One of `count` equal parts, for processes that share a machine. All zeros is the whole. */
typedef struct rill_share {
	int index, count;
} rill_share;

struct rill_scheduler;

/* Each field is the setting named beside it. A field left zero is taken from the environment. */
typedef struct rill_config {
	int ncpu;                               /* RILL_NCPU */
	int ncuda;                              /* RILL_NCUDA */
	int nopencl;                            /* RILL_NOPENCL */
	int workers_per_gpu;                    /* RILL_WORKERS_PER_GPU */
	int copy_threads;                       /* RILL_COPY_THREADS */
	int cuda_split;                         /* RILL_CUDA_SPLIT */
	int enable_gpu_direct;                  /* RILL_ENABLE_GPU_DIRECT: RILL_ON or RILL_OFF */
	int bind;                               /* RILL_BIND: RILL_ON or RILL_OFF */
	int max_pending;                        /* RILL_MAX_PENDING */
	size_t device_limit;                    /* RILL_DEVICE_LIMIT, in bytes */
	size_t pinned_limit;                    /* RILL_PINNED_LIMIT, in bytes */
	double stall_after;                     /* RILL_STALL_AFTER, in seconds */
	double watchdog;                        /* RILL_WATCHDOG, in seconds, or RILL_OFF */
	int progress;                           /* RILL_PROGRESS: RILL_ON or RILL_OFF */
	const char *sched;                      /* RILL_SCHED */
	const struct rill_scheduler *scheduler; /* a policy of your own; it overrides `sched` */
	const char *cuda_devices;               /* RILL_CUDA_DEVICES: a list, such as "2,0" */
	const char *opencl_devices;             /* RILL_OPENCL_DEVICES: a list, or part of a name */
	int opencl_on_cpus;                     /* RILL_OPENCL_ON_CPUS: RILL_ON or RILL_OFF */
	int opencl_on_cuda_gpus;                /* RILL_OPENCL_ON_CUDA_GPUS: RILL_ON or RILL_OFF */
	int opencl_own_contexts;                /* RILL_OPENCL_OWN_CONTEXTS: RILL_ON or RILL_OFF */
	const char *model_dir;                  /* RILL_MODEL_DIR: a folder, or "off" */
	int relearn;                            /* RILL_RELEARN: RILL_ON or RILL_OFF */
	int stats;                              /* RILL_STATS: RILL_ON or RILL_OFF */
	size_t host_limit;                      /* RILL_HOST_LIMIT, in bytes */
	const char *spill_dir;                  /* RILL_SPILL_DIR: a folder, or "off" */
	const rill_device_limit *device_limits; /* for single devices; they override `device_limit` */
	size_t device_limit_count;
	const char *trace;  /* RILL_TRACE: a file, or "off" */
	int debug;          /* RILL_DEBUG: RILL_ON or RILL_OFF */
	int debug_in_place; /* RILL_DEBUG_IN_PLACE: RILL_ON or RILL_OFF */
	/* This process's part of the cores that it may use, and of the devices. With more parts than devices,
	 * each gets one device, and a part of its memory. */
	rill_share cores, devices;
	rill_share rank; /* among the processes of one program; reports and the trace's name give it */
	uint64_t reserved[16];
} rill_config;

/* Starts the workers. `config` may be NULL, and neither it nor what it points to need outlast the call.
 * -EBUSY if rill is already running, -EINVAL for a bad setting, -ENODEV if there would be no worker, and
 * -EAGAIN if the system refuses a thread. For a trace that cannot be written the error is the system's, such
 * as -ENOENT, or -EEXIST if it would replace another kind of file. It may set variables for CUDA, so no other
 * thread may be using the environment. */
RILL_API int rill_init(const rill_config *config);

/* Blocks. Finishes every task, unregisters the remaining data and stops the workers. Returns a task's
 * error if no wait has reported it, as rill_unregister() does, but never a cancellation. After -EDEADLK rill
 * is still running; otherwise it has stopped. It ends any pause. No other thread of the program may be
 * calling rill. */
RILL_API int rill_shutdown(void);

/* While there have been more pauses than resumes, no codelet starts. Those that have started finish, and
 * submissions, copies and callbacks go on. -EINVAL for a resume with no pause. */
RILL_API int rill_pause(void);
RILL_API int rill_resume(void);

#ifdef __cplusplus
}
#endif

#endif
