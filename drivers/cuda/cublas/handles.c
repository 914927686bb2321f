/* The handles and the workspace of each stream that codelets are called with.
 *
 * A stream has one worker, so each thread keeps a list of its own and nothing is locked. The list is freed
 * when the thread exits. rill_shutdown() joins its workers before it destroys their streams, so nothing
 * here outlives its stream, and the next rill_init() starts afresh. */
#include <pthread.h>
#include <rill_cublas.h>
#include <stdbool.h>
#include <stdlib.h>

/* The second is what cuBLAS asks for on the GPUs that need most. */
enum { WORKSPACE_UNIT = 1 << 20, BLAS_WORKSPACE = 32 << 20 };

/* Device memory that a graph may use whenever it is launched. */
struct kept_block {
	struct kept_block *next;
	void *ptr;
};

struct stream_state {
	struct stream_state *next; /* of the same thread */
	cudaStream_t stream;
	int device;
	cublasHandle_t blas; /* this and the rest: NULL until first use */
	cusolverDnHandle_t solver;
	void *workspace;
	size_t workspace_size;
	bool captures; /* its work goes into graphs */
	struct kept_block *kept;
};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t list_key;
static int key_error;

/* Statuses are dropped: these calls fail only after a device fault, which the tasks have reported. */
static void *free_states(void *list)
{
	for (struct stream_state *state = list, *next; state; state = next) {
		next = state->next;
		(void)cudaSetDevice(state->device);
		if (state->solver)
			(void)cusolverDnDestroy(state->solver);
		if (state->blas)
			(void)cublasDestroy(state->blas);
		if (state->workspace)
			(void)cudaFree(state->workspace);
		for (struct kept_block *block; (block = state->kept); free(block)) {
			state->kept = block->next;
			(void)cudaFree(block->ptr);
		}
		free(state);
	}
	return NULL;
}

/* By now the exiting thread has run the destructors of the vendor's own thread-local objects, so it is not
 * safe to call the vendor's libraries from it. A fresh thread does that while this one waits. */
static void at_thread_exit(void *list)
{
	pthread_t cleaner;
	if (pthread_create(&cleaner, NULL, free_states, list) == 0)
		pthread_join(cleaner, NULL);
	else
		free_states(list);
}

static void create_key(void)
{
	key_error = pthread_key_create(&list_key, at_thread_exit);
}

static int add_state(struct stream_state *list, cudaStream_t stream, struct stream_state **added)
{
	int device = 0;
	enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
	int status = rill_cuda_status(cudaGetDevice(&device));
	if (!status)
		status = rill_cuda_status(cudaStreamIsCapturing(stream, &capture));
	if (status)
		return status;
	struct stream_state *state = malloc(sizeof *state);
	if (!state || pthread_setspecific(list_key, state) != 0) {
		free(state);
		return rill_fail(-ENOMEM, "out of host memory for a stream's cuBLAS handles");
	}
	*state = (struct stream_state){ .next = list,
					.stream = stream,
					.device = device,
					.captures = capture != cudaStreamCaptureStatusNone };
	*added = state;
	return 0;
}

/* Sets `*found` on success only. `result` is where the public `function` is to put its answer. */
static int find_state(const char *function, const rill_call *call, const void *result,
		      struct stream_state **found)
{
	if (!call || !result)
		return rill_fail(-EINVAL, "%s: an argument is NULL", function);
	if (!call->stream)
		return rill_fail(-EINVAL, "%s: only the CUDA version of a codelet has a stream", function);
	pthread_once(&key_once, create_key);
	if (key_error)
		return rill_fail(-EAGAIN, "%s: the process has no thread-specific key left", function);

	struct stream_state *list = pthread_getspecific(list_key);
	for (struct stream_state *state = list; state; state = state->next)
		if (state->stream == rill_cuda_stream(call)) {
			*found = state;
			return 0;
		}
	return add_state(list, rill_cuda_stream(call), found);
}

/* A capture forbids its thread to allocate, lest the graph outlive the memory. What is made here lasts. */
static int create_for_good(int (*create)(struct stream_state *state, size_t size), struct stream_state *state,
			   size_t size)
{
	if (!state->captures)
		return create(state, size);
	enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
	int status = rill_cuda_status(cudaThreadExchangeStreamCaptureMode(&mode));
	if (status)
		return status;
	status = create(state, size);
	(void)cudaThreadExchangeStreamCaptureMode(&mode);
	return status;
}

