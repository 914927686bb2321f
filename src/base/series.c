#include "base/series.h"

/* Interruptions and competing work only ever add time, so the estimate lies below the median. */
static uint64_t lower_third(const uint64_t *samples, uint32_t count)
{
	uint64_t sorted[SERIES_LENGTH] = { 0 };
	for (uint32_t i = 0; i < count; i++) {
		uint32_t place = i;
		for (; place && sorted[place - 1] > samples[i]; place--)
			sorted[place] = sorted[place - 1];
		sorted[place] = samples[i];
	}
	return sorted[(count - 1) / 3];
}

void series_add(struct series *series, uint64_t sample)
{
	uint32_t count = load_relaxed(&series->count);
	series->samples[count % SERIES_LENGTH] = sample ? sample : 1;
	count = count < UINT32_MAX ? count + 1 : count - (SERIES_LENGTH - 1);
	store_relaxed(&series->estimate,
		      lower_third(series->samples, count < SERIES_LENGTH ? count : SERIES_LENGTH));
	store_release(&series->count, count);
}

void series_restore(struct series *series, uint64_t estimate, uint32_t count)
{
	for (uint32_t i = 0; i < SERIES_LENGTH; i++)
		series->samples[i] = estimate;
	store_relaxed(&series->estimate, count ? estimate : 0);
	store_release(&series->count, count);
}
