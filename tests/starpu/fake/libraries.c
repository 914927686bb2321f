/* The layer finds a vendor's functions in the program first, so these stand in for cuBLAS. */
#include "starpu/fake/fixture.h"

#include <stdatomic.h>

#define VISIBLE __attribute__((visibility("default")))

struct cublasContext {
	cudaStream_t stream;
	int maker;
};

/* As starpu_cublas_v2.h has it, which needs the real cuBLAS. */
struct cublasContext *starpu_cublas_get_local_handle(void);

static atomic_int handles, old_handles, create_status;
static _Thread_local cudaStream_t old_stream;

VISIBLE int cublasCreate_v2(struct cublasContext **handle)
{
	if (create_status)
		return create_status;
	*handle = calloc(1, sizeof **handle);
	(*handle)->maker = starpu_worker_get_id();
	handles++;
	return 0;
}

VISIBLE int cublasSetStream_v2(struct cublasContext *handle, cudaStream_t stream)
{
	handle->stream = stream;
	return 0;
}

VISIBLE int cublasDestroy_v2(struct cublasContext *handle)
{
	ck_assert_int_eq(handle->maker, starpu_worker_get_id());
	free(handle);
	handles--;
	return 0;
}

VISIBLE int cublasInit(void)
{
	old_handles++;
	return 0;
}

VISIBLE int cublasSetKernelStream(cudaStream_t stream)
{
	old_stream = stream;
	return 0;
}

VISIBLE int cublasShutdown(void)
{
	old_handles--;
	return 0;
}

static void start_four_cuda_workers(void)
{
	setenv("STARPU_NWORKER_PER_CUDA", "2", 1);
	start_starpu_on_fake(1, 2);
}

static void check_handles(void *unused)
{
	(void)unused;
	ck_assert_int_eq(starpu_cublas_get_local_handle()->maker, starpu_worker_get_id());
	ck_assert_ptr_eq(starpu_cublas_get_local_handle()->stream, starpu_cuda_get_local_stream());
	old_stream = NULL;
	starpu_cublas_set_stream();
	ck_assert_ptr_eq(old_stream, starpu_cuda_get_local_stream());
}

TEST(each_cuda_worker_has_one_handle_on_its_stream)
{
	start_four_cuda_workers();
	starpu_cublas_init();
	starpu_cublas_init();
	ck_assert(handles == 4 && old_handles == 4);
	starpu_execute_on_each_worker(check_handles, NULL, STARPU_CUDA);
	ck_assert(handles == 4 && old_handles == 4);
	starpu_cublas_shutdown();
	ck_assert(handles == 0 && old_handles == 0);
	stop_starpu_on_fake();
}

TEST(handles_are_made_and_destroyed_even_if_the_program_forgets)
{
	for (int run = 0; run < 2; run++) {
		start_four_cuda_workers();
		starpu_execute_on_each_worker(check_handles, NULL, STARPU_CUDA);
		ck_assert_int_eq(handles, 4);
		stop_starpu_on_fake();
		ck_assert(handles == 0 && old_handles == 0);
	}
}

TEST(the_main_thread_has_a_handle_too)
{
	start_four_cuda_workers();
	struct cublasContext *handle = starpu_cublas_get_local_handle();
	ck_assert(handle && !handle->stream && handle == starpu_cublas_get_local_handle());
	stop_starpu_on_fake();
	ck_assert_int_eq(handles, 0);
}

TEST(a_handle_that_cannot_be_had_is_reported)
{
	start_four_cuda_workers();
	create_status = 3;
	assert_prints(ck_assert_ptr_null(starpu_cublas_get_local_handle()), "gave status 3");
	assert_prints(starpu_cublas_init(), "starpu_cublas_init", "cublasCreate_v2 gave status 3");
	stop_starpu_on_fake();
	ck_assert_int_eq(handles, 0);
}

TEST(without_a_gpu_cublas_is_left_alone)
{
	start_starpu(1);
	capture_stderr();
	starpu_cublas_init();
	ck_assert_int_eq(handles, 0);
	starpu_cublas_shutdown();
	ck_assert_str_eq(restore_stderr(), "");
	stop_starpu();
}
