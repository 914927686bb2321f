/* Arrays to and from the forms that rill takes and gives: strided views, grids and CSR matrices. */
#ifndef CHECK_LAYOUTS_H
#define CHECK_LAYOUTS_H

#include "data.h"

rill_layout strided_layout(const struct datum *datum, void *ptr);

/* The memory that rill needs for a copy, rounded up as it does. */
size_t footprint_of(const struct datum *datum);

/* `ptr` is the first element, or NULL for a temporary. Reports errors as rill does. */
int register_datum(rill_data **handle, const struct datum *datum, void *ptr);

struct array array_of_view(const rill_view *view, enum layout_kind layout);

/* The copies of grids that rill has placed and not yet forgotten. */
long placed_grids(void);

#endif
