/* The latest timings of one thing, and an estimate that no single wild one can move. */
#ifndef RILL_BASE_SERIES_H
#define RILL_BASE_SERIES_H

#include "base/compiler.h"
#include <stdint.h>

enum { SERIES_LENGTH = 8 };

/* All zeros is empty. The user locks out other writers; any thread may read the first two fields. */
struct series {
	_Atomic uint64_t estimate; /* 0 while it is empty */
	_Atomic uint32_t count;    /* of all samples ever */
	uint32_t restored;         /* how many of those came from earlier runs */
	uint64_t samples[SERIES_LENGTH];
};

void series_add(struct series *series, uint64_t sample);

/* A series as it is stored: the oldest comes first. */
struct samples {
	unsigned count;
	uint64_t values[SERIES_LENGTH];
};

/* There is at least one. */
uint64_t samples_estimate(const struct samples *samples);

/* Starts the series from the samples of earlier runs, of which there is at least one. */
void series_restore(struct series *series, const struct samples *samples);

/* The latest of the samples added since then. */
struct samples series_fresh(const struct series *series);

#endif
