/* Cutting data into parts. */
#include <starpu.h>

#ifndef STARPU_DATA_FILTERS_H
#define STARPU_DATA_FILTERS_H

#include <starpu_data.h>
#include <stdarg.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct starpu_data_filter;

/* Fills in the interface of part `id` of `count`, from that of its parent. */
typedef void starpu_filter_function_t(void *parent, void *part, struct starpu_data_filter *filter,
				      unsigned id, unsigned count);
/* Gives the kind of part `id`, where it differs from the parent's. */
typedef struct starpu_data_interface_ops *starpu_filter_ops_function_t(struct starpu_data_filter *filter,
								       unsigned id);

struct starpu_data_filter {
	starpu_filter_function_t *filter_func;
	unsigned nchildren;
	unsigned (*get_nchildren)(struct starpu_data_filter *filter, starpu_data_handle_t parent);
	starpu_filter_ops_function_t *get_child_ops;
	unsigned filter_arg;
	void *filter_arg_ptr;
};

/* ---- One partition at a time, whose parts are reached through the parent ---- */

void starpu_data_partition(starpu_data_handle_t parent, struct starpu_data_filter *filter);
void starpu_data_unpartition(starpu_data_handle_t parent, unsigned gathering_node);
int starpu_data_get_nb_children(starpu_data_handle_t parent);
starpu_data_handle_t starpu_data_get_child(starpu_data_handle_t parent, unsigned id);
starpu_data_handle_t starpu_data_get_sub_data(starpu_data_handle_t parent, unsigned depth, ...);
starpu_data_handle_t starpu_data_vget_sub_data(starpu_data_handle_t parent, unsigned depth, va_list ids);
void starpu_data_map_filters(starpu_data_handle_t parent, unsigned count, ...);
void starpu_data_vmap_filters(starpu_data_handle_t parent, unsigned count, va_list filters);
void starpu_data_map_filters_parray(starpu_data_handle_t parent, int count,
				    struct starpu_data_filter **filters);
void starpu_data_map_filters_array(starpu_data_handle_t parent, int count,
				   struct starpu_data_filter *filters);

/* ---- Any number of planned partitions ---- */

void starpu_data_partition_plan(starpu_data_handle_t parent, struct starpu_data_filter *filter,
				starpu_data_handle_t *parts);
void starpu_data_partition_clean(starpu_data_handle_t parent, unsigned count, starpu_data_handle_t *parts);
void starpu_data_partition_clean_node(starpu_data_handle_t parent, unsigned count,
				      starpu_data_handle_t *parts, int gathering_node);

/* Tasks may use the parent and any plan's parts in any order, so no program needs these. */
void starpu_data_partition_submit(starpu_data_handle_t parent, unsigned count, starpu_data_handle_t *parts);
void starpu_data_partition_readonly_submit(starpu_data_handle_t parent, unsigned count,
					   starpu_data_handle_t *parts);
void starpu_data_partition_readwrite_upgrade_submit(starpu_data_handle_t parent, unsigned count,
						    starpu_data_handle_t *parts);
void starpu_data_partition_readonly_downgrade_submit(starpu_data_handle_t parent, unsigned count,
						     starpu_data_handle_t *parts);
void starpu_data_unpartition_submit(starpu_data_handle_t parent, unsigned count, starpu_data_handle_t *parts,
				    int gathering_node);
void starpu_data_unpartition_readonly_submit(starpu_data_handle_t parent, unsigned count,
					     starpu_data_handle_t *parts, int gathering_node);

void starpu_data_partition_submit_sequential_consistency(starpu_data_handle_t parent, unsigned count,
							 starpu_data_handle_t *parts, int ordered);
void starpu_data_partition_readonly_submit_sequential_consistency(starpu_data_handle_t parent, unsigned count,
								  starpu_data_handle_t *parts, int ordered);
void starpu_data_unpartition_submit_sequential_consistency(starpu_data_handle_t parent, unsigned count,
							   starpu_data_handle_t *parts, int gathering_node,
							   int ordered);

/* Calls back once the tasks on the parts are done. */
void starpu_data_unpartition_submit_sequential_consistency_cb(starpu_data_handle_t parent, unsigned count,
							      starpu_data_handle_t *parts, int gathering_node,
							      int ordered, void (*callback)(void *),
							      void *arg);

/* ---- Stock filters ----
 *
 * A shadow filter widens each part by `filter_arg_ptr` elements on both sides. A pick takes one slice for
 * each part, starting at index `filter_arg_ptr`, or the one element whose uint32_t coordinates it points to.
 * The ndim filters work along dimension `filter_arg`. */

void starpu_filter_nparts_compute_chunk_size_and_offset(unsigned extent, unsigned count, size_t elemsize,
							unsigned id, unsigned stride, unsigned *part_extent,
							size_t *offset);

