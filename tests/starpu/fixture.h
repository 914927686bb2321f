/* What the tests of the StarPU layer share. The layer leaves each error in rill_last_error() as well as
 * printing it, so assert_ok() and assert_fails() work on its calls. */
#ifndef RILL_TESTS_STARPU_FIXTURE_H
#define RILL_TESTS_STARPU_FIXTURE_H

#include "support/test.h"

#include <starpu.h>

/* Starts `cpus` unbound CPU workers and no device, whatever the machine has. */
void start_starpu(int cpus);

/* The same with devices. */
void start_starpu_with(int cpus, int gpus);

/* Shuts down, which must stop rill. */
void stop_starpu(void);

/* The value in force of one of rill's settings, such as "RILL_SCHED". */
const char *rill_setting(const char *name);

/* The statement prints each of the texts that follow on standard error. */
#define assert_prints(statement, ...)                                                                        \
	do {                                                                                                 \
		capture_stderr();                                                                            \
		statement;                                                                                   \
		assert_contains(restore_stderr(), __VA_ARGS__);                                              \
	} while (0)

#endif
