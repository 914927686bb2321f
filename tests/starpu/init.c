#include "starpu/fixture.h"

TEST(init_starts_the_workers_asked_for)
{
	start_starpu(3);
	ck_assert_int_eq(rill_worker_count(), 3);
	stop_starpu();
}
