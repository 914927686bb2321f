/* What a capture takes, and what spoils it. */
#include "fixture.h"

#include <pthread.h>

static void assert_end_fails(cudaStream_t stream, cudaError_t error)
{
	enum cudaStreamCaptureStatus status;
	cudaGraph_t graph;

	ck_assert_int_eq(cudaStreamEndCapture(stream, &graph), error);
	ck_assert_ptr_null(graph);
	assert_cuda(cudaStreamIsCapturing(stream, &status));
	ck_assert_int_eq(status, cudaStreamCaptureStatusNone);
	ck_assert_int_eq(fake_cuda_get_stats().graphs, 0);
}

TEST(captured_work_runs_at_each_launch_and_not_before)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0);
	int *value = new_ints(0, 1);

	assert_cuda(cudaMemsetAsync(value, 0, sizeof *value, stream));
	begin_capture(stream);
	append_digit(stream, value, 1, 0);
	append_digit(stream, value, 2, 0);
	cudaGraphExec_t exec = instantiate(end_capture(stream));

	ck_assert_int_eq(read_int(stream, value), 0);
	assert_cuda(cudaGraphLaunch(exec, stream));
	assert_cuda(cudaGraphLaunch(exec, stream));
	assert_cuda(cudaGraphExecDestroy(exec));
	ck_assert_int_eq(read_int(stream, value), 1212);
	assert_violations(FAKE_CUDA_RACE, 0);
}

enum { PEER_COPY, STREAM_WAIT, STREAM_QUERY, DEVICE_WAIT, EVENT_QUERY, ALLOCATION, FREE, FORBIDDEN_CALLS };

static cudaError_t make_call(int call, cudaStream_t stream, cudaEvent_t event, int *ints)
{
	void *memory;

	switch (call) {
	case PEER_COPY:
		return cudaMemcpyPeerAsync(ints, 0, ints + 1, 0, sizeof *ints, stream);
	case STREAM_WAIT:
		return cudaStreamSynchronize(stream);
	case STREAM_QUERY:
		return cudaStreamQuery(stream);
	case DEVICE_WAIT:
		return cudaDeviceSynchronize();
	case EVENT_QUERY:
		return cudaEventQuery(event);
	case ALLOCATION:
		return cudaMalloc(&memory, 1);
	default:
		return cudaFree(ints);
	}
}

TEST_EACH(a_forbidden_call_fails_and_spoils_the_capture, FORBIDDEN_CALLS)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0);
	cudaEvent_t event = new_event(0);
	int *ints = new_ints(0, 2);

	begin_capture(stream);
	ck_assert_int_eq(make_call(_i, stream, event, ints), cudaErrorStreamCaptureUnsupported);
	ck_assert_int_eq(cudaMemsetAsync(ints, 0, 1, stream), cudaErrorStreamCaptureInvalidated);
	assert_end_fails(stream, cudaErrorStreamCaptureInvalidated);
	ck_assert_int_eq(fake_cuda_get_stats().device_allocations, 1);
	assert_cuda(make_call(_i, stream, event, ints));
}

TEST_EACH(a_relaxed_capture_forbids_only_what_involves_its_stream, FORBIDDEN_CALLS)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0);
	cudaEvent_t event = new_event(0);
	int *ints = new_ints(0, 2);

	assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
	ck_assert_int_eq(make_call(_i, stream, event, ints),
			 _i < EVENT_QUERY ? cudaErrorStreamCaptureUnsupported : cudaSuccess);
}

static void *allocate(void *status)
{
	*(cudaError_t *)status = make_call(ALLOCATION, NULL, NULL, NULL);
	return NULL;
}

TEST_EACH(only_a_global_capture_restricts_other_threads, 2)
{
	reset_fake(.devices = 1);
	cudaError_t status;
	pthread_t thread;

	assert_cuda(cudaStreamBeginCapture(new_stream(0), _i ? cudaStreamCaptureModeGlobal
							     : cudaStreamCaptureModeThreadLocal));
	ck_assert_int_eq(pthread_create(&thread, NULL, allocate, &status), 0);
	pthread_join(thread, NULL);
	ck_assert_int_eq(status, _i ? cudaErrorStreamCaptureUnsupported : cudaSuccess);
}

TEST(a_batch_of_copies_goes_missing)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0);
	struct cudaMemcpyAttributes attributes = { .srcAccessOrder = cudaMemcpySrcAccessOrderStream };
	void *to = new_ints(0, 1);
	const void *from = new_ints(0, 1);
	size_t size = sizeof(int), start = 0, nodes;

	begin_capture(stream);
	assert_cuda(cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &start, 1, stream));
	assert_cuda(cudaGraphGetNodes(end_capture(stream), NULL, &nodes));
	ck_assert_int_eq(nodes, 0);
}

TEST(a_branch_must_be_joined)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0), branch = new_stream(0);
	int *value = new_ints(0, 1);

	begin_capture(stream);
	order_streams(stream, branch);
	touch_int(branch, value, FAKE_CUDA_READ);
	assert_end_fails(stream, cudaErrorStreamCaptureUnjoined);
	assert_cuda(cudaStreamSynchronize(branch));
}

TEST(events_do_not_cross_the_edge_of_a_capture)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0), other = new_stream(0);
	cudaEvent_t inside = new_event(0), outside = new_event(0);

	assert_cuda(cudaEventRecord(outside, other));
	begin_capture(stream);
	assert_cuda(cudaEventRecord(inside, stream));
	ck_assert_int_eq(cudaStreamWaitEvent(stream, outside, 0), cudaErrorStreamCaptureIsolation);
	assert_end_fails(stream, cudaErrorStreamCaptureInvalidated);
	ck_assert_int_eq(cudaStreamWaitEvent(other, inside, 0), cudaErrorInvalidValue);
	ck_assert_int_eq(cudaEventQuery(inside), cudaErrorInvalidValue);
	assert_cuda(cudaEventRecord(inside, stream));
	assert_cuda(cudaStreamWaitEvent(other, inside, 0));
}

TEST(captures_do_not_merge)
{
	reset_fake(.devices = 1);
	cudaStream_t stream = new_stream(0), other = new_stream(0);
	cudaEvent_t event = new_event(0);

	begin_capture(stream);
	begin_capture(other);
	assert_cuda(cudaEventRecord(event, stream));
	ck_assert_int_eq(cudaStreamWaitEvent(other, event, 0), cudaErrorStreamCaptureMerge);
	ck_assert_int_eq(fake_cuda_get_stats().spoilt_captures, 2);
}

TEST(an_end_that_is_made_to_fail_still_ends_the_capture)
{
	reset_fake(.fail_function = "cudaStreamEndCapture", .fail_call = 1);
	cudaStream_t stream = new_stream(0);

	begin_capture(stream);
	assert_end_fails(stream, cudaErrorUnknown);
	ck_assert_int_eq(fake_cuda_calls("cudaStreamBeginCapture"), 1);
}
