/* Finding the boxes that a filter cuts from strided data. The filter, a stock one or the program's, runs on
 * the parent's interface, and each part's address and strides tell which elements it has. */
#include "starpu/data/partition.h"

#include <stdlib.h>

/* Stands for a temporary's address. Nothing is read there. */
#define IMAGINARY_BASE ((uintptr_t)1 << 32)

struct cut {
	struct starpu_data_interface_ops *ops;
	rill_layout array;
	unsigned char along[RILL_MAX_DIMS]; /* the parent's dimension behind each of the part's */
	size_t first[RILL_MAX_DIMS];        /* in the parent's dimensions */
	uint32_t slice_base;
};

/* The unused dimension with the largest stride, among those of several elements; or `dims`. */
static unsigned widest(const rill_layout *array, unsigned used)
{
	unsigned best = array->dims;
	for (unsigned i = 0; i < array->dims; i++)
		if (!(used >> i & 1) && array->shape[i] > 1 &&
		    (best == array->dims || array->stride[i] > array->stride[best]))
			best = i;
	return best;
}

static bool find_first(const rill_layout *parent, struct cut *cut)
{
	uintptr_t offset = (uintptr_t)cut->array.ptr - (uintptr_t)parent->ptr;
	if (cut->array.element_size != parent->element_size || offset % parent->element_size)
		return false;
	offset /= parent->element_size;
	for (unsigned used = 0, i; offset && array_bytes(parent) && (i = widest(parent, used)) < parent->dims;
	     used |= 1U << i) {
		cut->first[i] = offset / parent->stride[i];
		offset %= parent->stride[i];
	}
	return !offset;
}

/* The first unused dimension of the parent that can hold dimension `dim` of the part. One of a single element
 * fits anywhere, but takes the same stride if it can. */
static unsigned match(const rill_layout *parent, const struct cut *cut, unsigned dim, unsigned used)
{
	size_t extent = cut->array.shape[dim];
	unsigned fallback = parent->dims;
	for (unsigned i = 0; i < parent->dims; i++) {
		if (used >> i & 1 || extent > parent->shape[i])
			continue;
		if (parent->stride[i] == cut->array.stride[dim])
			return i;
		if (extent <= 1 && fallback == parent->dims)
			fallback = i;
	}
	return fallback;
}

static bool find_axes(const rill_layout *parent, struct cut *cut)
{
	unsigned used = 0;
	for (int round = 0; round < 2; round++)
		for (unsigned dim = 0; dim < cut->array.dims; dim++) {
			if ((cut->array.shape[dim] > 1) == round)
				continue;
			unsigned i = match(parent, cut, dim, used);
			if (i == parent->dims)
				return false;
			cut->along[dim] = (unsigned char)i;
			used |= 1U << i;
		}
	return true;
}

static bool find_box(starpu_data_handle_t handle, const rill_layout *parent, struct cut *cut, rill_box *box)
{
	bool empty = !array_bytes(&cut->array);
	if (empty && cut->array.element_size == parent->element_size)
		cut->array.ptr = parent->ptr;
	if (!find_first(parent, cut) || !find_axes(parent, cut))
		return false;
	/* Only an ndim interface can say that neighbours are apart, as they may be in any but the first
	 * dimension. */
	if (cut->ops != &starpu_interface_ndim_ops && cut->array.dims && cut->array.shape[0] > 1 &&
	    handle->axis[cut->along[0]])
		return false;
	for (unsigned i = 0; i < handle->data_dims; i++)
		box->shape[i] = 1;
	for (unsigned dim = 0; dim < cut->array.dims; dim++)
		box->shape[handle->axis[cut->along[dim]]] = cut->array.shape[dim];
	for (unsigned i = 0; i < parent->dims; i++) {
		box->first[handle->axis[i]] = cut->first[i];
		if (cut->first[i] > parent->shape[i] ||
		    box->shape[handle->axis[i]] > parent->shape[i] - cut->first[i])
			return false;
	}
	return true;
}

static int find_cut(const struct partition *partition, struct starpu_data_filter *filter,
		    const rill_layout *parent, unsigned id, struct cut *cut)
{
	union buffer room;
	array_to_buffer(partition->parent->id, parent, &room);
	if (partition->parent->id == STARPU_VECTOR_INTERFACE_ID)
		room.vector.slice_base = partition->parent->slice_base;
	struct filtered part;
	int status = filter_apply(partition, filter, &room, id, &part);
	cut->ops = part.ops;
	if (!status)
		status = array_is_stock(part.ops)
				 ? array_from_interface(part.ops->interfaceid, part.interface, &cut->array)
				 : NOT_BOXES;
	if (!status && part.ops == &starpu_interface_vector_ops)
		cut->slice_base = ((struct starpu_vector_interface *)part.interface)->slice_base;
	filter_discard(&part);
	return status;
}

static int wrap(starpu_data_handle_t parent, const struct cut *cut, rill_data *data,
		starpu_data_handle_t *made)
{
	starpu_data_handle_t part = state_create(cut->ops);
	if (!part) {
		rill_unregister_async(data);
		return -ENOMEM;
	}
	part->temporary = parent->temporary;
	part->data_dims = parent->data_dims;
	part->slice_base = cut->slice_base;
	for (unsigned dim = 0; dim < cut->array.dims; dim++)
		part->axis[dim] = parent->axis[cut->along[dim]];
	rill_layout array = parent->layout.ptr ? cut->array : array_packed_at(&cut->array, NULL, RILL_HOST);
	array.node = parent->layout.node;
	array_describe(part, &array);
	int status = state_adopt(part, data);
	if (status)
		state_drop(part);
	else
		*made = part;
	return status;
}

static int cut_with(struct partition *partition, struct starpu_data_filter *filter, struct cut *cuts,
		    rill_box *boxes, rill_data **data)
{
	starpu_data_handle_t handle = partition->parent;
	rill_layout parent = handle->layout;
	if (!parent.ptr)
		parent.ptr = address_to_pointer(IMAGINARY_BASE);
	int status = 0;
	for (unsigned id = 0; id < partition->count && !status; id++) {
		status = find_cut(partition, filter, &parent, id, &cuts[id]);
		if (!status && !find_box(handle, &parent, &cuts[id], &boxes[id]))
			status = NOT_BOXES;
	}
	if (status || (status = rill_partition_boxes(handle->data, partition->count, boxes, data)))
		return status;
	for (unsigned id = 0; id < partition->count; id++)
		if (status)
			rill_unregister_async(data[id]);
		else
			status = wrap(handle, &cuts[id], data[id], &partition->parts[id]);
	return status;
}

int boxes_cut(struct partition *partition, struct starpu_data_filter *filter)
{
	if (partition->parent->custom || !partition->parent->layout.element_size)
		return NOT_BOXES;
	struct cut *cuts = calloc(partition->count, sizeof *cuts);
	rill_box *boxes = calloc(partition->count, sizeof *boxes);
	rill_data **data = calloc(partition->count, sizeof *data);
	int status = cuts && boxes && data
			     ? cut_with(partition, filter, cuts, boxes, data)
			     : rill_fail(-ENOMEM, "out of memory for %u parts", partition->count);
	free(cuts);
	free(boxes);
	free(data);
	return status;
}
