#include "starpu/data/rig.h"
#include "starpu/fake/fixture.h"

void start_rig(void)
{
	start_starpu_on_fake(2, 2);
}

void stop_rig(void)
{
	stop_starpu_on_fake();
}

static void run_row(void *const *data, const void *arg)
{
	struct row row = *(const struct row *)arg;
	row.from = row.from ? data[row.from != row.to] : NULL;
	row.to = data[0];
	compute_row(row);
}

void launch_row(struct row row)
{
	struct fake_cuda_range ranges[] = { { row.to, row.count * sizeof(int),
					      row.factor ? FAKE_CUDA_READ_WRITE : FAKE_CUDA_WRITE, 0, 0 },
					    { row.from, row.count * sizeof(int), FAKE_CUDA_READ, 0, 0 } };
	fake_cuda_launch(starpu_cuda_get_local_stream(),
			 &(struct fake_cuda_kernel){ .name = "row",
						     .run = run_row,
						     .ranges = ranges,
						     .range_count = row.from && row.from != row.to ? 2 : 1,
						     .arg = &row,
						     .arg_size = sizeof row });
}
