/* The memory nodes: the host, and one for each device. The table is fixed while rill runs. */
#ifndef RILL_DEVICE_NODE_H
#define RILL_DEVICE_NODE_H

#include "base/failure.h"
#include "device/arena.h"

enum { MAX_NODES = MAX_DEVICES + 1 };

struct node {
	int index;
	rill_kind kind;
	char name[24];
	const struct driver *driver; /* NULL for the host */
	struct device_info device;
	uint64_t reachable; /* the nodes whose memory it can access directly */
	struct port *ports;
	struct arena arena;
	_Atomic(struct failure *) loss; /* set once, when the device fails for good */
};

extern struct node nodes[MAX_NODES];
extern int node_count;

static inline uint64_t node_bit(int node)
{
	return UINT64_C(1) << node;
}

/* `mask` is not 0. */
static inline int first_node(uint64_t mask)
{
	return __builtin_ctzll(mask);
}

#define for_each_node(node, mask)                                                                            \
	for (uint64_t node##_rest = (mask); node##_rest && ((node) = first_node(node##_rest), true);         \
	     node##_rest &= node##_rest - 1)

void nodes_open(const struct settings *settings);
void nodes_close(void);

rill_route node_route(int from, int to);

/* The allocator of host memory that suits the devices in use. */
const struct allocator *host_allocator(void);

/* Records that the device has failed with `status` and this thread's message. */
void node_lose(struct node *node, int status);

/* 0, or the error with which the device was lost. */
static inline int node_status(const struct node *node)
{
	struct failure *loss = load_acquire(&node->loss);
	return unlikely(loss) ? failure_raise(loss) : 0;
}

#endif
