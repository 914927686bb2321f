/* Real devices: GPUs if there are enough, and otherwise parts of them. */
#include "gpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

static int count_gpus(void)
{
	int count = 0;

	return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

/* A child looks, because the tests are forked from this process and could not use a CUDA started here. */
__attribute__((constructor)) static void skip_without_a_gpu(void)
{
	int status;
	pid_t child = fork();

	if (child == 0)
		_exit(count_gpus() > 0 ? EXIT_SUCCESS : EXIT_SKIPPED);
	if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) {
		fprintf(stderr, "could not find out whether there is a GPU\n");
		exit(EXIT_FAILURE);
	}
	if (WEXITSTATUS(status) == EXIT_SKIPPED) {
		fprintf(stderr, "skipped: there is no GPU\n");
		exit(EXIT_SKIPPED);
	}
}

void provide_gpus(rill_config *config)
{
	if (count_gpus() < config->ncuda)
		config->cuda_split = config->ncuda;
}

void check_machine(void)
{
	assert_cuda(cudaDeviceSynchronize());
}
