/* The run's counts, added up for rill_get_stats() and printed for RILL_STATS. */
#ifndef RILL_RUNTIME_STATISTICS_H
#define RILL_RUNTIME_STATISTICS_H

/* On standard error, while rill still runs. */
void statistics_print(void);

#endif
