/* The shape of a strided array, and how to copy one in as few pieces as possible. */
#ifndef RILL_DATA_LAYOUT_H
#define RILL_DATA_LAYOUT_H

#include "device/driver.h"

enum { INLINE_DIMS = 3 };

struct layout {
	size_t bytes; /* of the elements alone */
	size_t element_size;
	unsigned dims;
	unsigned entries; /* in each of the three arrays; never under two */
	size_t *shape;    /* followed by the home's strides, then by those of a packed copy */
	size_t room[3 * INLINE_DIMS];
};

/* Checks the description. The layout must not move afterwards. */
int layout_init(struct layout *layout, const rill_layout *description);
void layout_destroy(struct layout *layout);

static inline const size_t *layout_stride(const struct layout *layout, bool at_home)
{
	return layout->shape + (size_t)layout->entries * (at_home ? 1 : 2);
}

/* The bytes from the home's first element to the end of its last. */
size_t layout_span(const struct layout *layout);

static inline rill_view layout_view(const struct layout *layout, void *ptr, bool at_home)
{
	return (rill_view){ ptr, layout->shape, layout_stride(layout, at_home), layout->element_size,
			    layout->dims };
}

/* Calls `copy_piece` until the elements, and nothing between them, have gone from `whole.from` to
 * `whole.to`. Each piece keeps the direction and the ordinals of `whole`. */
int layout_copy(const struct layout *layout, const size_t *to_stride, const size_t *from_stride,
		struct copy whole, int (*copy_piece)(void *arg, const struct copy *piece), void *arg);

#endif
