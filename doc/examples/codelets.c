#include "codelets.h"

/* A task's use, in the terms of BLAS. Copies away from home are packed, so `ld` varies from call to call. */
struct tile {
	double *ptr;
	int rows, columns, ld;
};

static inline struct tile tile_of(const rill_call *call, int use)
{
	const rill_view *view = &call->data[use];
	return (struct tile){ view->ptr, (int)view->shape[0], (int)view->shape[1], (int)view->stride[1] };
}

/* ---- On a CPU ---- */

#ifdef HAVE_BLAS
#include <cblas.h>
#include <lapacke.h>

#define ON_CPU(function) function

static int potrf_cpu(const rill_call *call)
{
	struct tile a = tile_of(call, 0);
	int *info = call->data[1].ptr;
	*info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', a.rows, a.ptr, a.ld);
	return 0;
}

static int trsm_cpu(const rill_call *call)
{
	struct tile l = tile_of(call, 0), b = tile_of(call, 1);
	cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, b.rows, b.columns, 1,
		    l.ptr, l.ld, b.ptr, b.ld);
	return 0;
}

static int syrk_cpu(const rill_call *call)
{
	struct tile a = tile_of(call, 0), c = tile_of(call, 1);
	cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, c.rows, a.columns, -1, a.ptr, a.ld, 1, c.ptr,
		    c.ld);
	return 0;
}

static int gemm_cpu(const rill_call *call)
{
	struct tile a = tile_of(call, 0), b = tile_of(call, 1), c = tile_of(call, 2);
	cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, c.rows, c.columns, a.columns, -1, a.ptr, a.ld,
		    b.ptr, b.ld, 1, c.ptr, c.ld);
	return 0;
}
#else
#define ON_CPU(function) NULL
#endif

/* ---- On a GPU: each enqueues on the worker's stream, and returns without waiting ---- */

#ifdef HAVE_CUBLAS
#include <rill_cublas.h>

#define ON_CUDA(function) function

static const double one = 1, minus_one = -1;

static int potrf_cuda(const rill_call *call)
{
	struct tile a = tile_of(call, 0);
	int *info = call->data[1].ptr;
	cusolverDnHandle_t solver = NULL;
	void *workspace = NULL;
	int length = 0;
	int status = rill_cusolver_handle(call, &solver);
	if (!status)
		status = rill_cusolver_status(cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER,
									  a.rows, a.ptr, a.ld, &length));
	if (!status)
		status = rill_cusolver_workspace(call, (size_t)length * sizeof(double), &workspace);
	if (status)
		return status;
	return rill_cusolver_status(cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, a.rows, a.ptr, a.ld,
						     workspace, length, info));
}

static int trsm_cuda(const rill_call *call)
{
	struct tile l = tile_of(call, 0), b = tile_of(call, 1);
	cublasHandle_t blas = NULL;
	int status = rill_cublas_handle(call, &blas);
	if (status)
		return status;
	return rill_cublas_status(cublasDtrsm(blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
					      CUBLAS_DIAG_NON_UNIT, b.rows, b.columns, &one, l.ptr, l.ld,
					      b.ptr, b.ld));
}

static int syrk_cuda(const rill_call *call)
{
	struct tile a = tile_of(call, 0), c = tile_of(call, 1);
	cublasHandle_t blas = NULL;
	int status = rill_cublas_handle(call, &blas);
	if (status)
		return status;
	return rill_cublas_status(cublasDsyrk(blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, c.rows, a.columns,
					      &minus_one, a.ptr, a.ld, &one, c.ptr, c.ld));
}

static int gemm_cuda(const rill_call *call)
{
	struct tile a = tile_of(call, 0), b = tile_of(call, 1), c = tile_of(call, 2);
	cublasHandle_t blas = NULL;
	int status = rill_cublas_handle(call, &blas);
	if (status)
		return status;
	return rill_cublas_status(cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, c.rows, c.columns, a.columns,
					      &minus_one, a.ptr, a.ld, b.ptr, b.ld, &one, c.ptr, c.ld));
}

/* Handles are created at first use, which takes far longer than a task. */
static int create_handles_cuda(const rill_call *call)
{
	cublasHandle_t blas = NULL;
	cusolverDnHandle_t solver = NULL;
	int status = rill_cublas_handle(call, &blas);
	return status ? status : rill_cusolver_handle(call, &solver);
}
#else
#define ON_CUDA(function) NULL
#endif

const rill_codelet potrf_codelet = { .name = "potrf", .cpu = ON_CPU(potrf_cpu), .cuda = ON_CUDA(potrf_cuda) };
const rill_codelet trsm_codelet = { .name = "trsm", .cpu = ON_CPU(trsm_cpu), .cuda = ON_CUDA(trsm_cuda) };
const rill_codelet syrk_codelet = { .name = "syrk", .cpu = ON_CPU(syrk_cpu), .cuda = ON_CUDA(syrk_cuda) };
const rill_codelet gemm_codelet = { .name = "gemm", .cpu = ON_CPU(gemm_cpu), .cuda = ON_CUDA(gemm_cuda) };

int codelets_prepare(void)
{
#ifdef HAVE_BLAS
	openblas_set_num_threads(1); /* the workers already fill the cores */
#endif
	static const rill_codelet create_handles = { .name = "create handles",
						     .cuda = ON_CUDA(create_handles_cuda) };
	for (int worker = 0; create_handles.cuda && worker < rill_worker_count(); worker++) {
		rill_worker_info info;
		int status = rill_get_worker(worker, &info);
		if (!status && info.kind == RILL_CUDA)
			status = rill_submit(&(rill_task){ .codelet = &create_handles,
							   .place = { RILL_ON_WORKER, worker } });
		if (status)
			return status;
	}
	return rill_wait_all();
}
