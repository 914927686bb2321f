#include "starpu/fake/fixture.h"

TEST(init_opens_the_devices_asked_for)
{
	start_starpu_on_fake(1, 2);
	ck_assert_int_eq(rill_node_count(), 3);
	stop_starpu_on_fake();
}
