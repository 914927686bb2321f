/* Groups of features. A program can do without any but the core. */
#ifndef CHECK_GROUPS_H
#define CHECK_GROUPS_H

#include <stdbool.h>
#include <stdio.h>

enum group {
	GROUP_CORE,
	GROUP_PARTITIONS,
	GROUP_REDUCTIONS,
	GROUP_COMMUTE,
	GROUP_SCRATCH,
	GROUP_LAYOUTS,
	GROUP_EVENTS,
	GROUP_UNORDERED,
	GROUP_HINTS,
	GROUP_INVALIDATE,
	GROUP_COPIES,
	GROUP_WORKERS,
	GROUP_NODES,
	GROUP_FILES,
	GROUP_REPLAY,
	GROUP_COUNT,
};

typedef unsigned group_set; /* bit g: group g */

static inline bool has_group(group_set set, enum group group)
{
	return group == GROUP_CORE || (set >> group & 1);
}

/* Names with commas or spaces between them, or "all". Exits after a mistake. */
group_set parse_groups(const char *list);
void print_groups(FILE *file, group_set set);

#endif
