/* The vendor's own rates, on a matrix that is already on the device. All of it runs on the default stream. */
#include "bench/kernels.h"
#include "bench/measure.h"
#include "gpu.h"

#include <rill_cublas.h>
#include <stdio.h>
#include <stdlib.h>

#define CUBLAS(call) require_call(rill_cublas_status(call), #call)
#define CUSOLVER(call) require_call(rill_cusolver_status(call), #call)

struct problem {
	int order;
	double *matrix;
	cublasHandle_t blas;
	cusolverDnHandle_t solver;
	double *workspace;
	int workspace_length;
	int *info;
};

static void *device_array(size_t count, size_t size)
{
	void *array = NULL;
	CUDA(cudaMalloc(&array, count * size));
	return array;
}

static void fill(void *arg)
{
	const struct problem *p = arg;
	launch_fill_matrix(NULL, p->matrix, (size_t)p->order);
}

/* Three matrices of a quarter of the order lie at the start of the large one. */
static void multiply(void *arg)
{
	const struct problem *p = arg;
	const double one = 1;
	int m = p->order / 4;
	double *a = p->matrix, *b = a + (size_t)m * (size_t)m, *c = b + (size_t)m * (size_t)m;
	CUBLAS(cublasDgemm(p->blas, CUBLAS_OP_N, CUBLAS_OP_T, m, m, m, &one, a, m, b, m, &one, c, m));
}

static void measure_dgemm(struct problem *p)
{
	int m = p->order / 4;
	char name[NAME_SIZE];
	snprintf(name, sizeof name, "limits.dgemm.%d", m);
	CUBLAS(cublasCreate(&p->blas));
	fill(p);
	report(name, 2e-12 * m * m * m / time_on_gpu(name, NULL, multiply, p), "TFLOP/s");
	CUBLAS(cublasDestroy(p->blas));
}

static void factorise(void *arg)
{
	const struct problem *p = arg;
	CUSOLVER(cusolverDnDpotrf(p->solver, CUBLAS_FILL_MODE_LOWER, p->order, p->matrix, p->order,
				  p->workspace, p->workspace_length, p->info));
}

static void measure_potrf(struct problem *p)
{
	char name[NAME_SIZE];
	snprintf(name, sizeof name, "limits.cusolver_potrf_on_device.%d", p->order);
	CUSOLVER(cusolverDnCreate(&p->solver));
	CUSOLVER(cusolverDnDpotrf_bufferSize(p->solver, CUBLAS_FILL_MODE_LOWER, p->order, p->matrix, p->order,
					     &p->workspace_length));
	p->workspace = device_array((size_t)p->workspace_length + 1, sizeof(double));
	p->info = device_array(1, sizeof(int));

	double seconds = time_on_gpu(name, fill, factorise, p);
	int info = 0;
	CUDA(cudaMemcpy(&info, p->info, sizeof info, cudaMemcpyDeviceToHost));
	if (info != 0)
		give_up(EXIT_FAILURE, "%s: the factorisation failed, with info %d", name, info);
	report(name, 1e-12 * p->order * p->order * p->order / 3 / seconds, "TFLOP/s");

	CUDA(cudaFree(p->info));
	CUDA(cudaFree(p->workspace));
	CUSOLVER(cusolverDnDestroy(p->solver));
}

static int order_that_fits(void)
{
	size_t available = 0, total = 0, order = 32768;
	CUDA(cudaMemGetInfo(&available, &total));
	while (order > 1024 && order * order * sizeof(double) > available / 4 * 3)
		order /= 2;
	return (int)order;
}

void measure_algebra(int order)
{
	struct problem problem = { .order = order ? order : order_that_fits() };
	problem.matrix = device_array((size_t)problem.order * (size_t)problem.order, sizeof(double));
	measure_dgemm(&problem);
	measure_potrf(&problem);
	CUDA(cudaFree(problem.matrix));
}
