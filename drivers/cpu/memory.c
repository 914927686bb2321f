/* Ordinary host memory. CPUs need nothing else from a driver: their codelets are plain calls. */
#include "base/error.h"
#include "base/text.h"
#include "device/driver.h"
#include <stdlib.h>
#include <unistd.h>

static int allocate(int ordinal, size_t size, void **ptr)
{
	(void)ordinal;
	if (size > PTRDIFF_MAX / 2 || posix_memalign(ptr, (size_t)sysconf(_SC_PAGESIZE), size))
		return rill_fail(-ENOMEM, "out of host memory for %s", size_text(size).text);
	return 0;
}

static void release(int ordinal, void *ptr)
{
	(void)ordinal;
	free(ptr);
}

const struct allocator pageable_memory = { allocate, release };
