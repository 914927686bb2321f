/* Compressed sparse rows, as a custom layout that uses the public interface alone. */
#include <rill_layout.h>
#include <stdbool.h>

enum { ARRAY_ALIGNMENT = 256 };
#define LARGEST_ARRAY ((size_t)1 << 58)

struct sizes {
	size_t values, columns, row_starts;
};

static struct sizes sizes_of(const rill_csr *matrix)
{
	return (struct sizes){ matrix->nonzeros * matrix->element_size, matrix->nonzeros * matrix->index_size,
			       (matrix->rows + 1) * matrix->index_size };
}

static size_t padded(size_t size)
{
	return (size + ARRAY_ALIGNMENT - 1) / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT;
}

static int measure(const void *descriptor, size_t *bytes)
{
	const rill_csr *matrix = descriptor;
	if (!matrix->element_size || !matrix->index_size)
		return rill_fail(-EINVAL, "element_size or index_size is 0");
	if (matrix->nonzeros > LARGEST_ARRAY / matrix->element_size ||
	    matrix->nonzeros > LARGEST_ARRAY / matrix->index_size ||
	    matrix->rows >= LARGEST_ARRAY / matrix->index_size)
		return rill_fail(-EINVAL, "its size overflows: an array may have at most 2^58 bytes");
	bool some = matrix->values || matrix->columns || matrix->row_starts;
	if (some && (!matrix->row_starts || (matrix->nonzeros && (!matrix->values || !matrix->columns))))
		return rill_fail(-EINVAL, "one of values, columns and row_starts is NULL");
	struct sizes sizes = sizes_of(matrix);
	*bytes = padded(sizes.values) + padded(sizes.columns) + sizes.row_starts;
	return 0;
}

static int place(void *descriptor, void *block, int node)
{
	(void)node;
	rill_csr *matrix = descriptor;
	struct sizes sizes = sizes_of(matrix);
	matrix->values = block;
	matrix->columns = (char *)block + padded(sizes.values);
	matrix->row_starts = (char *)matrix->columns + padded(sizes.columns);
	return 0;
}

static int copy(const rill_transfer *transfer)
{
	const rill_csr *to = transfer->to, *from = transfer->from;
	if (to->rows != from->rows || to->nonzeros != from->nonzeros ||
	    to->element_size != from->element_size || to->index_size != from->index_size)
		return rill_fail(-EINVAL, "the two matrices differ in size");
	struct sizes sizes = sizes_of(from);
	int status = rill_transfer_bytes(transfer, to->values, from->values, sizes.values);
	if (!status)
		status = rill_transfer_bytes(transfer, to->columns, from->columns, sizes.columns);
	return status ? status
		      : rill_transfer_bytes(transfer, to->row_starts, from->row_starts, sizes.row_starts);
}

const rill_custom_layout *rill_csr_layout(void)
{
	static const rill_custom_layout layout = { .name = "CSR",
						   .descriptor_size = sizeof(rill_csr),
						   .measure = measure,
						   .place = place,
						   .copy = copy };
	return &layout;
}
