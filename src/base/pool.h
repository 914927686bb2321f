/* Fixed-size objects that one thread takes and any thread gives back.
 *
 * An object's first word is 0 while it is free, and the object's own otherwise. Giving back is one store
 * to a line that the giver has just used, and the taker walks a ring of slabs in address order, which it
 * can prefetch. A free list would instead chase pointers through other cores' caches. Memory keeps its
 * type until pool_destroy(), so a stale pointer may always read the first word. */
#ifndef RILL_BASE_POOL_H
#define RILL_BASE_POOL_H

#include "base/compiler.h"
#include <stdbool.h>
#include <stdint.h>

typedef _Atomic uint64_t pool_word;

struct pool {
	/* Owner only. */
	char *cursor, *end; /* the rest of the current slab */
	size_t object_size;
	struct slab *current;
	size_t slab_count;
	size_t lap_slabs, lap_skips; /* slabs entered and live objects passed since the lap began */
	size_t growth;               /* slabs to add before reusing any */

	_Atomic(struct slab *) newest; /* for pool_visit() */
};

/* `object_size` is a multiple of CACHE_LINE. */
void pool_init(struct pool *pool, size_t object_size);
void pool_destroy(struct pool *pool);

/* Moves the cursor to a free object. False when out of memory. */
bool pool_seek(struct pool *pool);

/* Any thread. Calls `visit` on each object that is taken at the moment it looks. */
void pool_visit(struct pool *pool, void (*visit)(void *object, void *arg), void *arg);

/* `word` is not 0. NULL when out of memory. */
static inline void *pool_take(struct pool *pool, uint64_t word)
{
	if (unlikely(pool->cursor == pool->end || load_acquire((pool_word *)(void *)pool->cursor)) &&
	    !pool_seek(pool))
		return NULL;
	void *object = pool->cursor;
	pool->cursor += pool->object_size;
	unpoison_memory((pool_word *)object + 1, pool->object_size - sizeof(pool_word));
	store_release((pool_word *)object, word);
	return object;
}

static inline void pool_give(void *object, size_t object_size)
{
	poison_memory((pool_word *)object + 1, object_size - sizeof(pool_word));
	store_release((pool_word *)object, 0);
}

#endif
