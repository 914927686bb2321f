/* Attributes, assertions and atomic operations for StarPU programs. */
#ifndef RILL_STARPU_UTIL_H
#define RILL_STARPU_UTIL_H

#include <assert.h>
#include <errno.h>
#include <starpu_config.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* ---- The compiler ---- */

#define STARPU_GNUC_PREREQ(major, minor) (__GNUC__ * 1000 + __GNUC_MINOR__ >= 1000 * (major) + (minor))
#define STARPU_LIKELY(condition) (__builtin_expect((condition) ? 1 : 0, 1))
#define STARPU_UNLIKELY(condition) (__builtin_expect((condition) ? 1 : 0, 0))

#define STARPU_ATTRIBUTE_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define STARPU_ATTRIBUTE_FORMAT(kind, text, first) __attribute__((format(kind, text, first)))
#define STARPU_ATTRIBUTE_MALLOC __attribute__((malloc))
#define STARPU_ATTRIBUTE_NORETURN __attribute__((noreturn))
#define STARPU_ATTRIBUTE_PURE __attribute__((pure))
#define STARPU_ATTRIBUTE_UNUSED __attribute__((unused))
#define STARPU_ATTRIBUTE_VISIBILITY_DEFAULT __attribute__((visibility("default")))
#define STARPU_ATTRIBUTE_WARN_UNUSED_RESULT __attribute__((warn_unused_result))
#define STARPU_WARN_UNUSED_RESULT STARPU_ATTRIBUTE_WARN_UNUSED_RESULT
#define STARPU_INLINE static __inline__
/* Old spellings cost nothing here, so they draw no warning. */
#define STARPU_DEPRECATED

#define STARPU_CACHELINE_SIZE 64

#ifdef __cplusplus
#define STARPU_STATIC_ASSERT(condition) static_assert(condition, #condition)
#else
#define STARPU_STATIC_ASSERT(condition) __extension__ _Static_assert(condition, #condition)
#endif

/* ---- Ending the program, at its own request ---- */

/* These need nothing from the library, because programs use them in files that do not link it. */
#define STARPU_ABORT_MSG(...)                                                                                \
	do {                                                                                                 \
		fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, __func__);                                \
		fprintf(stderr, __VA_ARGS__);                                                                \
		fputc('\n', stderr);                                                                         \
		abort();                                                                                     \
	} while (0)

#define STARPU_ABORT() STARPU_ABORT_MSG("the program gave up")

#define STARPU_ASSERT_MSG_ALWAYS(condition, ...)                                                             \
	do {                                                                                                 \
		if (STARPU_UNLIKELY(!(condition))) {                                                         \
			fprintf(stderr, "assertion failed: %s\n", #condition);                               \
			STARPU_ABORT_MSG(__VA_ARGS__);                                                       \
		}                                                                                            \
	} while (0)

#if defined(STARPU_NO_ASSERT)
#define STARPU_ASSERT(condition) ((void)sizeof(!(condition)))
#define STARPU_ASSERT_MSG(condition, ...) STARPU_ASSERT(condition)
#elif defined(__CUDA_ARCH__)
#define STARPU_ASSERT(condition) assert(condition)
#define STARPU_ASSERT_MSG(condition, ...) assert(condition)
#else
#define STARPU_ASSERT(condition) STARPU_ASSERT_MSG_ALWAYS(condition, "the program gave up")
#define STARPU_ASSERT_MSG(condition, ...) STARPU_ASSERT_MSG_ALWAYS(condition, __VA_ARGS__)
#endif

#define STARPU_ASSERT_ACCESSIBLE(address) ((void)*(const volatile char *)(address))

/* A block and not a statement, because programs leave out the semicolon after it. */
#define STARPU_CHECK_RETURN_VALUE_IS(status, expected, ...)                                                  \
	{                                                                                                    \
		int starpu_status_ = (int)(status), starpu_expected_ = (int)(expected);                      \
		if (STARPU_UNLIKELY(starpu_status_ != starpu_expected_)) {                                   \
			fprintf(stderr, "got %d (%s) instead of %d\n", starpu_status_,                       \
				strerror(abs(starpu_status_)), starpu_expected_);                            \
			STARPU_ABORT_MSG(__VA_ARGS__);                                                       \
		}                                                                                            \
	}

#define STARPU_CHECK_RETURN_VALUE(status, ...) STARPU_CHECK_RETURN_VALUE_IS(status, 0, __VA_ARGS__)

/* ---- Atomic operations, on integers and pointers of any width ---- */

#define STARPU_ATOMIC_ADD(object, amount) __sync_add_and_fetch(object, amount) /* gives the new value */
#define STARPU_ATOMIC_ADDL STARPU_ATOMIC_ADD
#define STARPU_ATOMIC_ADD64 STARPU_ATOMIC_ADD

#define STARPU_ATOMIC_OR(object, bits) __sync_fetch_and_or(object, bits) /* gives the old value */
#define STARPU_ATOMIC_ORL STARPU_ATOMIC_OR
#define STARPU_ATOMIC_OR64 STARPU_ATOMIC_OR

#define STARPU_BOOL_COMPARE_AND_SWAP(object, from, to) __sync_bool_compare_and_swap(object, from, to)
#define STARPU_BOOL_COMPARE_AND_SWAP32 STARPU_BOOL_COMPARE_AND_SWAP
#define STARPU_BOOL_COMPARE_AND_SWAP64 STARPU_BOOL_COMPARE_AND_SWAP
#define STARPU_BOOL_COMPARE_AND_SWAP_PTR STARPU_BOOL_COMPARE_AND_SWAP

#define STARPU_VAL_COMPARE_AND_SWAP(object, from, to) __sync_val_compare_and_swap(object, from, to)
#define STARPU_VAL_COMPARE_AND_SWAP32 STARPU_VAL_COMPARE_AND_SWAP
#define STARPU_VAL_COMPARE_AND_SWAP64 STARPU_VAL_COMPARE_AND_SWAP
#define STARPU_VAL_COMPARE_AND_SWAP_PTR STARPU_VAL_COMPARE_AND_SWAP

#define STARPU_VAL_EXCHANGE(object, to) __atomic_exchange_n(object, to, __ATOMIC_SEQ_CST)
#define STARPU_VAL_EXCHANGEL STARPU_VAL_EXCHANGE
#define STARPU_VAL_EXCHANGE32 STARPU_VAL_EXCHANGE
#define STARPU_VAL_EXCHANGE64 STARPU_VAL_EXCHANGE

#define STARPU_TEST_AND_SET(object, to) __sync_lock_test_and_set(object, to)
#define STARPU_RELEASE(object) __sync_lock_release(object)

#define STARPU_SYNCHRONIZE() __sync_synchronize()
#define STARPU_RMB() STARPU_SYNCHRONIZE()
#define STARPU_WMB() STARPU_SYNCHRONIZE()

#endif
