#include "layouts.h"

#include <rill_layout.h>
#include <stdatomic.h>

/* ---- Grids. The descriptor is a struct array, and a copy has a padding of its own. ---- */

static atomic_long placed;

static size_t pitch_of_copy(const struct array *grid)
{
	return grid->shape[0] + grid->shape[0] / 16;
}

static int measure_grid(const void *descriptor, size_t *bytes)
{
	const struct array *grid = descriptor;
	*bytes = pitch_of_copy(grid) * grid->shape[1] * grid->element_size;
	return 0;
}

static int place_grid(void *descriptor, void *block, int node)
{
	struct array *grid = descriptor;
	if ((uintptr_t)block % 256)
		return rill_fail(-EINVAL, "the block at %p on node %d is not aligned", block, node);
	grid->ptr = block;
	grid->stride[1] = pitch_of_copy(grid);
	return 0;
}

static int place_counted_grid(void *descriptor, void *block, int node)
{
	int status = place_grid(descriptor, block, node);
	atomic_fetch_add_explicit(&placed, !status, memory_order_relaxed);
	return status;
}

static void forget_grid(void *descriptor, int node)
{
	(void)node;
	((struct array *)descriptor)->ptr = NULL;
	atomic_fetch_sub_explicit(&placed, 1, memory_order_relaxed);
}

static int copy_grid(const rill_transfer *transfer)
{
	const struct array *to = transfer->to, *from = transfer->from;
	size_t size = to->element_size;
	return rill_transfer_rows(transfer, to->ptr, from->ptr, to->shape[0] * size, to->shape[1],
				  to->stride[1] * size, from->stride[1] * size);
}

static const rill_custom_layout grid_layout = {
	.name = "grid",
	.descriptor_size = sizeof(struct array),
	.measure = measure_grid,
	.place = place_grid,
	.copy = copy_grid,
};

static const rill_custom_layout counted_grid_layout = {
	.name = "counted grid",
	.descriptor_size = sizeof(struct array),
	.measure = measure_grid,
	.place = place_counted_grid,
	.forget = forget_grid,
	.copy = copy_grid,
};

long placed_grids(void)
{
	return atomic_load_explicit(&placed, memory_order_relaxed);
}

/* ---- CSR matrices. Their three arrays are the pieces of one vector of indices. ---- */

static rill_csr csr_of(const struct datum *datum, unsigned char *ptr)
{
	const struct piece *pieces = datum->array.pieces;
	return (rill_csr){
		.values = ptr ? ptr + pieces[0].offset : NULL,
		.columns = ptr ? ptr + pieces[1].offset : NULL,
		.row_starts = ptr ? ptr + pieces[2].offset : NULL,
		.rows = pieces[2].count - 1,
		.nonzeros = datum->nonzeros,
		.element_size = datum->value_size,
		.index_size = datum->array.element_size,
	};
}

static struct array array_of_csr(const rill_csr *csr)
{
	unsigned char *const starts[MAX_PIECES] = { csr->values, csr->columns, csr->row_starts };
	const size_t counts[MAX_PIECES] = { csr->nonzeros * csr->element_size / csr->index_size,
					    csr->nonzeros, csr->rows + 1 };
	struct array array = { csr->row_starts, csr->index_size, .dims = 1, .piece_count = MAX_PIECES };
	for (unsigned piece = 0; piece < MAX_PIECES; piece++)
		if (counts[piece] && starts[piece] < array.ptr)
			array.ptr = starts[piece];
	for (unsigned piece = 0; piece < MAX_PIECES; piece++) {
		array.pieces[piece] = (struct piece){ counts[piece], (size_t)(starts[piece] - array.ptr) };
		array.shape[0] += counts[piece];
	}
	return array;
}

/* ---- Any layout ---- */

size_t footprint_of(const struct datum *datum)
{
	size_t bytes = array_bytes(&datum->array);
	if (datum->layout == LAYOUT_GRID) {
		measure_grid(&datum->array, &bytes);
	} else if (datum->layout == LAYOUT_CSR) {
		rill_csr csr = csr_of(datum, NULL);
		rill_csr_layout()->measure(&csr, &bytes);
	}
	/* Even an empty copy of a custom layout has a block. */
	bytes += !bytes && datum->layout != LAYOUT_STRIDED;
	return (bytes + 255) / 256 * 256;
}

rill_layout strided_layout(const struct datum *datum, void *ptr)
{
	const struct array *array = &datum->array;
	rill_layout layout = { ptr, array->element_size, array->dims, datum->node, { 0 }, { 0 } };
	size_t adjacent = 1;
	for (unsigned dim = 0; dim < array->dims; dim++) {
		layout.shape[dim] = array->shape[dim];
		layout.stride[dim] =
			datum->omit_strides && array->stride[dim] == adjacent ? 0 : array->stride[dim];
		adjacent = array->stride[dim] * array->shape[dim];
	}
	return layout;
}

int register_datum(rill_data **handle, const struct datum *datum, void *ptr)
{
	int node = ptr ? datum->node : RILL_NO_NODE;
	if (datum->layout == LAYOUT_GRID) {
		struct array grid = datum->array;
		grid.ptr = ptr;
		return rill_register_custom(handle, datum->forgets ? &counted_grid_layout : &grid_layout,
					    &grid, node);
	}
	if (datum->layout == LAYOUT_CSR) {
		rill_csr csr = csr_of(datum, ptr);
		return rill_register_custom(handle, rill_csr_layout(), &csr, node);
	}
	return rill_register(handle, strided_layout(datum, ptr));
}

struct array array_of_view(const rill_view *view, enum layout_kind layout)
{
	if (layout == LAYOUT_GRID)
		return *(const struct array *)view->ptr;
	if (layout == LAYOUT_CSR)
		return array_of_csr(view->ptr);
	struct array array = { .ptr = view->ptr, .element_size = view->element_size, .dims = view->dims };
	for (unsigned dim = 0; dim < view->dims && dim < RILL_MAX_DIMS; dim++) {
		array.shape[dim] = view->shape[dim];
		array.stride[dim] = view->stride[dim];
	}
	return array;
}
