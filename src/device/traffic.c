#include "device/traffic.h"

#include "device/node.h"
#include "device/port.h"
#include <stdlib.h>
#include <string.h>

enum { SLOTS = MAX_NODES + 1 };

struct ledger {
	struct ledger *next;
	_Atomic uint64_t evictions[SLOTS];
	struct {
		_Atomic uint64_t copies, bytes;
	} links[SLOTS][SLOTS];
};

/* The list ends with the shared ledger, whose pages a program on CPUs alone never touches. */
static struct ledger shared;
static _Atomic bool shared_is_used;
static _Atomic(struct ledger *) ledgers = &shared;

/* The disk has a negative number, and the last slot. */
static int slot_of(int node)
{
	return node < 0 ? MAX_NODES : node;
}

static struct ledger *open_ledger(void)
{
	struct ledger *ledger = calloc(1, sizeof *ledger);
	if (!ledger)
		return NULL;
	ledger->next = load_relaxed(&ledgers);
	while (!atomic_compare_exchange_weak(&ledgers, &ledger->next, ledger))
		continue;
	return ledger;
}

static struct ledger *own_ledger(void)
{
	if (this_port && (likely(this_port->ledger) || (this_port->ledger = open_ledger())))
		return this_port->ledger;
	store_relaxed(&shared_is_used, true);
	return &shared;
}

static void add(const struct ledger *ledger, _Atomic uint64_t *counter, uint64_t amount)
{
	if (ledger == &shared)
		atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
	else
		counter_add(counter, amount);
}

void traffic_count_copy(int from, int to, size_t bytes)
{
	struct ledger *ledger = own_ledger();
	add(ledger, &ledger->links[slot_of(from)][slot_of(to)].copies, 1);
	add(ledger, &ledger->links[slot_of(from)][slot_of(to)].bytes, bytes);
}

void traffic_count_eviction(int node)
{
	struct ledger *ledger = own_ledger();
	add(ledger, &ledger->evictions[slot_of(node)], 1);
}

struct traffic traffic_between(int from, int to)
{
	struct traffic total = { 0 };
	for (const struct ledger *ledger = load_acquire(&ledgers); ledger; ledger = ledger->next) {
		total.copies += load_relaxed(&ledger->links[slot_of(from)][slot_of(to)].copies);
		total.bytes += load_relaxed(&ledger->links[slot_of(from)][slot_of(to)].bytes);
	}
	return total;
}

uint64_t traffic_evictions(int node)
{
	uint64_t total = 0;
	for (const struct ledger *ledger = load_acquire(&ledgers); ledger; ledger = ledger->next)
		total += load_relaxed(&ledger->evictions[slot_of(node)]);
	return total;
}

void traffic_stop(void)
{
	for (struct ledger *ledger = atomic_exchange(&ledgers, &shared), *next; ledger != &shared;
	     ledger = next) {
		next = ledger->next;
		free(ledger);
	}
	if (atomic_exchange(&shared_is_used, false))
		memset(&shared, 0, sizeof shared);
}
