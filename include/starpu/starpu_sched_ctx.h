/* Priorities. The only scheduling context is the default one, number 0. */
#include <starpu.h>

#ifndef RILL_STARPU_SCHED_CTX_H
#define RILL_STARPU_SCHED_CTX_H

#ifdef __cplusplus
extern "C" {
#endif

/* Any int is a priority, and higher runs sooner. */
#define STARPU_MIN_PRIO (starpu_sched_get_min_priority())
#define STARPU_MAX_PRIO (starpu_sched_get_max_priority())
#define STARPU_DEFAULT_PRIO 0

int starpu_sched_get_min_priority(void);
int starpu_sched_get_max_priority(void);
int starpu_sched_ctx_get_min_priority(unsigned sched_ctx_id);
int starpu_sched_ctx_get_max_priority(unsigned sched_ctx_id);

#ifdef __cplusplus
}
#endif

#endif
