#include "cg_codelets.h"

#include <rill_layout.h>

static int multiply_cpu(const rill_call *call)
{
	double *y = call->data[0].ptr;
	const rill_csr *a = call->data[1].ptr;
	const double *values = a->values, *x = call->data[2].ptr;
	const int *columns = a->columns, *row_starts = a->row_starts;
	for (size_t row = 0; row < a->rows; row++) {
		double sum = 0;
		for (int k = row_starts[row]; k < row_starts[row + 1]; k++)
			sum += values[k] * x[columns[k]];
		y[row] = sum;
	}
	return 0;
}

static int dot_cpu(const rill_call *call)
{
	const double *x = call->data[1].ptr, *y = call->data[2].ptr;
	double sum = 0;
	for (size_t i = 0; i < call->data[1].shape[0]; i++)
		sum += x[i] * y[i];
	*(double *)call->data[0].ptr = sum;
	return 0;
}

/* s / t. An exact solution makes both 0, and the iterations up to the next check must leave it alone. */
static double ratio(const rill_call *call)
{
	const double *s = call->data[2].ptr, *t = call->data[3].ptr;
	return *t == 0 ? 0 : *s / *t;
}

static int step_cpu(const rill_call *call)
{
	double *y = call->data[0].ptr, factor = *(const double *)call->arg * ratio(call);
	const double *x = call->data[1].ptr;
	for (size_t i = 0; i < call->data[0].shape[0]; i++)
		y[i] += factor * x[i];
	return 0;
}

static int turn_cpu(const rill_call *call)
{
	double *y = call->data[0].ptr, factor = ratio(call);
	const double *x = call->data[1].ptr;
	for (size_t i = 0; i < call->data[0].shape[0]; i++)
		y[i] = x[i] + factor * y[i];
	return 0;
}

#ifdef HAVE_CUDA
#define ON_GPU(function) .cuda = (function), .flags = RILL_CAPTURABLE
#else
#define ON_GPU(function) .cuda = NULL
#endif

const rill_codelet multiply = { .name = "multiply", .cpu = multiply_cpu, ON_GPU(multiply_cuda) };
const rill_codelet dot = { .name = "dot", .cpu = dot_cpu, ON_GPU(dot_cuda) };
const rill_codelet step = { .name = "step", .cpu = step_cpu, ON_GPU(step_cuda) };
const rill_codelet turn = { .name = "turn", .cpu = turn_cpu, ON_GPU(turn_cuda) };
