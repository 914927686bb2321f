/* The shape of a strided array, and how to copy one in as few pieces as possible. Data with a custom layout
 * counts as one element, and a pointer to it points at a descriptor. */
#ifndef RILL_DATA_LAYOUT_H
#define RILL_DATA_LAYOUT_H

#include "device/arena.h"
#include "device/driver.h"
#include <rill_layout.h>

enum { INLINE_DIMS = 3 };

struct layout {
	size_t bytes;  /* of the elements alone */
	uint64_t hash; /* of the element size and the shape */
	size_t element_size;
	unsigned dims;
	unsigned entries; /* in each of the three arrays; never under two */
	size_t *shape;    /* followed by the home's strides, then by those of a packed copy */
	const rill_custom_layout *custom;
	void *descriptor; /* as it was registered */
	size_t room[3 * INLINE_DIMS];
};

/* Checks the description. The layout must not move afterwards. */
int layout_init(struct layout *layout, const rill_layout *description);
void layout_destroy(struct layout *layout);

/* The strided stand-in of a custom layout. */
int layout_describe_custom(const rill_custom_layout *custom, const void *descriptor,
			   rill_layout *description);

/* After layout_init() of that stand-in. */
int layout_customise(struct layout *layout, const rill_custom_layout *custom, const void *descriptor);

/* Passes on the result of a custom layout's function, with a message. `messages` is the earlier count. */
int layout_blame(const struct layout *layout, int status, unsigned messages);

/* The pointer to a packed copy in `block`, and the end of it. */
int layout_place(const struct layout *layout, struct block *block, int node, char **ptr);
void layout_unplace(const struct layout *layout, int node, char *ptr);

/* A temporary of the same shape. */
rill_layout layout_describe(const struct layout *layout);

/* Whether one can be copied to the other. */
bool layouts_match(const struct layout *layout, const struct layout *other);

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
		struct copy whole, int (*copy_piece)(void *arg, const struct box *piece), void *arg);

#endif
