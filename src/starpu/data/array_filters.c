/* The stock filters of strided data. Each is one of a few ways to narrow an array. */
#include "starpu/data/partition.h"

#include <stdlib.h>

/* One call of a filter. */
struct request {
	const struct starpu_data_filter *filter;
	unsigned dim, id, count;
};

enum { DIM_FROM_FILTER = RILL_MAX_DIMS, NO_DIM };

#define refuse(...) (filter_refuse(__VA_ARGS__), false)

static bool narrow(rill_layout *array, unsigned dim, size_t first, size_t extent)
{
	if (first > array->shape[dim] || extent > array->shape[dim] - first)
		return refuse("the part has %zu elements from index %zu on, but dimension %u has %zu", extent,
			      first, dim, array->shape[dim]);
	if (array->ptr)
		array->ptr = address_to_pointer((uintptr_t)array->ptr +
						first * array->stride[dim] * array->element_size);
	array->shape[dim] = extent;
	return true;
}

static bool share(rill_layout *array, const struct request *request, size_t shadow)
{
	size_t extent = array->shape[request->dim], first;
	if (shadow > extent / 2)
		return refuse("shadows of %zu elements do not fit dimension %u, which has %zu", shadow,
			      request->dim, extent);
	unsigned inner;
	starpu_filter_nparts_compute_chunk_size_and_offset((unsigned)(extent - 2 * shadow), request->count, 1,
							   request->id, 1, &inner, &first);
	return narrow(array, request->dim, first, inner + 2 * shadow);
}

static bool evenly(rill_layout *array, const struct request *request)
{
	return share(array, request, 0);
}

static bool with_shadows(rill_layout *array, const struct request *request)
{
	return share(array, request, (uintptr_t)request->filter->filter_arg_ptr);
}

static bool in_two(rill_layout *array, const struct request *request)
{
	size_t first = request->filter->filter_arg;
	if (request->count > 2 || first > array->shape[0])
		return refuse("a vector of %zu elements cannot be divided in %u parts at index %zu",
			      array->shape[0], request->count, first);
	return request->id ? narrow(array, 0, first, array->shape[0] - first) : narrow(array, 0, 0, first);
}

static bool by_lengths(rill_layout *array, const struct request *request, bool are_long)
{
	const void *lengths = request->filter->filter_arg_ptr;
	if (!lengths)
		return refuse("the filter's filter_arg_ptr must point to the parts' lengths");
	size_t first = 0, length = 0;
	for (unsigned id = 0; id <= request->id; id++) {
		first += length;
		length = are_long ? (size_t)((const long *)lengths)[id] : ((const uint32_t *)lengths)[id];
	}
	return narrow(array, 0, first, length);
}

static bool by_list(rill_layout *array, const struct request *request)
{
	return by_lengths(array, request, false);
}

static bool by_long_list(rill_layout *array, const struct request *request)
{
	return by_lengths(array, request, true);
}

static bool pick_slice(rill_layout *array, const struct request *request)
{
	if (!narrow(array, request->dim, (uintptr_t)request->filter->filter_arg_ptr + request->id, 1))
		return false;
	array->dims--;
	for (unsigned i = request->dim; i < array->dims; i++) {
		array->shape[i] = array->shape[i + 1];
		array->stride[i] = array->stride[i + 1];
	}
	return true;
}

static bool pick_element(rill_layout *array, const struct request *request)
{
	const uint32_t *coordinates = request->filter->filter_arg_ptr;
	if (array->dims && !coordinates)
		return refuse("the filter's filter_arg_ptr must point to the element's coordinates");
	for (unsigned dim = 0; dim < array->dims; dim++)
		if (!narrow(array, dim, coordinates[dim], 1))
			return false;
	array->dims = 0;
	return true;
}

static bool whole(rill_layout *array, const struct request *request)
{
	(void)array;
	return request->count == 1 || refuse("a single element cannot be cut into %u parts", request->count);
}

static bool fits(const rill_layout *array, const struct starpu_data_interface_ops *ops)
{
	static const unsigned dims[STARPU_MAX_INTERFACE_ID] = { [STARPU_VECTOR_INTERFACE_ID] = 1,
								[STARPU_MATRIX_INTERFACE_ID] = 2,
								[STARPU_BLOCK_INTERFACE_ID] = 3,
								[STARPU_TENSOR_INTERFACE_ID] = 4 };
	if (array->dims != dims[ops->interfaceid])
		return refuse("the part has %u dimensions, and %s has %u", array->dims, ops->name,
			      dims[ops->interfaceid]);
	if (array->dims && array->shape[0] > 1 && array->stride[0] != 1)
		return refuse("the part's elements are %zu apart, and those of %s are adjacent",
			      array->stride[0], ops->name);
	return true;
}

static bool make_room(struct starpu_ndim_interface *part)
{
	part->nn = calloc(RILL_MAX_DIMS, sizeof *part->nn);
	part->ldn = calloc(RILL_MAX_DIMS, sizeof *part->ldn);
	return (part->nn && part->ldn) || refuse("out of memory for a part's shape");
}

