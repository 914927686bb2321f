/* Custom layouts: a sparse matrix in rill's CSR layout times a complex vector in a layout of our own, which
 * keeps the real and the imaginary parts in separate arrays. */
#include "must.h"

#include <rill_layout.h>

enum { ORDER = 100 };

/* ---- The layout ---- */

struct split {
	double *real, *imaginary;
	size_t count;
};

static int measure_split(const void *descriptor, size_t *bytes)
{
	const struct split *vector = descriptor;
	if (vector->count > SIZE_MAX / (2 * sizeof(double)))
		return rill_fail(-EINVAL, "%zu elements are too many", vector->count);
	*bytes = 2 * vector->count * sizeof(double);
	return 0;
}

static int place_split(void *descriptor, void *block, int node)
{
	(void)node;
	struct split *vector = descriptor;
	vector->real = block;
	vector->imaginary = vector->real + vector->count;
	return 0;
}

static int copy_split(const rill_transfer *transfer)
{
	const struct split *to = transfer->to, *from = transfer->from;
	size_t bytes = from->count * sizeof(double);
	int status = rill_transfer_bytes(transfer, to->real, from->real, bytes);
	return status ? status : rill_transfer_bytes(transfer, to->imaginary, from->imaginary, bytes);
}

static const rill_custom_layout split_layout = {
	.name = "split complex vector",
	.descriptor_size = sizeof(struct split),
	.measure = measure_split,
	.place = place_split,
	.copy = copy_split,
};

/* ---- y = A x ---- */

static int multiply_cpu(const rill_call *call)
{
	const struct split *y = call->data[0].ptr, *x = call->data[2].ptr;
	const rill_csr *a = call->data[1].ptr;
	const double *values = a->values;
	const int *columns = a->columns, *row_starts = a->row_starts;
	for (size_t row = 0; row < a->rows; row++) {
		y->real[row] = y->imaginary[row] = 0;
		for (int k = row_starts[row]; k < row_starts[row + 1]; k++) {
			y->real[row] += values[k] * x->real[columns[k]];
			y->imaginary[row] += values[k] * x->imaginary[columns[k]];
		}
	}
	return 0;
}

static const rill_codelet multiply = { .name = "multiply", .cpu = multiply_cpu };

/* Each row takes its own element less the one before. */
static rill_data *register_differences(void)
{
	static double values[2 * ORDER];
	static int columns[2 * ORDER], row_starts[ORDER + 1];
	int count = 0;
	for (int row = 0; row < ORDER; row++) {
		for (int column = row ? row - 1 : 0; column <= row; column++, count++) {
			columns[count] = column;
			values[count] = column == row ? 1 : -1;
		}
		row_starts[row + 1] = count;
	}
	rill_csr matrix = {
		values, columns, row_starts, ORDER, (size_t)count, sizeof *values, sizeof *columns
	};
	rill_data *a = NULL;
	must(rill_register_custom(&a, rill_csr_layout(), &matrix, RILL_HOST));
	return a;
}

int main(void)
{
	static double real[ORDER], imaginary[ORDER];
	for (int i = 0; i < ORDER; i++) {
		real[i] = i + 1;
		imaginary[i] = (i + 1) * (i + 1);
	}
	must(rill_init(NULL));
	rill_data *a = register_differences(), *x = NULL, *y = NULL;
	must(rill_register_custom(&x, &split_layout, &(struct split){ real, imaginary, ORDER }, RILL_HOST));
	must(rill_register_custom(&y, &split_layout, &(struct split){ .count = ORDER }, RILL_NO_NODE));

	must(rill_submit(&(rill_task){ .codelet = &multiply,
				       .uses = { { y, RILL_W }, { a, RILL_R }, { x, RILL_R } } }));
	must(rill_copy(x, y, NULL));
	must(rill_shutdown());

	bool right = true;
	for (int i = 0; i < ORDER; i++)
		right = right && real[i] == 1 && imaginary[i] == 2 * i + 1;
	confirm(right, "the differences of n + n^2 i are 1 + (2n - 1) i");
	return 0;
}
