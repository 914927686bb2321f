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
	uint64_t samples[SERIES_LENGTH];
};

void series_add(struct series *series, uint64_t sample);

/* Starts the series from an estimate that `count` samples once gave. */
void series_restore(struct series *series, uint64_t estimate, uint32_t count);

#endif
