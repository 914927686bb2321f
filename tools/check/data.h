/* The data of a random program. A root is registered; the rest of its family are parts, made by cuts. */
#ifndef CHECK_DATA_H
#define CHECK_DATA_H

#include "work.h"

enum { MAX_ROOTS = 24, MAX_DATA = 64, MAX_CUT_PARTS = 5 };

typedef uint64_t data_set; /* bit d: datum d */

static inline data_set datum_bit(unsigned datum)
{
	return (data_set)1 << datum;
}

static inline unsigned first_datum(data_set set)
{
	return (unsigned)__builtin_ctzll(set);
}

static inline unsigned set_size(data_set set)
{
	return (unsigned)__builtin_popcountll(set);
}

#define for_each_datum(datum, set)                                                                           \
	for (data_set rest_ = (set), more_ = 1; rest_; rest_ &= rest_ - 1, more_ = 1)                        \
		for (unsigned(datum) = first_datum(rest_); more_; more_ = 0)

enum home_kind { HOME_NONE, HOME_PAGEABLE, HOME_PINNED, HOME_DEVICE, HOME_FILE };

/* A grid is a matrix behind a custom layout of the oracle's own. */
enum layout_kind { LAYOUT_STRIDED, LAYOUT_GRID, LAYOUT_CSR };

enum reduction_kind { REDUCTION_NONE, REDUCTION_INIT_ONLY, REDUCTION_FULL };

struct datum {
	struct array array; /* with the strides of its home, and no pointer */
	enum layout_kind layout;
	bool forgets;                /* a grid whose layout has `forget`, and so cannot spill */
	size_t nonzeros, value_size; /* of a CSR matrix, whose array is of indices */
	enum reduction_kind reduction;
	uint64_t neutral; /* each word of the reduction's neutral value */

	enum home_kind home; /* HOME_NONE for a part */
	int node;
	size_t margin;     /* bytes of padding before the first element and after the last */
	bool omit_strides; /* register as 0 those that rill can work out */
	bool from_rill;    /* a home on a device comes from rill_device_alloc() */

	unsigned root, parent;        /* a root is its own */
	size_t origin[RILL_MAX_DIMS]; /* in the root */
	data_set family;
	data_set subtree;     /* itself, its parts, and theirs */
	data_set overlapping; /* those with which it has an element in common */
};

enum cut_kind { CUT_EVEN, CUT_SIZES, CUT_BOXES };

struct cut {
	enum cut_kind kind;
	unsigned parent, dim;
	data_set parts;
};

#endif
