/* The version, errors and the clock. Include <rill.h>, which has the rules common to all functions. */
#ifndef RILL_BASE_H
#define RILL_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RILL_API __attribute__((visibility("default")))

/* The version of these headers. */
#define RILL_VERSION_MAJOR 1
#define RILL_VERSION_MINOR 0
#define RILL_VERSION_PATCH 0

/* The version of the library, such as "1.0.0". Works at any time. */
RILL_API const char *rill_version(void);

/* Why this thread's latest failed call failed. As with errno, read it at once: a later call may replace the
 * text even if it succeeds. Works at any time. */
RILL_API const char *rill_last_error(void);

/* Sets this thread's message and returns `code`. A codelet ends with `return rill_fail(...)` to give whoever
 * waits a reason. Works at any time. */
RILL_API int rill_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Nanoseconds on CLOCK_MONOTONIC, the clock of all rill's times. Works at any time. */
RILL_API uint64_t rill_now(void);

/* Of a worker, or of a memory node. */
typedef enum rill_kind { RILL_CPU, RILL_CUDA, RILL_OPENCL } rill_kind;

#ifdef __cplusplus
}
#endif

#endif
