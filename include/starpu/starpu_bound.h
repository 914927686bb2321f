/* The switches of the record from which StarPU bounds a run's time. rill keeps no such record and has no call
 * that would read it, so they are hints. */
#ifndef RILL_STARPU_BOUND_H
#define RILL_STARPU_BOUND_H

#ifdef __cplusplus
extern "C" {
#endif

void starpu_bound_start(int deps, int prio);
void starpu_bound_stop(void);

#ifdef __cplusplus
}
#endif

#endif
