/* The arrays that planning is made of. They come from a workspace, and are freed with it. */
#ifndef RILL_SCHED_PLAN_WORKSPACE_H
#define RILL_SCHED_PLAN_WORKSPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is empty. */
struct workspace {
	struct piece *pieces;
	bool exhausted; /* an allocation has failed: check once, after several */
};

void workspace_free(struct workspace *workspace);

/* Zeros, or NULL. */
void *workspace_take(struct workspace *workspace, size_t count, size_t size);

/* Returns an array with room for item `count`, which is `array` until that is full; or NULL. */
void *workspace_extend(struct workspace *workspace, void *array, size_t count, size_t size);

#define TAKE(workspace, array, count) ((array) = workspace_take(workspace, count, sizeof *(array)))

/* Pairs of numbers, to be turned into lists. */
struct pairs {
	uint32_t count;
	struct pair {
		uint32_t key, value;
	} * items;
};

void pairs_add(struct workspace *workspace, struct pairs *pairs, uint32_t key, uint32_t value);

/* For each key, its values in the order in which they were added. */
struct lists {
	uint32_t *starts, *values;
};

/* With `reversed`, keys and values change places. */
struct lists lists_from(struct workspace *workspace, const struct pairs *pairs, uint32_t keys, bool reversed);

static inline uint32_t list_length(const struct lists *lists, uint32_t key)
{
	return lists->starts[key + 1] - lists->starts[key];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define for_each_listed(item, lists, key)                                                                    \
	for (const uint32_t *item = (lists)->values + (lists)->starts[key],                                  \
			    *item##_end = (lists)->values + (lists)->starts[(key) + 1];                      \
	     item < item##_end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Numbers, least first. The user sizes `items`. */
struct heap {
	uint64_t *items;
	size_t count;
};

void heap_push(struct heap *heap, uint64_t item);
uint64_t heap_pop(struct heap *heap);

/* An item that carries a value, and is ordered by a key. */
static inline uint64_t keyed(uint32_t key, uint32_t value)
{
	return (uint64_t)key << 32 | value;
}

#endif
