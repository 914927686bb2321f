/* The layer on the fake CUDA runtime. */
#ifndef RILL_TESTS_STARPU_FAKE_FIXTURE_H
#define RILL_TESTS_STARPU_FAKE_FIXTURE_H

#include "starpu/fixture.h"

#include <fake_cuda.h>

/* Gives the machine this many devices, and starts nothing. */
void provide_fake_gpus(int gpus);

/* CPU workers come first, and device i is memory node i + 1. */
void start_starpu_on_fake(int cpus, int gpus);

/* Shuts down, and checks that nothing leaked or raced on a device. */
void stop_starpu_on_fake(void);

#endif
