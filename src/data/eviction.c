#include "data/eviction.h"

#include "data/transfer.h"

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

void replica_free(struct data *data, int node)
{
	struct replica *replica = replica_on(data, node);
	if (!replica->block)
		return;
	if (node != RILL_HOST)
		ring_remove(&rings[node], replica);
	store_relaxed(&data->valid, load_relaxed(&data->valid) & ~node_bit(node));
	fence_set_merge(&replica->block->fences, &copies_of(data)->users);
	layout_unplace(&data->layout, node, replica->ptr);
	arena_give(&nodes[node].arena, replica->block);
	replica->block = NULL;
	replica->ptr = NULL;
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

/* May give NO_ROOM. */
static int take_block(struct data *data, int node)
{
	struct replica *replica = replica_on(data, node);
	struct block *block = arena_take(&nodes[node].arena, data->layout.bytes);
	if (!block)
		return NO_ROOM;
	int status = layout_place(&data->layout, block, node, &replica->ptr);
	if (status) {
		arena_give(&nodes[node].arena, block);
		return status;
	}
	replica->block = block;
	if (node == RILL_HOST)
		data->host_view.ptr = replica->ptr;
	else
		ring_add(&rings[node], replica, false);
	return 0;
}

static int allocate_on_host(struct data *data)
{
	int status = replica_on(data, RILL_HOST)->ptr ? 0 : take_block(data, RILL_HOST);
	return status == NO_ROOM ? rill_fail(-ENOMEM, "out of host memory for %s", data_label(data).text)
				 : status;
}

static int evict_one(int node)
{
	struct data *victim = choose_victim(&rings[node]);
	if (!victim)
		return NO_ROOM;
	int status = 0;
	if (data_sound_replicas(victim) == node_bit(node)) {
		status = allocate_on_host(victim);
		if (!status)
			status = transfer(victim, RILL_HOST, node);
	}
	if (!status) {
		replica_free(victim, node);
		counter_add(&this_port->counters.evictions, 1);
	}
	data_unlock(victim);
	return status;
}

int replica_allocate(struct data *data, int node)
{
	if (replica_on(data, node)->ptr || !data->layout.bytes)
		return 0;
	if (node == RILL_HOST)
		return allocate_on_host(data);
	int status = take_block(data, node);
	while (status == NO_ROOM && !(status = evict_one(node)))
		status = take_block(data, node);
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
