/* What a wait says once nothing has run for a while. */
#include "base/text.h"
#include "runtime/diagnosis/chain.h"
#include "runtime/diagnosis/reports.h"
#include "runtime/runtime.h"
#include "task/event.h"
#include "task/order.h"
#include "task/progress.h"

enum { MOST_CAUSES = 8 };

struct rank_text on_rank(void)
{
	struct rank_text words = { "" };
	int rank = load_relaxed(&runtime.rank);
	if (rank >= 0)
		snprintf(words.text, sizeof words.text, " on rank %d", rank);
	return words;
}

static void print_chain(const struct wait_graph *graph, uint32_t first)
{
	struct chain chain = chain_from(graph, first, true);
	if (*chain.text)
		warning("  %s", chain.text);
}

/* The vertex whose chain shows this one as a cause, or NO_INDEX. A hold that nothing waits for does no harm.
 */
static uint32_t witness_of(struct wait_graph *graph, uint32_t number)
{
	const struct vertex *vertex = &graph->vertices[number];
	if (!vertex_pin(vertex))
		return NO_INDEX;
	enum obstacle obstacle = obstacle_of(vertex->ref.task);
	order_unpin(vertex->ref.task);
	if (obstacle == OBSTACLE_HELD && vertex->edge_count) {
		graph->vertices[graph->edges[vertex->first_edge]].before = number;
		return graph->edges[vertex->first_edge];
	}
	bool is_cause = obstacle == OBSTACLE_READY ? !workers_paused()
						   : obstacle != OBSTACLE_HELD && obstacle != OBSTACLE_OTHER;
	return is_cause && vertex->before == NO_INDEX ? number : NO_INDEX;
}

static void print_causes(struct wait_graph *graph)
{
	size_t causes = 0;
	for (uint32_t number = 0; number < graph->count; number++) {
		uint32_t witness = witness_of(graph, number);
		if (witness != NO_INDEX && ++causes <= MOST_CAUSES)
			print_chain(graph, witness);
	}
	if (causes > MOST_CAUSES)
		warning("  and %zu more", causes - MOST_CAUSES);
}

void report_stall(const char *function, const rill_event *event, bool goes_on)
{
	struct wait_graph graph = { 0 };
	diagnosis_lock();
	warning("%s()%s has waited %s with nothing running%s (unfinished tasks: %llu)", function,
		on_rank().text, duration_text(runtime.settings.stall_after).text,
		goes_on ? ", and keeps waiting" : "", (unsigned long long)progress_unfinished());
	graph_fill(&graph);
	uint32_t awaited = 0;
	while (event && awaited < graph.count && !vertex_is_awaited(&graph.vertices[awaited], event))
		awaited++;
	struct name_text explanation = explanation_of(event);
	if (*explanation.text)
		warning("  it waits for %s", explanation.text);
	else if (event && !atomic_load(&event->taken))
		warning("  it waits for an event that no submitted task has as its `done`, and that nothing "
			"has triggered");
	if (event && awaited < graph.count)
		print_chain(&graph, awaited);
	else
		print_causes(&graph);
	if (workers_paused())
		warning("  rill is paused: see rill_resume()");
	if (graph.is_partial)
		warning("  there was no memory to look at every task");
	diagnosis_unlock();
	graph_destroy(&graph);
}
