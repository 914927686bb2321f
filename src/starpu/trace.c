/* Programs switch tracing whether or not the runtime has it, and these calls change no result. */
#include <starpu_bound.h>
#include <starpu_fxt.h>

int starpu_fxt_is_enabled(void)
{
	return 0;
}

void starpu_fxt_autostart_profiling(int autostart)
{
	(void)autostart;
}

void starpu_fxt_start_profiling(void)
{
}

void starpu_fxt_stop_profiling(void)
{
}

void starpu_fxt_trace_user_event(unsigned long code)
{
	(void)code;
}

void starpu_fxt_trace_user_event_string(const char *text)
{
	(void)text;
}

void starpu_bound_start(int deps, int prio)
{
	(void)deps, (void)prio;
}

void starpu_bound_stop(void)
{
}
