/* Trace switches and marks. rill writes no trace, so they are hints, as in a StarPU built without FxT. */
#ifndef RILL_STARPU_FXT_H
#define RILL_STARPU_FXT_H

#include <starpu_config.h>

#ifdef __cplusplus
extern "C" {
#endif

int starpu_fxt_is_enabled(void); /* always 0 */
void starpu_fxt_autostart_profiling(int autostart);
void starpu_fxt_start_profiling(void);
void starpu_fxt_stop_profiling(void);
void starpu_fxt_trace_user_event(unsigned long code);
void starpu_fxt_trace_user_event_string(const char *text);

#ifdef __cplusplus
}
#endif

#endif
