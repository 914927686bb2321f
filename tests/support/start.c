#include "support/test.h"

void start_cpus(int count)
{
	start_rill(.ncpu = count, .ncuda = RILL_NONE, .bind = RILL_OFF);
}

void stop_rill(void)
{
	assert_ok(rill_shutdown());
}
