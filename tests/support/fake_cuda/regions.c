/* Strided sets of bytes. Overlap is exact, since the tiles of one matrix interleave without touching. */
#include "internal.h"

struct fake_region fake_region(const void *ptr, size_t width, size_t rows, size_t pitch)
{
	return (struct fake_region){ (uintptr_t)ptr, width, rows, rows > 1 ? pitch : width };
}

uintptr_t fake_region_end(const struct fake_region *region)
{
	uintptr_t end;

	if (__builtin_mul_overflow(region->rows - 1, region->pitch, &end) ||
	    __builtin_add_overflow(end, region->width, &end) ||
	    __builtin_add_overflow(end, region->start, &end))
		return UINTPTR_MAX;
	return end;
}

static bool overlaps_run(const struct fake_region *region, uintptr_t start, size_t width)
{
	uintptr_t first_end = region->start + region->width;
	size_t row = start < first_end ? 0 : (start - first_end) / region->pitch + 1;

	return row < region->rows && region->start + row * region->pitch < start + width;
}

bool fake_regions_overlap(const struct fake_region *a, const struct fake_region *b)
{
	const struct fake_region *shorter = a->rows < b->rows ? a : b;
	const struct fake_region *taller = shorter == a ? b : a;

	if (fake_region_end(a) <= b->start || fake_region_end(b) <= a->start)
		return false;
	for (size_t row = 0; row < shorter->rows; row++) {
		if (overlaps_run(taller, shorter->start + row * shorter->pitch, shorter->width))
			return true;
	}
	return false;
}

bool fake_region_covers(const struct fake_region *outer, const struct fake_region *inner)
{
	if (outer->pitch == outer->width)
		return outer->start <= inner->start && fake_region_end(inner) <= fake_region_end(outer);
	return outer->start == inner->start && outer->pitch == inner->pitch && outer->width >= inner->width &&
	       outer->rows >= inner->rows;
}
