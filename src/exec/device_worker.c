/* A device worker's loop: it keeps its compute stream fed, and polls its streams.
 *
 * A task is ready once its predecessors are enqueued, so its kernel may have long to wait, and would hold
 * up the stream meanwhile. The worker therefore gathers a few heavy tasks, starts their copies, and
 * launches first those that can start at once. Light tasks go straight through, and share an event. */
#include "exec/dispatch.h"
#include "exec/idle.h"
#include "exec/launch.h"
#include "exec/staging.h"

/* The stream holds this much work at most, so that priorities still matter; but always two tasks. */
#define DEPTH_TIME (400 * MICROSECOND)
#define HEAVY_TASK (32 * MICROSECOND)
#define BATCH_TIME (100 * MICROSECOND)
enum { LEAST_DEPTH = 2, MOST_DEPTH = 128, MOST_IN_BATCH = 16, WINDOW = 8 };

/* A slow guess at how fast kernels go through their data, for when the pace is out of date. */
enum { BYTES_PER_NANOSECOND = 8 };

struct feeder {
	struct worker *worker;
	struct task *next; /* a successor that the policy let the worker keep */

	/* By priority. Each has in its waiter the fence that it was last seen to wait for. */
	struct task *window[WINDOW];
	unsigned waiting;

	unsigned in_flight;
	uint64_t queued_time; /* the sum of their costs */
	uint64_t pace;        /* how long the stream has lately taken for a task */
	uint64_t paced_since;
};

static bool has_room(const struct feeder *feeder)
{
	return feeder->in_flight < LEAST_DEPTH ||
	       (feeder->queued_time < DEPTH_TIME && feeder->in_flight < MOST_DEPTH);
}

static struct task *take(struct feeder *feeder, size_t *bytes)
{
	struct task *task = feeder->next ? feeder->next : worker_take(feeder->worker);
	feeder->next = NULL;
	if (!task)
		return NULL;
	idle_end(feeder->worker);
	*bytes = task_bytes(task);
	uint64_t cost =
		*bytes / BYTES_PER_NANOSECOND > feeder->pace ? *bytes / BYTES_PER_NANOSECOND : feeder->pace;
	task->cost = (uint32_t)(cost < DEPTH_TIME ? cost : DEPTH_TIME);
	return task;
}

/* Copies for the windows of all the device's workers must not push each other out. */
static bool may_prefetch(const struct worker *worker, size_t bytes)
{
	return bytes <= nodes[worker->node].arena.plan.capacity /
				(2 * (size_t)WINDOW * (size_t)worker->crew->worker_count);
}

static void admit(struct feeder *feeder, struct task *task, size_t bytes)
{
	if (may_prefetch(feeder->worker, bytes))
		launch_prefetch(feeder->worker, task);
	task->waiter.fence = (struct fence){ 0 };
	unsigned place = feeder->waiting++;
	for (; place && feeder->window[place - 1]->job.priority < task->job.priority; place--)
		feeder->window[place] = feeder->window[place - 1];
	feeder->window[place] = task;
}

static struct task *leave_window(struct feeder *feeder, unsigned place)
{
	struct task *task = feeder->window[place];
	for (feeder->waiting--; place < feeder->waiting; place++)
		feeder->window[place] = feeder->window[place + 1];
	return task;
}

static struct task *first_unhindered(struct feeder *feeder)
{
	for (unsigned place = 0; place < feeder->waiting; place++) {
		struct task *task = feeder->window[place];
		if (fence_passed(task->waiter.fence))
			task->waiter.fence = launch_obstacle(feeder->worker, task);
		if (!task->waiter.fence.stream)
			return leave_window(feeder, place);
	}
	return NULL;
}

static struct task *choose(struct feeder *feeder)
{
	for (;;) {
		size_t bytes = 0;
		struct task *taken = feeder->waiting < WINDOW ? take(feeder, &bytes) : NULL;
		if (taken && taken->cost < HEAVY_TASK)
			return taken;
		if (taken)
			admit(feeder, taken, bytes);
		struct task *task = first_unhindered(feeder);
		if (task)
			return task;
		/* An idle stream loses nothing by waiting on the device. */
		if (!taken)
			return feeder->waiting && !feeder->in_flight ? leave_window(feeder, 0) : NULL;
	}
}

static void launch_one(struct feeder *feeder, struct task *task)
{
	struct task_list ready = { 0 };
	if (!feeder->in_flight)
		feeder->paced_since = clock_now();
	if (launch(feeder->worker, task, &ready)) {
		feeder->in_flight++;
		feeder->queued_time += task->cost;
		if (task->cost >= HEAVY_TASK || task->extras)
			port_flush(feeder->worker->port);
	}
	if (feeder->next)
		dispatch(&ready);
	else
		feeder->next = dispatch_but_one(feeder->worker, &ready);
}

/* Launches one batch. Returns whether it had any task. */
static bool feed(struct feeder *feeder)
{
	unsigned count = 0;
	for (uint64_t time = 0; count < MOST_IN_BATCH && time < BATCH_TIME && has_room(feeder); count++) {
		struct task *task = workers_paused() ? NULL : choose(feeder);
		/* Asked again, since the task may have been submitted after a pause. */
		if (task && workers_paused()) {
			dispatch_one(task);
			break;
		}
		if (!task)
			break;
		idle_end(feeder->worker);
		if (task->cost >= HEAVY_TASK)
			port_flush(feeder->worker->port);
		time += task->cost;
		launch_one(feeder, task);
		port_serve(feeder->worker->port);
	}
	return count;
}

static void learn_pace(struct feeder *feeder, uint64_t now, unsigned completed)
{
	uint64_t pace = (now - feeder->paced_since) / completed;
	feeder->paced_since = now;
	feeder->pace = pace < feeder->pace ? pace : (feeder->pace + pace) / 2;
	if (feeder->pace > DEPTH_TIME)
		feeder->pace = DEPTH_TIME;
}

/* Goes on with the tasks whose fences have passed. Returns whether there were any. */
static bool collect(struct feeder *feeder)
{
	struct port *port = feeder->worker->port;
	port_serve(port);
	port_flush(port);
	port_poll(port);
	if (!port->passed.first)
		return false;
	idle_end(feeder->worker);
	uint64_t now = clock_now();
	unsigned completed = 0;
	for (struct fence_waiter *waiter; (waiter = port_take_passed(port));) {
		struct task *task = container_of(waiter, struct task, waiter);
		if (load_relaxed(&task->stage) == STAGE_LAUNCHED) {
			completed++;
			feeder->queued_time -= task->cost;
			launch_complete(task);
		} else {
			struct task_list ready = { 0 };
			stage_further(task, &ready);
			dispatch(&ready);
		}
	}
	feeder->in_flight -= completed;
	if (completed)
		learn_pace(feeder, now, completed);
	return true;
}

void run_device_worker(struct worker *worker)
{
	struct feeder feeder = { .worker = worker, .pace = DEPTH_TIME };
	port_attach(worker->port);
	while (!load_relaxed(&workers_stopping) || port_is_busy(worker->port)) {
		bool worked = false;
		while (do_chore(worker))
			worked = true;
		worked |= feed(&feeder);
		worked |= collect(&feeder);
		if (worked)
			continue;
		if (workers_paused() || (has_room(&feeder) && feeder.waiting < WINDOW))
			idle_step(worker, port_is_busy(worker->port));
		else
			idle_step_full(worker);
	}
}