static int allocate(void **ptr, size_t size, size_t wanted)
{
	cudaError_t error = cudaMalloc(ptr, size);
	if (error != cudaErrorMemoryAllocation)
		return rill_cuda_status(error);
	(void)cudaGetLastError(); /* the caller may carry on with less */
	return rill_fail(-ENOMEM,
			 "the device has no room for a workspace of %zu bytes; "
			 "a lower RILL_DEVICE_LIMIT leaves more",
			 wanted);
}

static int keep(struct stream_state *state, void *ptr)
{
	struct kept_block *block = malloc(sizeof *block);
	if (!block)
		return rill_fail(-ENOMEM, "out of host memory for a stream's workspace");
	*block = (struct kept_block){ state->kept, ptr };
	state->kept = block;
	return 0;
}

/* Without one, cuBLAS has the graph allocate memory at every launch, and such a graph cannot be updated. */
static int give_workspace(struct stream_state *state, cublasHandle_t blas, size_t size)
{
	void *workspace = NULL;
	int status = allocate(&workspace, size, size);
	if (!status && !(status = rill_cublas_status(cublasSetWorkspace(blas, workspace, size))))
		status = keep(state, workspace);
	if (status && workspace)
		(void)cudaFree(workspace);
	return status;
}

/* The stream is set once and for all, because cublasSetStream() discards the handle's workspace. */
static int create_blas(struct stream_state *state, size_t workspace_size)
{
	cublasHandle_t blas = NULL;
	int status = rill_cublas_status(cublasCreate(&blas));
	if (status)
		return status;
	status = rill_cublas_status(cublasSetStream(blas, state->stream));
	if (!status && state->captures)
		status = give_workspace(state, blas, workspace_size);
	if (status)
		(void)cublasDestroy(blas);
	else
		state->blas = blas;
	return status;
}

static int create_solver(struct stream_state *state, size_t unused)
{
	(void)unused;
	cusolverDnHandle_t solver = NULL;
	int status = rill_cusolver_status(cusolverDnCreate(&solver));
	if (status)
		return status;
	status = rill_cusolver_status(cusolverDnSetStream(solver, state->stream));
	if (status)
		(void)cusolverDnDestroy(solver);
	else
		state->solver = solver;
	return status;
}

static int drop_workspace(struct stream_state *state)
{
	/* Kernels of earlier tasks may still be using it, and graphs for ever. */
	void *workspace = state->workspace;
	int status = state->captures ? keep(state, workspace)
				     : rill_cuda_status(cudaStreamSynchronize(state->stream));
	if (status)
		return status;
	state->workspace = NULL;
	state->workspace_size = 0;
	return state->captures ? 0 : rill_cuda_status(cudaFree(workspace));
}

static int grow_workspace(struct stream_state *state, size_t size)
{
	if (size > SIZE_MAX - WORKSPACE_UNIT)
		return rill_fail(-ENOMEM, "no device has room for a workspace of %zu bytes", size);
	size_t rounded = (size / WORKSPACE_UNIT + 1) * WORKSPACE_UNIT;
	/* So that those that are kept add up to less than the latest. */
	if (state->captures && rounded < 2 * state->workspace_size)
		rounded = 2 * state->workspace_size;
	int status = state->workspace ? drop_workspace(state) : 0;
	void *workspace = NULL;
	if (status || (status = allocate(&workspace, rounded, size)))
		return status;
	state->workspace = workspace;
	state->workspace_size = rounded;
	return 0;
}

int rill_cublas_handle(const rill_call *call, cublasHandle_t *handle)
{
	struct stream_state *state = NULL;
	int status = find_state(__func__, call, handle, &state);
	if (!state)
		return status;
	if (!state->blas)
		status = create_for_good(create_blas, state, BLAS_WORKSPACE);
	*handle = state->blas;
	return status;
}

int rill_cusolver_handle(const rill_call *call, cusolverDnHandle_t *handle)
{
	struct stream_state *state = NULL;
	int status = find_state(__func__, call, handle, &state);
	if (!state)
		return status;
	if (!state->solver)
		status = create_for_good(create_solver, state, 0);
	*handle = state->solver;
	return status;
}

int rill_cusolver_workspace(const rill_call *call, size_t size, void **workspace)
{
	struct stream_state *state = NULL;
	int status = find_state(__func__, call, workspace, &state);
	if (!state)
		return status;
	if (!state->workspace || size > state->workspace_size)
		status = create_for_good(grow_workspace, state, size);
	*workspace = status ? NULL : state->workspace;
	return status;
}
