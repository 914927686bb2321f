#include "starpu/data/rig.h"

void start_rig(void)
{
	start_starpu(2);
}

void stop_rig(void)
{
	stop_starpu();
}

void launch_row(struct row row)
{
	ck_abort_msg("there is no device for a row of %zu elements", row.count);
}