starpu_filter_function_t starpu_vector_filter_block;
starpu_filter_function_t starpu_vector_filter_block_shadow;
starpu_filter_function_t starpu_vector_filter_list_long;
starpu_filter_function_t starpu_vector_filter_list;
starpu_filter_function_t starpu_vector_filter_divide_in_2;
starpu_filter_function_t starpu_vector_filter_pick_variable;
starpu_filter_ops_function_t starpu_vector_filter_pick_variable_child_ops;

starpu_filter_function_t starpu_matrix_filter_block;
starpu_filter_function_t starpu_matrix_filter_block_shadow;
starpu_filter_function_t starpu_matrix_filter_vertical_block;
starpu_filter_function_t starpu_matrix_filter_vertical_block_shadow;
starpu_filter_function_t starpu_matrix_filter_pick_vector_y;
starpu_filter_function_t starpu_matrix_filter_pick_variable;
starpu_filter_ops_function_t starpu_matrix_filter_pick_vector_child_ops;
starpu_filter_ops_function_t starpu_matrix_filter_pick_variable_child_ops;

starpu_filter_function_t starpu_block_filter_block;
starpu_filter_function_t starpu_block_filter_block_shadow;
starpu_filter_function_t starpu_block_filter_vertical_block;
starpu_filter_function_t starpu_block_filter_vertical_block_shadow;
starpu_filter_function_t starpu_block_filter_depth_block;
starpu_filter_function_t starpu_block_filter_depth_block_shadow;
starpu_filter_function_t starpu_block_filter_pick_matrix_z;
starpu_filter_function_t starpu_block_filter_pick_matrix_y;
starpu_filter_function_t starpu_block_filter_pick_variable;
starpu_filter_ops_function_t starpu_block_filter_pick_matrix_child_ops;
starpu_filter_ops_function_t starpu_block_filter_pick_variable_child_ops;

starpu_filter_function_t starpu_tensor_filter_block;
starpu_filter_function_t starpu_tensor_filter_block_shadow;
starpu_filter_function_t starpu_tensor_filter_vertical_block;
starpu_filter_function_t starpu_tensor_filter_vertical_block_shadow;
starpu_filter_function_t starpu_tensor_filter_depth_block;
starpu_filter_function_t starpu_tensor_filter_depth_block_shadow;
starpu_filter_function_t starpu_tensor_filter_time_block;
starpu_filter_function_t starpu_tensor_filter_time_block_shadow;
starpu_filter_function_t starpu_tensor_filter_pick_block_t;
starpu_filter_function_t starpu_tensor_filter_pick_block_z;
starpu_filter_function_t starpu_tensor_filter_pick_block_y;
starpu_filter_function_t starpu_tensor_filter_pick_variable;
starpu_filter_ops_function_t starpu_tensor_filter_pick_block_child_ops;
starpu_filter_ops_function_t starpu_tensor_filter_pick_variable_child_ops;

starpu_filter_function_t starpu_ndim_filter_block;
starpu_filter_function_t starpu_ndim_filter_block_shadow;
starpu_filter_function_t starpu_ndim_filter_to_tensor;
starpu_filter_function_t starpu_ndim_filter_to_block;
starpu_filter_function_t starpu_ndim_filter_to_matrix;
starpu_filter_function_t starpu_ndim_filter_to_vector;
starpu_filter_function_t starpu_ndim_filter_to_variable;
starpu_filter_function_t starpu_ndim_filter_pick_ndim;
starpu_filter_function_t starpu_ndim_filter_5d_pick_tensor;
starpu_filter_function_t starpu_ndim_filter_4d_pick_block;
starpu_filter_function_t starpu_ndim_filter_3d_pick_matrix;
starpu_filter_function_t starpu_ndim_filter_2d_pick_vector;
starpu_filter_function_t starpu_ndim_filter_1d_pick_variable;
starpu_filter_function_t starpu_ndim_filter_pick_variable;
starpu_filter_ops_function_t starpu_ndim_filter_pick_tensor_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_pick_block_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_pick_matrix_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_pick_vector_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_pick_variable_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_to_tensor_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_to_block_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_to_matrix_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_to_vector_child_ops;
starpu_filter_ops_function_t starpu_ndim_filter_to_variable_child_ops;

starpu_filter_function_t starpu_csr_filter_vertical_block;

starpu_filter_function_t starpu_bcsr_filter_canonical_block;
starpu_filter_function_t starpu_bcsr_filter_vertical_block;
starpu_filter_ops_function_t starpu_bcsr_filter_canonical_block_child_ops;
unsigned starpu_bcsr_filter_canonical_block_get_nchildren(struct starpu_data_filter *filter,
							  starpu_data_handle_t parent);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
