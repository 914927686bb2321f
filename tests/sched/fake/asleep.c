#include "asleep.h"

#include "exec/idle.h"
#include "support/threads.h"

void wait_until_workers_sleep(void)
{
	wait_until(workers_all_sleep());
}
