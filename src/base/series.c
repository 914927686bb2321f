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

uint64_t samples_estimate(const struct samples *samples)
{
	return lower_third(samples->values, samples->count);
}

void series_restore(struct series *series, const struct samples *samples)
{
	for (unsigned i = 0; i < samples->count; i++)
		series->samples[i] = samples->values[i];
	series->restored = samples->count;
	store_relaxed(&series->estimate, samples_estimate(samples));
	store_release(&series->count, samples->count);
}

struct samples series_fresh(const struct series *series)
{
	uint32_t count = load_relaxed(&series->count), added = count - series->restored;
	struct samples fresh = { .count = added < SERIES_LENGTH ? added : SERIES_LENGTH };
	for (unsigned i = 0; i < fresh.count; i++)
		fresh.values[i] = series->samples[(count - fresh.count + i) % SERIES_LENGTH];
	return fresh;
}