struct recipe {
	const struct starpu_data_interface_ops *parent, *part;
	bool (*cut)(rill_layout *array, const struct request *request);
};

static void follow(struct recipe recipe, void *parent, void *part, struct request request)
{
	rill_layout array;
	if (!filter_accepts(parent, recipe.parent, part, recipe.part))
		return;
	array_from_interface(recipe.parent->interfaceid, parent, &array);
	if (request.dim == DIM_FROM_FILTER) {
		request.dim = array.dims > 1 ? request.filter->filter_arg : 0;
		if (request.dim >= array.dims) {
			filter_refuse("an array of %u dimensions has no dimension %u", array.dims,
				      request.dim);
			return;
		}
	}
	if (recipe.cut(&array, &request) &&
	    (recipe.part == &starpu_interface_ndim_ops ? make_room(part) : fits(&array, recipe.part)))
		array_to_interface(recipe.part->interfaceid, &array, part);
}

#define FILTER(from, name, to, cut, dim)                                                                     \
	void starpu_##from##_filter_##name(void *parent, void *part, struct starpu_data_filter *filter,      \
					   unsigned id, unsigned count)                                      \
	{                                                                                                    \
		follow((struct recipe){ &starpu_interface_##from##_ops, &starpu_interface_##to##_ops, cut }, \
		       parent, part, (struct request){ filter, dim, id, count });                            \
	}

#define BLOCK_FILTERS(kind, name, dim)                                                                       \
	FILTER(kind, name, kind, evenly, dim)                                                                \
	FILTER(kind, name##_shadow, kind, with_shadows, dim)

#define PART_OPS(from, name, to)                                                                             \
	struct starpu_data_interface_ops *starpu_##from##_filter_##name##_child_ops(                         \
		struct starpu_data_filter *filter, unsigned id)                                              \
	{                                                                                                    \
		(void)filter, (void)id;                                                                      \
		return &starpu_interface_##to##_ops;                                                         \
	}

#define NDIM_FILTERS(to, parent_dims)                                                                        \
	FILTER(ndim, parent_dims##d_pick_##to, to, pick_slice, DIM_FROM_FILTER)                              \
	PART_OPS(ndim, pick_##to, to)                                                                        \
	PART_OPS(ndim, to_##to, to)

BLOCK_FILTERS(vector, block, 0)
FILTER(vector, list, vector, by_list, 0)
FILTER(vector, list_long, vector, by_long_list, 0)
FILTER(vector, divide_in_2, vector, in_two, 0)
FILTER(vector, pick_variable, variable, pick_slice, 0)
PART_OPS(vector, pick_variable, variable)

BLOCK_FILTERS(matrix, block, 0)
BLOCK_FILTERS(matrix, vertical_block, 1)
FILTER(matrix, pick_vector_y, vector, pick_slice, 1)
FILTER(matrix, pick_variable, variable, pick_element, NO_DIM)
PART_OPS(matrix, pick_vector, vector)
PART_OPS(matrix, pick_variable, variable)

BLOCK_FILTERS(block, block, 0)
BLOCK_FILTERS(block, vertical_block, 1)
BLOCK_FILTERS(block, depth_block, 2)
FILTER(block, pick_matrix_y, matrix, pick_slice, 1)
FILTER(block, pick_matrix_z, matrix, pick_slice, 2)
FILTER(block, pick_variable, variable, pick_element, NO_DIM)
PART_OPS(block, pick_matrix, matrix)
PART_OPS(block, pick_variable, variable)

BLOCK_FILTERS(tensor, block, 0)
BLOCK_FILTERS(tensor, vertical_block, 1)
BLOCK_FILTERS(tensor, depth_block, 2)
BLOCK_FILTERS(tensor, time_block, 3)
FILTER(tensor, pick_block_y, block, pick_slice, 1)
FILTER(tensor, pick_block_z, block, pick_slice, 2)
FILTER(tensor, pick_block_t, block, pick_slice, 3)
FILTER(tensor, pick_variable, variable, pick_element, NO_DIM)
PART_OPS(tensor, pick_block, block)
PART_OPS(tensor, pick_variable, variable)

BLOCK_FILTERS(ndim, block, DIM_FROM_FILTER)
FILTER(ndim, pick_ndim, ndim, pick_slice, DIM_FROM_FILTER)
FILTER(ndim, pick_variable, variable, pick_element, NO_DIM)
FILTER(ndim, to_variable, variable, whole, NO_DIM)
FILTER(ndim, to_vector, vector, evenly, DIM_FROM_FILTER)
FILTER(ndim, to_matrix, matrix, evenly, DIM_FROM_FILTER)
FILTER(ndim, to_block, block, evenly, DIM_FROM_FILTER)
FILTER(ndim, to_tensor, tensor, evenly, DIM_FROM_FILTER)
NDIM_FILTERS(variable, 1)
NDIM_FILTERS(vector, 2)
NDIM_FILTERS(matrix, 3)
NDIM_FILTERS(block, 4)
NDIM_FILTERS(tensor, 5)

PART_OPS(bcsr, canonical_block, matrix)
