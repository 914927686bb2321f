/* Programs that both builds run, and whose CUDA calls the fake's tests then inspect. Each needs rill
 * running, and checks its own results. */
#ifndef RILL_TESTS_PROGRAMS_H
#define RILL_TESTS_PROGRAMS_H

#include "gpus.h"

enum { RELAY_INTS = 32, HOST_THREADS = 16, JOBS_PER_THREAD = 200 };

/* Slowly adds 5 on GPU 0, and then subtracts 3 on GPU 1. */
void submit_relay(rill_data *data);

/* The same on zeroed ints, all of which must end as 2. */
void run_relay(bool pinned);

/* Passes one vector for each GPU worker from the host, through that worker and one of every other GPU,
 * and back to the host. All are in motion at once. */
void run_all_to_all(void);

/* HOST_THREADS threads each send JOBS_PER_THREAD tiny vectors through a kernel on GPU 0. */
void run_many_threads(void);

#endif
