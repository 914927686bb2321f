/* A device that fails while its data is on the way to the disk. */
#include "device/fake/inspect.h"

#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { INTS = 4096 };

/* The device's only worker waits for the copy in order to save it, so no poll has told that it was lost. */
TEST(a_lost_copy_never_reaches_the_file)
{
	static int values[INTS];
	rill_data *data;
	char path[32];
	for (int i = 0; i < INTS; i++)
		values[i] = i;
	int file = memfd_create("values", MFD_CLOEXEC);
	ck_assert_int_eq(write(file, values, sizeof values), sizeof values);
	snprintf(path, sizeof path, "/proc/self/fd/%d", file);
	start_gpus(.ncuda = 1, .workers_per_gpu = 1);
	assert_ok(rill_register_file(&data, rill_vector(NULL, INTS, sizeof(int)), path, 0, 0));

	fake_cuda_pause();
	submit_update(ON_GPU(0), data, NULL, FILL(7));
	submit_codelet(&faulty_codelet, ON_GPU(0), data);
	assert_ok(rill_evict(data, 1));
	assert_ok(rill_evict(data, RILL_HOST));
	while (!fake_cuda_calls("cudaEventSynchronize"))
		sched_yield();
	fake_cuda_resume();
	ck_assert_int_eq(rill_unregister(data), -EIO);
	ck_assert_int_eq(rill_wait_all(), -EIO);
	ck_assert_int_eq(pread(file, values, sizeof values, 0), sizeof values);
	assert_ints(values, INTS, 0, 1);
	close(file);
	stop_gpus();
}
