/* Host memory for the program. Each allocation remembers its allocator, so that it can outlive the run. */
#include "base/text.h"
#include "runtime/runtime.h"
#include <search.h>
#include <stdlib.h>

struct allocation {
	void *ptr;
	const struct allocator *allocator;
	int ordinal;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations; /* a tsearch() tree */

static int compare(const void *first, const void *second)
{
	uintptr_t a = (uintptr_t)((const struct allocation *)first)->ptr;
	uintptr_t b = (uintptr_t)((const struct allocation *)second)->ptr;
	return (a > b) - (a < b);
}

static int remember(const struct allocation *allocation)
{
	struct allocation *record = malloc(sizeof *record);
	if (record)
		*record = *allocation;
	pthread_mutex_lock(&lock);
	bool kept = record && tsearch(record, &allocations, compare);
	pthread_mutex_unlock(&lock);
	if (kept)
		return 0;
	free(record);
	return rill_fail(-ENOMEM, "out of host memory");
}

int rill_host_alloc(void **ptr, size_t size)
{
	int status = require_running();
	if (status || !ptr)
		return status ? status : null_argument(__func__, "ptr");
	*ptr = NULL;
	const struct arena_plan *host = &nodes[RILL_HOST].arena.plan;
	struct allocation made = { NULL, host->allocator, host->ordinal };
	status = made.allocator->allocate(made.ordinal, size ? size : 1, &made.ptr);
	if (!status && (status = remember(&made)))
		made.allocator->release(made.ordinal, made.ptr);
	if (status)
		return error_add_context(status, "%s() of %s", __func__, size_text(size).text);
	*ptr = made.ptr;
	return 0;
}

int rill_host_free(void *ptr)
{
	if (!ptr)
		return 0;
	if (submitters_forsaken())
		return require_running();
	struct allocation key = { .ptr = ptr }, *record = NULL;
	pthread_mutex_lock(&lock);
	struct allocation **found = tfind(&key, &allocations, compare);
	if (found) {
		record = *found;
		tdelete(&key, &allocations, compare);
	}
	pthread_mutex_unlock(&lock);
	if (!record)
		return rill_fail(-EINVAL, "%s(): %p is not from rill_host_alloc(), or was freed earlier",
				 __func__, ptr);
	record->allocator->release(record->ordinal, ptr);
	free(record);
	return 0;
}
