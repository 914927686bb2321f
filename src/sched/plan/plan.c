#include "sched/plan/plan.h"

#include "sched/plan/phases.h"
#include <math.h>
#include <string.h>

/* Shares of the capacity. The window leaves some to scratch buffers and gaps. What lies between the room and
 * the window is always there to load ahead into. */
#define WINDOW 0.97
#define ROOM 0.8

/* Large phases need few loads, and small ones leave room to load the next one's results meanwhile. */
static const double phase_sizes[] = { 0.7, 0.6, 0.5, 0.8 };
#define GOOD_ENOUGH 1.02

/* Kernels' timings may be far too long, and then any order seems to hide its loads. So loads count against an
 * order by this weight, and that of submission goes unchallenged only if they take this share of the work. */
#define LOAD_WEIGHT 0.1
#define FEW_LOADS 0.25

struct forecast {
	double time, link_time;
};

static size_t share_of(const struct plan *plan, double share)
{
	return (size_t)(share * (double)plan->capacity);
}

static struct device_limits limits_of(const struct plan *plan)
{
	return (struct device_limits){ plan->reorders ? share_of(plan, ROOM) : SIZE_MAX, plan->window,
				       plan->load_time };
}

static struct forecast forecast_of(const struct plan *plan, struct task_order order)
{
	struct workspace scratch = { 0 };
	struct simulation simulation;
	bool known = order.count && simulate(&simulation, &plan->outlook, order, limits_of(plan), &scratch);
	workspace_free(&scratch);
	return known ? (struct forecast){ (double)simulation.time, (double)simulation.link_time }
		     : (struct forecast){ INFINITY, INFINITY };
}

static double cost_of(struct forecast forecast)
{
	return forecast.time + LOAD_WEIGHT * forecast.link_time;
}

/* Short of memory, the order stays as good as it has become. */
static void improve(const struct plan *plan, struct task_order order)
{
	struct workspace workspace = { 0 };
	struct strands strands;
	double work = 0;
	for (uint32_t step = 0; step < order.count; step++)
		work += plan->outlook.tasks[order.tasks[step]].time;
	struct forecast best = forecast_of(plan, order);
	if (best.time <= GOOD_ENOUGH * work && best.link_time <= FEW_LOADS * work)
		return;
	bool goes_on = strands_find(&strands, &plan->outlook, order, &workspace);
	for (size_t i = 0; goes_on && i < COUNT_OF(phase_sizes); i++) {
		struct workspace scratch = { 0 };
		struct task_order other =
			phases_order(&plan->outlook, &strands, share_of(plan, phase_sizes[i]), &scratch);
		struct forecast forecast = forecast_of(plan, other);
		if (cost_of(forecast) < cost_of(best)) {
			best = forecast;
			memcpy(order.tasks, other.tasks, order.count * sizeof *order.tasks);
		}
		workspace_free(&scratch);
		goes_on = best.time > GOOD_ENOUGH * work;
	}
	workspace_free(&workspace);
}

bool plan_make(struct plan *plan)
{
	struct outlook *outlook = &plan->outlook;
	plan->window = share_of(plan, WINDOW);
	struct task_order order = outlook_sort(outlook, &outlook->workspace);
	if (!TAKE(&outlook->workspace, plan->step_of, outlook->task_index.count))
		return false;
	if (plan->reorders)
		improve(plan, order);
	memset(plan->step_of, 0xff, outlook->task_index.count * sizeof *plan->step_of);
	for (uint32_t step = 0; step < order.count; step++)
		if (outlook->tasks[order.tasks[step]].time > 0)
			plan->step_of[order.tasks[step]] = step;
	return simulate(&plan->simulation, outlook, order, limits_of(plan), &outlook->workspace);
}

uint32_t plan_find(const struct plan *plan, struct task_ref task)
{
	uint32_t number = index_find(&plan->outlook.task_index, task.task);
	return number != NO_INDEX && plan->outlook.tasks[number].ref.serial == task.serial
		       ? plan->step_of[number]
		       : NO_INDEX;
}
