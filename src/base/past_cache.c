#include "base/past_cache.h"

#include "base/compiler.h"
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum { LEAST_SIZE = 4096, READ_AHEAD = 1024 };

void *copy_past_cache(void *to, const void *from, size_t size)
{
	if (size < LEAST_SIZE)
		return memcpy(to, from, size);
	char *target = to;
	const char *source = from;
	size_t done = -(uintptr_t)to % CACHE_LINE;
	memcpy(to, from, done);
	for (; done + CACHE_LINE <= size; done += CACHE_LINE) {
		prefetch_to_read(source + (done + READ_AHEAD < size ? done + READ_AHEAD : done));
		for (size_t i = 0; i < CACHE_LINE; i += sizeof(__m128i))
			_mm_stream_si128((void *)(target + done + i),
					 _mm_loadu_si128((const void *)(source + done + i)));
	}
	memcpy(target + done, source + done, size - done);
	/* No release orders these stores. */
	_mm_sfence();
	return to;
}
#else
void *copy_past_cache(void *to, const void *from, size_t size)
{
	return memcpy(to, from, size);
}
#endif
