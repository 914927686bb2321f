/* Layouts other than strided arrays.
 *
 * A custom layout describes each copy of the data by a descriptor, a struct of your own with pointers and
 * sizes. A view of such data has the descriptor as its `ptr`, in host memory on every kind of worker. rill
 * allocates one block for each copy away from home, and orders the transfers. */
#ifndef RILL_LAYOUT_H
#define RILL_LAYOUT_H

#include <rill.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rill_transfer {
	void *to; /* descriptors */
	const void *from;
	int to_node, from_node; /* they may be the same */
	void *stream;           /* the vendor's stream, whose device is current; NULL within the host */
} rill_transfer;

/* The functions run on any thread, and must not call rill, apart from rill_fail(), the transfer functions
 * below, rill_opencl_buffer(), rill_opencl_offset(), rill_exclude_captures() and rill_admit_captures(). Those
 * that return int give 0 or an error. */
typedef struct rill_custom_layout {
	const char *name;
	size_t descriptor_size;

	/* Checks the descriptor, and gives the size of the block that a copy needs. That cannot change later.
	 */
	int (*measure)(const void *descriptor, size_t *bytes);
	/* Points a fresh copy of the registered descriptor into `block`, which is on `node` and aligned to
	 * 256 bytes. It must not touch the block. */
	int (*place)(void *descriptor, void *block, int node);
	/* Optional. Undoes whatever else place() did, before the descriptor is freed. */
	void (*forget)(void *descriptor, int node);
	/* Enqueues the copy of the contents, through rill_transfer_rows() or on the transfer's stream. */
	int (*copy)(const rill_transfer *transfer);
	/* If set, place() may write a block on the host: rill first waits for the copies of its last user. */
	bool place_writes_on_host;
	/* Optional. Whether this host copy may go to disk: its block is all of the value, and means the same
	 * at another address. Without it the answer is yes, unless `forget` or `place_writes_on_host` is set.
	 */
	bool (*may_spill)(const void *descriptor);
	/* Optional, for a layout whose block is not all of its value, so that it can go to another process.
	 * The first gives a host copy's value as bytes from malloc(), and the second makes those the value of
	 * one. */
	int (*pack)(const void *descriptor, void **bytes, size_t *size);
	int (*unpack)(void *descriptor, const void *bytes, size_t size);
	uint64_t reserved[4];
} rill_custom_layout;

/* `descriptor` is copied, and points into the memory of `node`. RILL_NO_NODE makes a temporary. The layout
 * must outlive the data. */
RILL_API int rill_register_custom(rill_data **data, const rill_custom_layout *layout, const void *descriptor,
				  int node);

/* For a layout's copy(): `rows` runs of `width` bytes, each a pitch after the one before. `transfer` is
 * the very pointer that copy() was given, and not a copy of the struct. */
RILL_API int rill_transfer_rows(const rill_transfer *transfer, void *to, const void *from, size_t width,
				size_t rows, size_t to_pitch, size_t from_pitch);

static inline int rill_transfer_bytes(const rill_transfer *transfer, void *to, const void *from, size_t size)
{
	return rill_transfer_rows(transfer, to, from, size, 1, size, size);
}

/* A sparse matrix in compressed rows: the descriptor of rill_csr_layout(). */
typedef struct rill_csr {
	void *values;     /* `nonzeros` elements */
	void *columns;    /* `nonzeros` indices */
	void *row_starts; /* `rows` + 1 indices */
	size_t rows, nonzeros;
	size_t element_size, index_size;
} rill_csr;

RILL_API const rill_custom_layout *rill_csr_layout(void);

#ifdef __cplusplus
}
#endif

#endif
