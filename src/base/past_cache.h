/* Copying to memory that is not about to be read. */
#ifndef RILL_BASE_PAST_CACHE_H
#define RILL_BASE_PAST_CACHE_H

#include <stddef.h>

/* A memcpy() that does not first read the target's lines into the cache. The C library does that by itself
 * only for copies of many MiB. */
void *copy_past_cache(void *to, const void *from, size_t size);

#endif
