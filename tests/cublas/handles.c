/* CPU workers play the part of GPU workers here, each with a device and two streams of its own. */
#include "support/test.h"
#include "vendor.h"

enum { WORKERS = 3, STREAMS = 2, OBJECTS_PER_STREAM = 3, FALLIBLE_CALLS = 5 };

static rill_call on_stream(const rill_call *call, int index)
{
	static char streams[WORKERS][STREAMS];
	cudaSetDevice(1 + call->worker);
	return (rill_call){ .worker = call->worker, .stream = &streams[call->worker][index] };
}

static void run_on_workers(int count, rill_function function)
{
	const rill_codelet codelet = { .name = "test", .cpu = function };
	for (int worker = 0; worker < count; worker++)
		assert_ok(rill_submit(&(rill_task){ &codelet, .place = { RILL_ON_WORKER, worker } }));
	assert_ok(rill_wait_all());
}

static void run_once(rill_function function)
{
	start_cpus(1);
	run_on_workers(1, function);
	stop_rill();
	ck_assert_int_eq(live_objects, 0);
}

static void assert_bound_once(const void *handle, const rill_call *call)
{
	const struct object *object = handle;
	ck_assert_ptr_eq(object->stream, call->stream);
	ck_assert_int_eq(object->times_bound, 1);
}

static int take_everything(const rill_call *call)
{
	cublasHandle_t blas = NULL;
	cusolverDnHandle_t solver = NULL;
	void *workspace = NULL;
	int status = rill_cublas_handle(call, &blas);
	if (!status)
		status = rill_cusolver_handle(call, &solver);
	if (!status)
		status = rill_cusolver_workspace(call, 0, &workspace);
	if (status)
		return status;
	assert_bound_once(blas, call);
	assert_bound_once(solver, call);
	ck_assert_ptr_nonnull(workspace);
	return 0;
}

static int use_each_stream(const rill_call *call)
{
	for (int index = 0; index < STREAMS; index++) {
		rill_call gpu_call = on_stream(call, index);
		assert_ok(take_everything(&gpu_call));
	}
	return 0;
}

TEST(each_stream_has_one_set_until_shutdown)
{
	for (int cycle = 0; cycle < 3; cycle++) {
		start_cpus(WORKERS);
		run_on_workers(WORKERS, use_each_stream);
		run_on_workers(WORKERS, use_each_stream);
		ck_assert_int_eq(live_objects, (intmax_t)WORKERS * STREAMS * OBJECTS_PER_STREAM);
		stop_rill();
		ck_assert_int_eq(live_objects, 0);
	}
}

static int fail_then_succeed(const rill_call *call)
{
	rill_call gpu_call = on_stream(call, 0);
	ck_assert_int_eq(take_everything(&gpu_call), -ENOMEM);
	assert_ok(take_everything(&gpu_call));
	ck_assert_int_eq(live_objects, OBJECTS_PER_STREAM);
	return 0;
}

TEST_EACH(a_failure_leaks_nothing_and_can_be_retried, FALLIBLE_CALLS)
{
	calls_until_failure = 1 + _i;
	run_once(fail_then_succeed);
}

static int grow_workspace(const rill_call *call)
{
	const size_t large = 5000000;
	rill_call gpu_call = on_stream(call, 0);
	void *workspace = NULL, *again = NULL;
	assert_ok(rill_cusolver_workspace(&gpu_call, 100, &workspace));
	assert_ok(rill_cusolver_workspace(&gpu_call, large, &workspace));
	ck_assert_uint_ge(((struct object *)workspace)->size, large);
	assert_ok(rill_cusolver_workspace(&gpu_call, 200, &again));
	ck_assert_ptr_eq(again, workspace);
	ck_assert_int_eq(live_objects, 1);
	ck_assert_int_eq(stream_synchronisations, 1);

	assert_fails(rill_cusolver_workspace(&gpu_call, SIZE_MAX, &again), -ENOMEM, "workspace");
	calls_until_failure = 1;
	assert_fails(rill_cusolver_workspace(&gpu_call, 2 * large, &again), -ENOMEM, "10000000 bytes");
	ck_assert_ptr_null(again);
	assert_ok(rill_cusolver_workspace(&gpu_call, large, &workspace));
	ck_assert_uint_ge(((struct object *)workspace)->size, large);
	return 0;
}

TEST(the_workspace_grows_after_its_users_finish)
{
	run_once(grow_workspace);
}

static int work_in_a_capture(const rill_call *call)
{
	rill_call gpu_call = on_stream(call, 0);
	cublasHandle_t blas = NULL;
	void *small = NULL, *large = NULL;
	is_capturing = true;
	assert_ok(take_everything(&gpu_call));
	assert_ok(rill_cublas_handle(&gpu_call, &blas));
	ck_assert_ptr_nonnull(((struct object *)blas)->workspace);

	assert_ok(rill_cusolver_workspace(&gpu_call, 100, &small));
	int before = live_objects;
	assert_ok(rill_cusolver_workspace(&gpu_call, 5000000, &large));
	ck_assert_uint_ge(((struct object *)large)->size, 5000000);
	ck_assert_int_eq(live_objects, before + 1);
	ck_assert_int_eq(stream_synchronisations, 0);

	enum cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
	cudaThreadExchangeStreamCaptureMode(&mode);
	ck_assert_int_eq(mode, cudaStreamCaptureModeGlobal);
	return 0;
}

TEST(what_a_graph_may_use_is_kept_until_shutdown)
{
	run_once(work_in_a_capture);
}

static int ask_without_a_stream(const rill_call *call)
{
	cublasHandle_t blas = NULL;
	assert_fails(rill_cublas_handle(call, &blas), -EINVAL, "rill_cublas_handle", "CUDA version");
	assert_fails(rill_cublas_handle(NULL, &blas), -EINVAL, "NULL");
	rill_call gpu_call = on_stream(call, 0);
	assert_fails(rill_cusolver_handle(&gpu_call, NULL), -EINVAL, "rill_cusolver_handle", "NULL");
	return 0;
}

TEST(a_cpu_codelet_is_refused)
{
	run_once(ask_without_a_stream);
}

TEST(statuses_become_errors_with_a_reason)
{
	assert_ok(rill_cublas_status(CUBLAS_STATUS_SUCCESS));
	assert_fails(rill_cublas_status(CUBLAS_STATUS_ALLOC_FAILED), -ENOMEM, "cuBLAS: no room");
	assert_fails(rill_cublas_status(CUBLAS_STATUS_INVALID_VALUE), -EINVAL, "status 7");
	assert_fails(rill_cublas_status(CUBLAS_STATUS_EXECUTION_FAILED), -EIO, "status 13");
	assert_ok(rill_cusolver_status(CUSOLVER_STATUS_SUCCESS));
	assert_fails(rill_cusolver_status(CUSOLVER_STATUS_INVALID_VALUE), -EINVAL,
		     "cuSOLVER: a bad argument");
	assert_fails(rill_cusolver_status(CUSOLVER_STATUS_ZERO_PIVOT), -EIO, "cuSOLVER: status 10");
}
