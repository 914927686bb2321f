/* Devices from the fake. FAKE_CUDA_SEED, FAKE_CUDA_TRACE and the like reach these tests. */
#include "gpus.h"

#include <fake_cuda.h>
#include <stdio.h>
#include <stdlib.h>

void provide_gpus(rill_config *config)
{
	char count[16];

	snprintf(count, sizeof count, "%d", config->ncuda);
	setenv("FAKE_CUDA_DEVICES", count, 1);
	setenv("FAKE_CUDA_NOT_READY", "25", 0);
	fake_cuda_reset(NULL);
}

void check_machine(void)
{
	fake_cuda_check_leaks();
	ck_assert_int_eq(fake_cuda_get_stats().violations, 0);
}
