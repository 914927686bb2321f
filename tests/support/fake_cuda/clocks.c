/* Vector clocks. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

struct fake_clock fake_host_clock;

uint64_t fake_clock_get(const struct fake_clock *clock, size_t slot)
{
	return slot < clock->capacity ? clock->serials[slot] : 0;
}

void fake_clock_set(struct fake_clock *clock, size_t slot, uint64_t serial)
{
	clock->serials = fake_reserve(clock->serials, &clock->capacity, slot + 1, sizeof *clock->serials);
	clock->serials[slot] = serial;
}

void fake_clock_join(struct fake_clock *clock, const struct fake_clock *other)
{
	for (size_t slot = other->capacity; slot-- > 0;) {
		uint64_t serial = other->serials[slot];

		if (serial && serial > fake_clock_get(clock, slot))
			fake_clock_set(clock, slot, serial);
	}
}

void fake_clock_free(struct fake_clock *clock)
{
	free(clock->serials);
	*clock = (struct fake_clock){ 0 };
}

void fake_point_join(struct fake_point *point, const struct fake_point *other)
{
	fake_clock_join(&point->clock, &other->clock);
	if (other->time > point->time)
		point->time = other->time;
}

void fake_point_assign(struct fake_point *point, const struct fake_point *other)
{
	size_t size = other->clock.capacity * sizeof *other->clock.serials;

	fake_clock_free(&point->clock);
	if (size) {
		point->clock.serials = memcpy(fake_zeroed(size), other->clock.serials, size);
		point->clock.capacity = other->clock.capacity;
	}
	point->time = other->time;
}
