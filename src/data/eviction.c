#include "data/eviction.h"

#include "data/replica.h"

/* A device's replicas that have blocks, as a clock: the hand spares once those used since its last turn.
 * The lock comes after a data's lock, so the hand only tries the data's. */
static struct ring {
	pthread_mutex_t lock;
	struct replica *hand;
	size_t length;
	_Atomic size_t pinned; /* the bytes that the program has acquired */
} rings[MAX_NODES];

void eviction_start(void)
{
	for (int node = 0; node < node_count; node++) {
		rings[node] = (struct ring){ 0 };
		pthread_mutex_init(&rings[node].lock, NULL);
	}
}

void eviction_stop(void)
{
	for (int node = 0; node < node_count; node++)
		pthread_mutex_destroy(&rings[node].lock);
}

static void ring_add(struct ring *ring, struct replica *replica, bool at_hand)
{
	pthread_mutex_lock(&ring->lock);
	if (ring->length++) {
		replica->next = ring->hand;
		replica->previous = ring->hand->previous;
		replica->next->previous = replica->previous->next = replica;
	} else {
		ring->hand = replica->next = replica->previous = replica;
	}
	if (at_hand)
		ring->hand = replica;
	pthread_mutex_unlock(&ring->lock);
}

static void ring_remove(struct ring *ring, struct replica *replica)
{
	pthread_mutex_lock(&ring->lock);
	ring->length--;
	if (ring->hand == replica)
		ring->hand = replica->next;
	replica->previous->next = replica->next;
	replica->next->previous = replica->previous;
	pthread_mutex_unlock(&ring->lock);
}

/* Returns the data locked, or NULL. */
static struct data *choose_victim(struct ring *ring)
{
	struct data *victim = NULL;
	pthread_mutex_lock(&ring->lock);
	for (size_t looks = 2 * ring->length; looks && !victim; looks--) {
		struct replica *replica = ring->hand;
		ring->hand = replica->next;
		if (pthread_mutex_trylock(&copies_of(replica->data)->lock))
			continue;
		if (!replica->holds && !replica->referenced) {
			victim = replica->data;
		} else {
			replica->referenced = false;
			data_unlock(replica->data);
		}
	}
	pthread_mutex_unlock(&ring->lock);
	return victim;
}

void eviction_list(struct data *data, int node)
{
	ring_add(&rings[node], replica_on(data, node), false);
}

void eviction_unlist(struct data *data, int node)
{
	ring_remove(&rings[node], replica_on(data, node));
}

void replica_cool(struct data *data, int node)
{
	struct replica *replica = replica_on(data, node);
	if (!replica->block)
		return;
	replica->referenced = false;
	ring_remove(&rings[node], replica);
	ring_add(&rings[node], replica, true);
}

void replica_pin(struct data *data, int node)
{
	struct replica *replica = replica_on(data, node);
	if (!replica->pins++ && replica->block)
		atomic_fetch_add(&rings[node].pinned, replica->block->size);
}

void replica_unpin(struct data *data, int node)
{
	struct replica *replica = replica_on(data, node);
	if (!--replica->pins && replica->block)
		atomic_fetch_sub(&rings[node].pinned, replica->block->size);
	replica->holds--;
}

size_t eviction_pinned(int node)
{
	return atomic_load(&rings[node].pinned);
}

static int evict_one(int node)
{
	struct data *victim = choose_victim(&rings[node]);
	if (!victim)
		return NO_ROOM;
	int status = replica_evict(victim, node);
	data_unlock(victim);
	return status;
}

int eviction_take_block(int node, size_t bytes, struct block **block)
{
	int status = 0;
	while (!status && !(*block = arena_take(&nodes[node].arena, bytes)))
		status = evict_one(node);
	return status;
}

void eviction_exclude_others(void)
{
	pthread_mutex_unlock(&this_port->reserving);
	for (struct port *port = this_port->node->ports; port; port = port->sibling)
		lock_after_flush(&port->reserving);
}

void eviction_admit_others(void)
{
	for (struct port *port = this_port->node->ports; port; port = port->sibling)
		if (port != this_port)
			pthread_mutex_unlock(&port->reserving);
}

int eviction_clear_device(size_t bytes)
{
	struct node *device = this_port->node;
	/* No launch holds anything, so an unpinned block stays only while some thread has its data's lock. */
	for (unsigned turns = 0; load_acquire(&device->arena.used) > eviction_pinned(device->index);) {
		int status = evict_one(device->index);
		if (status < 0)
			return status;
		if (status == NO_ROOM) {
			port_flush(this_port);
			spin_turn(&turns);
		}
	}
	arena_regroup(&device->arena, bytes);
	return 0;
}
