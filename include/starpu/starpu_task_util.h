/* Tasks from lists of arguments, and the values that they pass to codelets. */
#include <starpu.h>

#ifndef RILL_STARPU_TASK_UTIL_H
#define RILL_STARPU_TASK_UTIL_H

#include <starpu_task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A list ends with 0. Each entry is an access mode and a handle, or one of these keys and what stands beside
 * it. What is "freed" is passed to free() when the task is destroyed. */
#define STARPU_MODE_SHIFT 17
#define STARPU_VALUE (1 << STARPU_MODE_SHIFT)                            /* void *, size_t: copied */
#define STARPU_CALLBACK (2 << STARPU_MODE_SHIFT)                         /* function */
#define STARPU_CALLBACK_WITH_ARG (3 << STARPU_MODE_SHIFT)                /* function, void *: freed */
#define STARPU_CALLBACK_ARG (4 << STARPU_MODE_SHIFT)                     /* void *: freed */
#define STARPU_PRIORITY (5 << STARPU_MODE_SHIFT)                         /* int */
#define STARPU_EXECUTE_ON_NODE (6 << STARPU_MODE_SHIFT)                  /* int: for MPI only */
#define STARPU_EXECUTE_ON_DATA (7 << STARPU_MODE_SHIFT)                  /* handle: for MPI only */
#define STARPU_DATA_ARRAY (8 << STARPU_MODE_SHIFT)                       /* handle *, int */
#define STARPU_DATA_MODE_ARRAY (9 << STARPU_MODE_SHIFT)                  /* starpu_data_descr *, int */
#define STARPU_TAG (10 << STARPU_MODE_SHIFT)                             /* starpu_tag_t */
#define STARPU_HYPERVISOR_TAG (11 << STARPU_MODE_SHIFT)                  /* int */
#define STARPU_FLOPS (12 << STARPU_MODE_SHIFT)                           /* double */
#define STARPU_SCHED_CTX (13 << STARPU_MODE_SHIFT)                       /* unsigned */
#define STARPU_PROLOGUE_CALLBACK (14 << STARPU_MODE_SHIFT)               /* function */
#define STARPU_PROLOGUE_CALLBACK_ARG (15 << STARPU_MODE_SHIFT)           /* void *: freed */
#define STARPU_PROLOGUE_CALLBACK_POP (16 << STARPU_MODE_SHIFT)           /* function */
#define STARPU_PROLOGUE_CALLBACK_POP_ARG (17 << STARPU_MODE_SHIFT)       /* void *: freed */
#define STARPU_EXECUTE_ON_WORKER (18 << STARPU_MODE_SHIFT)               /* int, or -1 for any */
#define STARPU_EXECUTE_WHERE (19 << STARPU_MODE_SHIFT)                   /* unsigned long long */
#define STARPU_TAG_ONLY (20 << STARPU_MODE_SHIFT)                        /* starpu_tag_t: only a label */
#define STARPU_POSSIBLY_PARALLEL (21 << STARPU_MODE_SHIFT)               /* unsigned */
#define STARPU_WORKER_ORDER (22 << STARPU_MODE_SHIFT)                    /* unsigned */
#define STARPU_NODE_SELECTION_POLICY (23 << STARPU_MODE_SHIFT)           /* int: for MPI only */
#define STARPU_NAME (24 << STARPU_MODE_SHIFT)                            /* const char * */
#define STARPU_CL_ARGS (25 << STARPU_MODE_SHIFT)                         /* void *, size_t: freed */
#define STARPU_CL_ARGS_NFREE (26 << STARPU_MODE_SHIFT)                   /* void *, size_t */
#define STARPU_TASK_DEPS_ARRAY (27 << STARPU_MODE_SHIFT)                 /* unsigned, starpu_task ** */
#define STARPU_TASK_COLOR (28 << STARPU_MODE_SHIFT)                      /* int */
#define STARPU_HANDLES_SEQUENTIAL_CONSISTENCY (29 << STARPU_MODE_SHIFT)  /* unsigned char * */
#define STARPU_TASK_SYNCHRONOUS (30 << STARPU_MODE_SHIFT)                /* int */
#define STARPU_TASK_END_DEPS_ARRAY (31 << STARPU_MODE_SHIFT)             /* unsigned, starpu_task ** */
#define STARPU_TASK_END_DEP (32 << STARPU_MODE_SHIFT)                    /* int */
#define STARPU_TASK_WORKERIDS (33 << STARPU_MODE_SHIFT)                  /* unsigned, uint32_t * */
#define STARPU_SEQUENTIAL_CONSISTENCY (34 << STARPU_MODE_SHIFT)          /* unsigned */
#define STARPU_TASK_PROFILING_INFO (35 << STARPU_MODE_SHIFT)             /* a pointer */
#define STARPU_TASK_NO_SUBMITORDER (36 << STARPU_MODE_SHIFT)             /* unsigned */
#define STARPU_CALLBACK_ARG_NFREE (37 << STARPU_MODE_SHIFT)              /* void * */
#define STARPU_CALLBACK_WITH_ARG_NFREE (38 << STARPU_MODE_SHIFT)         /* function, void * */
#define STARPU_PROLOGUE_CALLBACK_ARG_NFREE (39 << STARPU_MODE_SHIFT)     /* void * */
#define STARPU_PROLOGUE_CALLBACK_POP_ARG_NFREE (40 << STARPU_MODE_SHIFT) /* void * */
#define STARPU_TASK_SCHED_DATA (41 << STARPU_MODE_SHIFT)                 /* void * */
#define STARPU_TASK_FILE (43 << STARPU_MODE_SHIFT)                       /* const char * */
#define STARPU_TASK_LINE (44 << STARPU_MODE_SHIFT)                       /* int */
#define STARPU_EPILOGUE_CALLBACK (45 << STARPU_MODE_SHIFT)               /* function */
#define STARPU_EPILOGUE_CALLBACK_ARG (46 << STARPU_MODE_SHIFT)           /* void *: freed */
#define STARPU_SHIFTED_MODE_MAX (52 << STARPU_MODE_SHIFT)

