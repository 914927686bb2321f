/* What the fake's own tests share. */
#ifndef FAKE_CUDA_SELFTEST_FIXTURE_H
#define FAKE_CUDA_SELFTEST_FIXTURE_H

#include "support/test.h"

#include <fake_cuda.h>

#define assert_cuda(call) ck_assert_int_eq(call, cudaSuccess)

/* Starts afresh with these fields of a fake_cuda_config, counting violations. */
#define reset_fake(...)                                                                                      \
	fake_cuda_reset(&(struct fake_cuda_config){ .tolerate_violations = true, __VA_ARGS__ })

/* A test that runs twice: as a right program, and with `wrong` set as one that commits `violation`. */
#define TEST_CHECK(name, violation)                                                                          \
	static void name##_program(bool wrong);                                                              \
	TEST_EACH(name, 2)                                                                                   \
	{                                                                                                    \
		reset_fake(.devices = 3);                                                                    \
		name##_program(_i == 1);                                                                     \
		assert_violations(violation, _i);                                                            \
	}                                                                                                    \
	static void name##_program(bool wrong)

/* There have been `count` violations, all of this kind. */
void assert_violations(enum fake_cuda_violation kind, int count);

/* Each makes `device` current. */
cudaStream_t new_stream(int device);
cudaEvent_t new_event(int device);
int *new_ints(int device, size_t count);

int *new_pinned_ints(size_t count);

/* On device 0, makes `later` wait for what `earlier` holds now. */
void order_streams(cudaStream_t earlier, cudaStream_t later);

/* A kernel that does nothing but declare one range. */
void touch(cudaStream_t stream, struct fake_cuda_range range);
void touch_int(cudaStream_t stream, const int *value, enum fake_cuda_access access);

/* A kernel that makes `*value` into `*value * 10 + digit`. */
void append_digit(cudaStream_t stream, int *value, int digit, uint64_t nanoseconds);

/* Copies one int to the host, behind the stream's work. */
int read_int(cudaStream_t stream, const int *value);

/* In the thread-local mode. */
void begin_capture(cudaStream_t stream);
cudaGraph_t end_capture(cudaStream_t stream);
cudaGraphExec_t instantiate(cudaGraph_t graph);

/* Runs `program` in a child process. Returns the signal that killed it, or 0. */
int signal_from(void (*program)(void));

#endif
