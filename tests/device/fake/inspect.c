#include "inspect.h"

#include "support/threads.h"

void await_launches(uint64_t count)
{
	wait_until(fake_cuda_get_stats().kernels_launched >= count);
}

static bool matches(const struct fake_cuda_entry *entry, const struct fake_cuda_entry *wanted)
{
	if (entry->action != wanted->action)
		return false;
	if (entry->action == FAKE_CUDA_COPY)
		return entry->from == wanted->from && entry->to == wanted->to;
	return entry->device == wanted->device;
}

static size_t only_match(struct fake_cuda_entry wanted)
{
	struct fake_cuda_entry entry;
	size_t found = 0;
	int count = 0;

	for (size_t i = 0; fake_cuda_log(i, &entry); i++) {
		if (matches(&entry, &wanted)) {
			found = i;
			count++;
		}
	}
	ck_assert_msg(count == 1, "%d entries of action %d, device %d, from %d, to %d", count, wanted.action,
		      wanted.device, wanted.from, wanted.to);
	return found;
}

size_t only_copy(int from, int to)
{
	return only_match((struct fake_cuda_entry){ .action = FAKE_CUDA_COPY, .from = from, .to = to });
}

size_t only_kernel(int device)
{
	return only_match((struct fake_cuda_entry){ .action = FAKE_CUDA_KERNEL, .device = device });
}

struct fake_cuda_entry entry_at(size_t index)
{
	struct fake_cuda_entry entry;

	ck_assert(fake_cuda_log(index, &entry));
	return entry;
}

bool waited_for(size_t later, size_t earlier)
{
	int source = entry_at(earlier).stream;
	int waiter = entry_at(later).stream;
	bool recorded = false;

	for (size_t i = earlier; i < later; i++) {
		struct fake_cuda_entry entry = entry_at(i);

		recorded |= entry.action == FAKE_CUDA_RECORD && entry.stream == source;
		if (recorded && entry.action == FAKE_CUDA_WAIT && entry.stream == waiter &&
		    entry.event_stream == source)
			return true;
	}
	return false;
}
