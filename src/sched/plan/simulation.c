#include "sched/plan/simulation.h"

#include <math.h>

struct device {
	const struct outlook *outlook;
	struct simulation *simulation;
	size_t used;
	struct heap by_next_use; /* the latest first. Entries for uses that are past are left in it */
	struct presence {
		bool present;
		uint32_t idle_from; /* the step after its latest use */
	} * data;
};

static void link_uses(struct simulation *simulation, const struct outlook *outlook)
{
	for (uint32_t data = 0; data < outlook->data_index.count; data++)
		simulation->first_use[data] = NO_INDEX;
	for (uint32_t step = simulation->order.count; step--;)
		for_each_outlook_use (use, outlook, simulation->order.tasks[step]) {
			uint32_t number = (uint32_t)(use - outlook->uses);
			simulation->step[number] = step;
			simulation->next[number] = simulation->first_use[use->data];
			simulation->first_use[use->data] = number;
		}
}

static void drop(struct device *device, uint32_t data)
{
	size_t bytes = device->outlook->data[data].bytes;
	device->data[data].present = false;
	device->used -= bytes;
	device->simulation->gone[device->data[data].idle_from] += bytes;
}

static void keep_until(struct device *device, uint32_t data, uint32_t idle_from, uint32_t next_use)
{
	device->data[data].idle_from = idle_from;
	if (next_use == NO_INDEX)
		drop(device, data);
	else
		heap_push(&device->by_next_use, keyed(~device->simulation->step[next_use], data));
}

static void arrive(struct device *device, uint32_t data, uint32_t step)
{
	device->data[data].present = true;
	device->used += device->outlook->data[data].bytes;
	device->simulation->arrived[step] += device->outlook->data[data].bytes;
}

static void play(struct device *device, uint32_t step, size_t room)
{
	const struct outlook *outlook = device->outlook;
	struct simulation *simulation = device->simulation;
	uint32_t task = simulation->order.tasks[step];
	for_each_outlook_use (use, outlook, task)
		if ((simulation->loads[use - outlook->uses] = !device->data[use->data].present))
			arrive(device, use->data, step);
	struct heap *heap = &device->by_next_use;
	while (device->used > room && heap->count && ~(uint32_t)(heap->items[0] >> 32) > step)
		drop(device, (uint32_t)heap_pop(heap));
	for_each_outlook_use (use, outlook, task)
		keep_until(device, use->data, step + 1, simulation->next[use - outlook->uses]);
}

/* One link and one device, each taking the steps in order. `ends` is for each step. */
static void add_up_times(struct simulation *simulation, const struct outlook *outlook,
			 struct device_limits limits, double *ends)
{
	double link = 0, device = 0, all_loads = 0;
	for (uint32_t step = 0, head = 0; step < simulation->order.count; step++) {
		uint32_t task = simulation->order.tasks[step];
		for (; !simulation_allows(simulation, head, step, limits.window); head++)
			link = fmax(link, ends[head]);
		double loads = 0;
		for_each_outlook_use (use, outlook, task)
			if (use->access & RILL_R && simulation->loads[use - outlook->uses])
				loads += limits.load_time * (double)outlook->data[use->data].bytes;
		link += loads;
		all_loads += loads;
		ends[step] = device = fmax(device, link) + outlook->tasks[task].time;
	}
	simulation->time = (uint64_t)device;
	simulation->link_time = (uint64_t)all_loads;
}

bool simulate(struct simulation *simulation, const struct outlook *outlook, struct task_order order,
	      struct device_limits limits, struct workspace *workspace)
{
	uint32_t data_count = outlook->data_index.count;
	struct device device = { .outlook = outlook, .simulation = simulation };
	double *ends;
	*simulation = (struct simulation){ .order = order };
	TAKE(workspace, simulation->step, outlook->use_count);
	TAKE(workspace, simulation->next, outlook->use_count);
	TAKE(workspace, simulation->loads, outlook->use_count);
	TAKE(workspace, simulation->first_use, data_count);
	TAKE(workspace, simulation->arrived, (size_t)order.count + 1);
	TAKE(workspace, simulation->gone, (size_t)order.count + 1);
	TAKE(workspace, device.by_next_use.items, (size_t)outlook->use_count + data_count);
	TAKE(workspace, device.data, data_count);
	if (!TAKE(workspace, ends, order.count))
		return false;
	link_uses(simulation, outlook);
	for (uint32_t data = 0; data < data_count; data++)
		if (outlook->data[data].resident) {
			arrive(&device, data, 0);
			keep_until(&device, data, 0, simulation->first_use[data]);
		}
	for (uint32_t step = 0; step < order.count; step++)
		play(&device, step, limits.room);
	for (uint32_t step = 1; step <= order.count; step++) {
		simulation->arrived[step] += simulation->arrived[step - 1];
		simulation->gone[step] += simulation->gone[step - 1];
	}
	add_up_times(simulation, outlook, limits, ends);
	return true;
}
