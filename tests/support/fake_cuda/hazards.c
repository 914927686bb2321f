/* Finds races when work is enqueued, so that one is reported whichever order the seed then picks. */
#include "internal.h"

static bool precedes(const struct fake_access *access, const struct fake_clock *clock)
{
	return access->serial <= fake_clock_get(clock, access->slot);
}

static const char *verb(const struct fake_access *access)
{
	return access->writes ? "writes" : "reads";
}

static void check_unordered(const struct fake_access *earlier, const struct fake_access *later)
{
	if (!(earlier->writes || later->writes) || !fake_regions_overlap(&earlier->region, &later->region))
		return;
	fake_violate(FAKE_CUDA_RACE,
		     "race: %s on stream %d %s %zu x %zu bytes at %#jx, and nothing orders it after %s on "
		     "stream %d, which %s %zu x %zu bytes at %#jx",
		     later->name, later->stream_number, verb(later), later->region.rows, later->region.width,
		     (uintmax_t)later->region.start, earlier->name, earlier->stream_number, verb(earlier),
		     earlier->region.rows, earlier->region.width, (uintmax_t)earlier->region.start);
}

/* Whatever would race with `earlier` races with `later` too, given that the two are ordered. */
static bool supersedes(const struct fake_access *later, const struct fake_access *earlier)
{
	return (later->writes || !earlier->writes) && fake_region_covers(&later->region, &earlier->region);
}

void fake_note_access(struct fake_history *history, cudaStream_t stream, const struct fake_region *region,
		      bool writes, const char *name)
{
	const struct fake_clock *clock = &stream->tail.clock;
	struct fake_access access = {
		*region, writes, name, stream->number, stream->slot, fake_clock_get(clock, stream->slot),
	};

	for (size_t i = history->count; i-- > 0;) {
		struct fake_access *earlier = &history->accesses[i];
		bool ordered = precedes(earlier, clock);

		if (precedes(earlier, &fake_host_clock) || (ordered && supersedes(&access, earlier)))
			*earlier = history->accesses[--history->count];
		else if (!ordered)
			check_unordered(earlier, &access);
	}
	history->accesses =
		fake_reserve(history->accesses, &history->capacity, history->count + 1, sizeof access);
	history->accesses[history->count++] = access;
}

const struct fake_access *fake_unfinished_access(const struct fake_history *history)
{
	for (size_t i = 0; i < history->count; i++) {
		if (!precedes(&history->accesses[i], &fake_host_clock))
			return &history->accesses[i];
	}
	return NULL;
}
