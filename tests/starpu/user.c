/* The StarPU program that the test of the installation builds, as C and as C++. */
#include <starpu.h>

static void triple(void *buffers[], void *arg)
{
	int *values = (int *)STARPU_VECTOR_GET_PTR(buffers[0]); // NOLINT(performance-no-int-to-ptr)
	(void)arg;
	for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++)
		values[i] *= 3;
}

int main(void)
{
	static struct starpu_codelet codelet;
	int values[] = { 1, 2, 3 };
	starpu_data_handle_t handle;

	codelet.cpu_funcs[0] = triple;
	codelet.nbuffers = 1;
	codelet.modes[0] = STARPU_RW;
	STARPU_CHECK_RETURN_VALUE(starpu_init(NULL), "starpu_init");
	starpu_cublas_init();
	starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values, 3, sizeof *values);
	STARPU_CHECK_RETURN_VALUE(starpu_task_insert(&codelet, STARPU_RW, handle, 0), "starpu_task_insert");
	starpu_data_unregister(handle);
	starpu_cublas_shutdown();
	starpu_shutdown();
	printf("StarPU %d.%d: %d %d %d\n", STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION, values[0], values[1],
	       values[2]);
	return 0;
}
