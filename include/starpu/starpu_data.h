/* Handles: access modes, unregistration, acquiring, hints and reductions. */
#include <starpu.h>

#ifndef STARPU_DATA_H
#define STARPU_DATA_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct starpu_codelet;
struct starpu_data_interface_ops;

typedef struct _starpu_data_state *starpu_data_handle_t;
typedef struct starpu_arbiter *starpu_arbiter_t;

enum starpu_data_access_mode {
	STARPU_R = 0x1,
	STARPU_W = 0x2,
	STARPU_RW = 0x3,
	STARPU_SCRATCH = 0x4,
	STARPU_REDUX = 0x8,
	STARPU_COMMUTE = 0x10,
	STARPU_SSEND = 0x20,
	STARPU_LOCALITY = 0x40,
	STARPU_MPI_REDUX = 0x80,
	STARPU_NOPLAN = 0x100,
	STARPU_UNMAP = 0x200,
	STARPU_NOFOOTPRINT = 0x400,
	STARPU_NONE = 0x800,
	STARPU_ACCESS_MODE_MAX = 0x1000
};

enum starpu_is_prefetch {
	STARPU_FETCH,
	STARPU_TASK_PREFETCH,
	STARPU_PREFETCH,
	STARPU_IDLEFETCH,
	STARPU_NFETCH
};

/* ---- The end of a handle or of its value ---- */

void starpu_data_unregister(starpu_data_handle_t handle);
void starpu_data_unregister_no_coherency(starpu_data_handle_t handle);
void starpu_data_unregister_submit(starpu_data_handle_t handle);
void starpu_data_invalidate(starpu_data_handle_t handle);
void starpu_data_invalidate_submit(starpu_data_handle_t handle);
void starpu_data_deinitialize(starpu_data_handle_t handle);
void starpu_data_deinitialize_submit(starpu_data_handle_t handle);

/* ---- Access from outside tasks. Any thread may release what another acquired. ---- */

#define STARPU_ACQUIRE_NO_NODE (-1)
#define STARPU_ACQUIRE_NO_NODE_LOCK_ALL (-2)

int starpu_data_acquire(starpu_data_handle_t handle, enum starpu_data_access_mode mode);
int starpu_data_acquire_on_node(starpu_data_handle_t handle, int node, enum starpu_data_access_mode mode);
int starpu_data_acquire_cb(starpu_data_handle_t handle, enum starpu_data_access_mode mode,
			   void (*callback)(void *), void *arg);
int starpu_data_acquire_on_node_cb(starpu_data_handle_t handle, int node, enum starpu_data_access_mode mode,
				   void (*callback)(void *), void *arg);
int starpu_data_acquire_cb_sequential_consistency(starpu_data_handle_t handle,
						  enum starpu_data_access_mode mode, void (*callback)(void *),
						  void *arg, int ordered);
int starpu_data_acquire_on_node_cb_sequential_consistency(starpu_data_handle_t handle, int node,
							  enum starpu_data_access_mode mode,
							  void (*callback)(void *), void *arg, int ordered);
/* -EAGAIN if the data is in use. */
int starpu_data_acquire_try(starpu_data_handle_t handle, enum starpu_data_access_mode mode);
int starpu_data_acquire_on_node_try(starpu_data_handle_t handle, int node, enum starpu_data_access_mode mode);
void starpu_data_release(starpu_data_handle_t handle);
void starpu_data_release_on_node(starpu_data_handle_t handle, int node);

/* ---- Ordering ---- */

void starpu_data_set_sequential_consistency_flag(starpu_data_handle_t handle, unsigned flag);
unsigned starpu_data_get_sequential_consistency_flag(starpu_data_handle_t handle);
void starpu_data_set_default_sequential_consistency_flag(unsigned flag);
unsigned starpu_data_get_default_sequential_consistency_flag(void);

/* Commuting tasks always take all their data at once, so an arbiter changes nothing. */
starpu_arbiter_t starpu_arbiter_create(void);
void starpu_data_assign_arbiter(starpu_data_handle_t handle, starpu_arbiter_t arbiter);
void starpu_arbiter_destroy(starpu_arbiter_t arbiter);

/* ---- Copies on memory nodes ---- */

int starpu_data_request_allocation(starpu_data_handle_t handle, unsigned node);
int starpu_data_fetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
				      int priority);
int starpu_data_idle_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async);
int starpu_data_idle_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
					   int priority);
void starpu_data_wont_use(starpu_data_handle_t handle);
void starpu_data_set_wt_mask(starpu_data_handle_t handle, uint32_t nodes);
/* Both give -1 or 0 unless the data is idle, and has a copy there that could leave. */
int starpu_data_evict_from_node(starpu_data_handle_t handle, unsigned node);
int starpu_data_can_evict(starpu_data_handle_t handle, unsigned node, enum starpu_is_prefetch is_prefetch);

/* Any pointer may be NULL. A copy that is on its way counts as valid, so none is ever loading or requested.
 */
void starpu_data_query_status(starpu_data_handle_t handle, int node, int *is_allocated, int *is_valid,
			      int *is_requested);
void starpu_data_query_status2(starpu_data_handle_t handle, int node, int *is_allocated, int *is_valid,
			       int *is_loading, int *is_requested);
unsigned starpu_data_is_on_node(starpu_data_handle_t handle, unsigned node);
unsigned starpu_data_test_if_allocated_on_node(starpu_data_handle_t handle, unsigned node);

/* ---- Copies between handles ---- */

int starpu_data_cpy(starpu_data_handle_t to, starpu_data_handle_t from, int async, void (*callback)(void *),
		    void *arg);
int starpu_data_cpy_priority(starpu_data_handle_t to, starpu_data_handle_t from, int async,
			     void (*callback)(void *), void *arg, int priority);
int starpu_data_dup_ro(starpu_data_handle_t *duplicate, starpu_data_handle_t handle, int async);

/* ---- Reductions ---- */

void starpu_data_set_reduction_methods(starpu_data_handle_t handle, struct starpu_codelet *merge,
				       struct starpu_codelet *init);
void starpu_data_set_reduction_methods_with_args(starpu_data_handle_t handle, struct starpu_codelet *merge,
						 void *merge_arg, struct starpu_codelet *init,
						 void *init_arg);

/* ---- What a handle remembers for the program ---- */

void starpu_data_set_name(starpu_data_handle_t handle, const char *name);
void starpu_data_set_coordinates(starpu_data_handle_t handle, unsigned count, ...);
void starpu_data_set_coordinates_array(starpu_data_handle_t handle, unsigned count, int coordinates[]);
unsigned starpu_data_get_coordinates_array(starpu_data_handle_t handle, unsigned count, int coordinates[]);
void starpu_data_set_ooc_flag(starpu_data_handle_t handle, unsigned flag);
unsigned starpu_data_get_ooc_flag(starpu_data_handle_t handle);
void starpu_data_set_user_data(starpu_data_handle_t handle, void *value);
void *starpu_data_get_user_data(starpu_data_handle_t handle);
void starpu_data_set_sched_data(starpu_data_handle_t handle, void *value);
void *starpu_data_get_sched_data(starpu_data_handle_t handle);
struct starpu_data_interface_ops *starpu_data_get_interface_ops(starpu_data_handle_t handle);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
