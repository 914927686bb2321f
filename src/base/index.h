/* Numbers for addresses: 0, 1, 2 and so on, in the order of their first mention. */
#ifndef RILL_BASE_INDEX_H
#define RILL_BASE_INDEX_H

#include <stdint.h>

#define NO_INDEX UINT32_MAX

/* All zeros is empty. The user does the locking. */
struct index {
	uint32_t count, capacity;
	struct index_slot {
		const void *address;
		uint32_t number;
	} * slots;
};

void index_destroy(struct index *index);

/* NO_INDEX if the address is not there. */
uint32_t index_find(const struct index *index, const void *address);

/* Adds the address if it is new. NO_INDEX when out of memory. */
uint32_t index_add(struct index *index, const void *address);

#endif
