#include "fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void assert_violations(enum fake_cuda_violation kind, int count)
{
	struct fake_cuda_stats stats = fake_cuda_get_stats();

	ck_assert_int_eq(stats.violations_of[kind], count);
	ck_assert_int_eq(stats.violations, count);
}

cudaStream_t new_stream(int device)
{
	cudaStream_t stream;

	assert_cuda(cudaSetDevice(device));
	assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	return stream;
}

cudaEvent_t new_event(int device)
{
	cudaEvent_t event;

	assert_cuda(cudaSetDevice(device));
	assert_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
	return event;
}

int *new_ints(int device, size_t count)
{
	void *ints;

	assert_cuda(cudaSetDevice(device));
	assert_cuda(cudaMalloc(&ints, count * sizeof(int)));
	return ints;
}

int *new_pinned_ints(size_t count)
{
	void *ints;

	assert_cuda(cudaHostAlloc(&ints, count * sizeof(int), cudaHostAllocPortable));
	return memset(ints, 0, count * sizeof(int));
}

void order_streams(cudaStream_t earlier, cudaStream_t later)
{
	cudaEvent_t event = new_event(0);

	assert_cuda(cudaEventRecord(event, earlier));
	assert_cuda(cudaStreamWaitEvent(later, event, 0));
	assert_cuda(cudaEventDestroy(event));
}

void touch(cudaStream_t stream, struct fake_cuda_range range)
{
	fake_cuda_launch(stream,
			 &(struct fake_cuda_kernel){ .name = "touch", .ranges = &range, .range_count = 1 });
}

void touch_int(cudaStream_t stream, const int *value, enum fake_cuda_access access)
{
	touch(stream, (struct fake_cuda_range){ .ptr = value, .size = sizeof *value, .access = access });
}

static void run_append(void *const *data, const void *arg)
{
	int *value = data[0];

	*value = *value * 10 + *(const int *)arg;
}

void append_digit(cudaStream_t stream, int *value, int digit, uint64_t nanoseconds)
{
	struct fake_cuda_range range = { .ptr = value,
					 .size = sizeof *value,
					 .access = FAKE_CUDA_READ_WRITE };
	struct fake_cuda_kernel kernel = {
		"append", run_append, &range, 1, &digit, sizeof digit, nanoseconds, FAKE_CUDA_RUNS,
	};

	fake_cuda_launch(stream, &kernel);
}

int read_int(cudaStream_t stream, const int *value)
{
	int copy = 0;

	assert_cuda(cudaMemcpyAsync(&copy, value, sizeof copy, cudaMemcpyDeviceToHost, stream));
	return copy;
}

void begin_capture(cudaStream_t stream)
{
	assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
}

cudaGraph_t end_capture(cudaStream_t stream)
{
	cudaGraph_t graph;

	assert_cuda(cudaStreamEndCapture(stream, &graph));
	return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph)
{
	cudaGraphExec_t exec;

	assert_cuda(cudaGraphInstantiate(&exec, graph, 0));
	return exec;
}

int signal_from(void (*program)(void))
{
	int status;
	pid_t child = fork();

	ck_assert_int_ge(child, 0);
	if (child == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		signal(SIGSEGV, SIG_DFL); /* a sanitizer would turn it into an exit status */
		program();
		exit(EXIT_SUCCESS);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	if (WIFSIGNALED(status))
		return WTERMSIG(status);
	ck_assert_int_eq(WEXITSTATUS(status), 0);
	return 0;
}
