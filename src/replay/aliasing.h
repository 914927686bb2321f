/* Which of a script's slots are bound to the same elements. Nothing else about the handles bears on the order
 * of its steps. With it goes where their homes are, which decides what fits where and what may be written. */
#ifndef RILL_REPLAY_ALIASING_H
#define RILL_REPLAY_ALIASING_H

#include "replay/script.h"

struct aliasing {
	uint32_t slot_count;
	uint32_t *leader;       /* for each slot, the first one that has the same handle */
	uint64_t *homes;        /* for each slot; only compared */
	bool *is_intricate;     /* for each slot. Never compared, so only a hint */
	struct extent *extents; /* for each slot; NULL if no handle is in a family of partitions */
};

/* The slots are live. */
int aliasing_find(struct aliasing *aliasing, const struct script *script);
void aliasing_destroy(struct aliasing *aliasing);

/* Whether the same slots have the same handle, the same ones overlap, and the homes are alike. */
bool aliasings_match(const struct aliasing *aliasing, const struct aliasing *other);

/* Whether the slot's handle is a part or has parts. */
bool slot_is_in_family(const struct aliasing *aliasing, uint32_t slot);

#endif
