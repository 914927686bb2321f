/* Reports on why tasks do not go on. */
#ifndef RILL_RUNTIME_DIAGNOSIS_REPORTS_H
#define RILL_RUNTIME_DIAGNOSIS_REPORTS_H

#include "task/task.h"
#include <stdio.h>

struct rank_text {
	char text[24];
};

/* Such as " on rank 3". It is empty for a lone process. */
struct rank_text on_rank(void);

/* Prints what a wait for the event, or with NULL for everything, is held up by. */
void report_stall(const char *function, const rill_event *event, bool goes_on);

/* Writes what each worker, stream and waiting thread is doing, and what the oldest tasks wait for. */
int report_state(FILE *file, const char *heading);

/* Warns of the tasks that the program leaves behind. It waits for no lock, since an exit may come from
 * anywhere. */
void report_exit(void);

#endif
