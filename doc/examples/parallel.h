/* A loop on threads of its own, for filling and checking matrices where rill has no CPU worker. */
#ifndef EXAMPLES_PARALLEL_H
#define EXAMPLES_PARALLEL_H

/* Calls `body` once with each index below `count`, in any order. */
void run_in_parallel(void (*body)(const void *arg, int index), const void *arg, int count);

#endif
