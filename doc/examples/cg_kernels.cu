/* The GPU versions of the steps. Each only launches a kernel, chosen by its views and its argument alone.
 * That is what makes a codelet capturable. */
#include "cg_codelets.h"

#include <rill_cuda.h>
#include <rill_layout.h>

enum { BLOCK = 256, WARP = 32, DOT_THREADS = WARP * WARP };

static double *doubles(const rill_call *call, int use)
{
	return (double *)call->data[use].ptr;
}

static int length(const rill_call *call, int use)
{
	return (int)call->data[use].shape[0];
}

static unsigned blocks_for(int count)
{
	return (unsigned)(count + BLOCK - 1) / BLOCK;
}

static __device__ int element()
{
	return (int)(blockIdx.x * blockDim.x + threadIdx.x);
}

/* ---- y = A x ---- */

static __global__ void multiply_kernel(int n, double *y, rill_csr a, const double *x)
{
	const double *values = (const double *)a.values;
	const int *columns = (const int *)a.columns, *row_starts = (const int *)a.row_starts;
	int row = element();
	if (row >= n)
		return;
	double sum = 0;
	for (int k = row_starts[row]; k < row_starts[row + 1]; k++)
		sum += values[k] * x[columns[k]];
	y[row] = sum;
}

/* The descriptor is in host memory, and points into the GPU's. */
int multiply_cuda(const rill_call *call)
{
	int n = length(call, 0);
	multiply_kernel<<<blocks_for(n), BLOCK, 0, rill_cuda_stream(call)>>>(
		n, doubles(call, 0), *(const rill_csr *)call->data[1].ptr, doubles(call, 2));
	return rill_cuda_status(cudaGetLastError());
}

/* ---- s = x . y ---- */

/* The result is in the warp's first thread. */
static __device__ double sum_over_warp(double value)
{
	for (int distance = WARP / 2; distance > 0; distance /= 2)
		value += __shfl_down_sync(0xffffffff, value, distance);
	return value;
}

/* One block adds in a fixed order. Atomic additions would round differently from run to run. */
static __global__ void __launch_bounds__(DOT_THREADS)
	dot_kernel(int n, double *s, const double *x, const double *y)
{
	__shared__ double warp_sums[WARP];
	double sum = 0;
	for (int i = element(); i < n; i += DOT_THREADS)
		sum += x[i] * y[i];
	sum = sum_over_warp(sum);
	if (threadIdx.x % WARP == 0)
		warp_sums[threadIdx.x / WARP] = sum;
	__syncthreads();
	if (threadIdx.x >= WARP)
		return;
	sum = sum_over_warp(warp_sums[threadIdx.x]);
	if (threadIdx.x == 0)
		*s = sum;
}

int dot_cuda(const rill_call *call)
{
	dot_kernel<<<1, DOT_THREADS, 0, rill_cuda_stream(call)>>>(length(call, 1), doubles(call, 0),
								  doubles(call, 1), doubles(call, 2));
	return rill_cuda_status(cudaGetLastError());
}

/* ---- y += sign x s / t, and y = x + y s / t ---- */

static __device__ double ratio(const double *s, const double *t)
{
	return *t == 0 ? 0 : *s / *t;
}

static __global__ void step_kernel(int n, double *y, const double *x, const double *s, const double *t,
				   double sign)
{
	int i = element();
	if (i < n)
		y[i] += sign * ratio(s, t) * x[i];
}

int step_cuda(const rill_call *call)
{
	int n = length(call, 0);
	step_kernel<<<blocks_for(n), BLOCK, 0, rill_cuda_stream(call)>>>(
		n, doubles(call, 0), doubles(call, 1), doubles(call, 2), doubles(call, 3),
		*(const double *)call->arg);
	return rill_cuda_status(cudaGetLastError());
}

static __global__ void turn_kernel(int n, double *y, const double *x, const double *s, const double *t)
{
	int i = element();
	if (i < n)
		y[i] = x[i] + ratio(s, t) * y[i];
}

int turn_cuda(const rill_call *call)
{
	int n = length(call, 0);
	turn_kernel<<<blocks_for(n), BLOCK, 0, rill_cuda_stream(call)>>>(
		n, doubles(call, 0), doubles(call, 1), doubles(call, 2), doubles(call, 3));
	return rill_cuda_status(cudaGetLastError());
}
