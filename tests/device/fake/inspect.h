/* What the tests that need the fake share. */
#ifndef RILL_TESTS_INSPECT_H
#define RILL_TESTS_INSPECT_H

#include "device/support/programs.h"

#include <fake_cuda.h>

/* Starts the fake afresh with these fields of a fake_cuda_config. Then use init_rill(). */
#define use_fake(...) fake_cuda_reset(&(struct fake_cuda_config){ __VA_ARGS__ })

/* Returns once the host has launched this many kernels since the reset. */
void await_launches(uint64_t count);

/* The log's index of the only copy between these two places. */
size_t only_copy(int from, int to);

/* The same for the only kernel on this device. */
size_t only_kernel(int device);

struct fake_cuda_entry entry_at(size_t index);

/* Whether the stream of entry `later` waited, before it, for an event recorded behind entry `earlier`. */
bool waited_for(size_t later, size_t earlier);

#endif
