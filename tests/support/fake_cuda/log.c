/* The record of what was put on each stream. */
#include "internal.h"

#include <stdio.h>

enum { MAX_ENTRIES = 1000000 };

static struct fake_cuda_entry *entries;
static size_t entry_count, entry_capacity;

static void print(const struct fake_cuda_entry *entry)
{
	char detail[128] = "";

	if (entry->action == FAKE_CUDA_COPY)
		snprintf(detail, sizeof detail, " from=%d to=%d bytes=%zu pageable=%d", entry->from,
			 entry->to, entry->bytes, entry->pageable);
	else if (entry->action == FAKE_CUDA_WAIT)
		snprintf(detail, sizeof detail, " event_stream=%d", entry->event_stream);
	fprintf(stderr, "fake CUDA: %s thread=%d stream=%d device=%d%s\n", entry->function, entry->thread,
		entry->stream, entry->device, detail);
}

void fake_log(cudaStream_t stream, struct fake_cuda_entry entry)
{
	entry.function = fake_thread.function;
	entry.thread = fake_thread.number;
	entry.stream = stream->number;
	entry.device = stream->device;
	entry.priority = stream->priority;
	if (fake.config.trace)
		print(&entry);
	if (entry_count < MAX_ENTRIES) {
		entries = fake_reserve(entries, &entry_capacity, entry_count + 1, sizeof entry);
		entries[entry_count++] = entry;
	}
}

bool fake_cuda_log(size_t index, struct fake_cuda_entry *entry)
{
	fake_lock();
	bool exists = index < entry_count;
	if (exists)
		*entry = entries[index];
	fake_unlock();
	return exists;
}

void fake_reset_log(void)
{
	entry_count = 0;
}
