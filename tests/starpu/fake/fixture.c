#include "starpu/fake/fixture.h"

void provide_fake_gpus(int gpus)
{
	char count[16];
	snprintf(count, sizeof count, "%d", gpus);
	setenv("FAKE_CUDA_DEVICES", count, 1);
	setenv("FAKE_CUDA_NOT_READY", "25", 0);
	fake_cuda_reset(NULL);
}

void start_starpu_on_fake(int cpus, int gpus)
{
	provide_fake_gpus(gpus);
	start_starpu_with(cpus, gpus);
}

void stop_starpu_on_fake(void)
{
	stop_starpu();
	fake_cuda_check_leaks();
	ck_assert_int_eq(fake_cuda_get_stats().violations, 0);
}