/* Builds a task and submits it. */
int starpu_task_insert(struct starpu_codelet *cl, ...);
int starpu_insert_task(struct starpu_codelet *cl, ...);

/* NULL after an error. */
struct starpu_task *starpu_task_build(struct starpu_codelet *cl, ...);
int starpu_task_set(struct starpu_task *task, struct starpu_codelet *cl, ...);

/* Packs a list of STARPU_VALUE entries into memory from malloc(). */
void starpu_codelet_pack_args(void **arg_buffer, size_t *arg_buffer_size, ...);

/* Copies each value to the next pointer, until the values end or a pointer is NULL. */
void starpu_codelet_unpack_args(void *cl_arg, ...);

/* The same, and then packs the values that are left into `buffer`. */
void starpu_codelet_unpack_args_and_copyleft(void *cl_arg, void *buffer, size_t buffer_size, ...);

/* Packing and unpacking one value at a time. */
struct starpu_codelet_pack_arg_data {
	char *arg_buffer;
	size_t arg_buffer_size;
	size_t arg_buffer_used;
	size_t current_offset;
	int nargs;
};

void starpu_codelet_pack_arg_init(struct starpu_codelet_pack_arg_data *state);
void starpu_codelet_pack_arg(struct starpu_codelet_pack_arg_data *state, const void *ptr, size_t ptr_size);
void starpu_codelet_pack_arg_fini(struct starpu_codelet_pack_arg_data *state, void **cl_arg,
				  size_t *cl_arg_size);

void starpu_codelet_unpack_arg_init(struct starpu_codelet_pack_arg_data *state, void *cl_arg,
				    size_t cl_arg_size);
void starpu_codelet_unpack_arg(struct starpu_codelet_pack_arg_data *state, void *ptr, size_t size);
void starpu_codelet_unpack_discard_arg(struct starpu_codelet_pack_arg_data *state);
void starpu_codelet_unpack_arg_fini(struct starpu_codelet_pack_arg_data *state);

/* The next value, as a copy from malloc() or in place, where it may be unaligned. */
void starpu_codelet_dup_arg(struct starpu_codelet_pack_arg_data *state, void **ptr, size_t *size);
void starpu_codelet_pick_arg(struct starpu_codelet_pack_arg_data *state, void **ptr, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
