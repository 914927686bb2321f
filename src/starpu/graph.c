#include "starpu/graph.h"

#include "starpu/job.h"

enum { LONGEST_SEARCH = 1000 };

struct edge {
	struct ring in, out; /* its places at `to` and at `from` */
	struct vertex *to;
	uint64_t tokens;
};

/* It is held for moments, so a thread spins a little before it sleeps. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

void graph_lock(void)
{
	pthread_mutex_lock(&lock);
}

void graph_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* ---- Edges ---- */

/* `list` is `in` or `out`. The body may free the edge. */
#define for_each_edge(edge, vertex, list)                                                                    \
	for (struct edge *edge = container_of((vertex)->list.next, struct edge, list), *following;           \
	     &edge->list != &(vertex)->list &&                                                               \
	     (following = container_of(edge->list.next, struct edge, list));                                 \
	     edge = following)

static void ring_append(struct ring *head, struct ring *link)
{
	*link = (struct ring){ head, head->previous };
	head->previous->next = link;
	head->previous = link;
}

static void ring_remove(const struct ring *link)
{
	link->previous->next = link->next;
	link->next->previous = link->previous;
}

void vertex_init(struct vertex *vertex, struct job *job)
{
	*vertex = (struct vertex){ .in = { &vertex->in, &vertex->in },
				   .out = { &vertex->out, &vertex->out },
				   .job = job };
}

bool vertex_link(struct vertex *from, struct vertex *to, bool primed)
{
	struct edge *edge = malloc(sizeof *edge);
	if (!edge)
		return false;
	edge->to = to;
	edge->tokens = primed || from->done;
	ring_append(&from->out, &edge->out);
	ring_append(&to->in, &edge->in);
	to->missing += !edge->tokens;
	if (from->done && from->status)
		to->upstream = from->status;
	return true;
}

static bool search(const struct vertex *from, const struct vertex *to, int *steps_left)
{
	for_each_edge(edge, from, out)
	{
		if (--*steps_left < 0)
			return false;
		if (!edge->tokens && (edge->to == to || search(edge->to, to, steps_left)))
			return true;
	}
	return false;
}

bool vertex_leads_to(const struct vertex *from, const struct vertex *to)
{
	int steps_left = LONGEST_SEARCH;
	return from == to || (to->missing && search(from, to, &steps_left));
}

static void satisfy(struct vertex *vertex)
{
	if (!--vertex->missing && vertex->job)
		job_start_if_ready(vertex->job);
}

static void remove_edge(struct edge *edge)
{
	ring_remove(&edge->in);
	ring_remove(&edge->out);
	if (!edge->tokens)
		satisfy(edge->to);
	free(edge);
}

void vertex_unlink(struct vertex *vertex)
{
	for_each_edge(edge, vertex, in) remove_edge(edge);
	for_each_edge(edge, vertex, out) remove_edge(edge);
}

/* ---- Tokens ---- */

void vertex_end(struct vertex *vertex, int status)
{
	vertex->done = true;
	vertex->status = status;
	for_each_edge(edge, vertex, out)
	{
		if (status)
			edge->to->upstream = status;
		if (!edge->tokens++)
			satisfy(edge->to);
	}
}

int vertex_take_tokens(struct vertex *vertex)
{
	for_each_edge(edge, vertex, in) vertex->missing += !--edge->tokens;
	int upstream = vertex->upstream;
	vertex->upstream = 0;
	return upstream;
}

void vertex_return_tokens(struct vertex *vertex)
{
	for_each_edge(edge, vertex, in) vertex->missing -= !edge->tokens++;
}

/* ---- Waiting ---- */

void vertex_wake(struct vertex *vertex, int outcome)
{
	for (struct waiter *waiter = vertex->waiters; waiter; waiter = waiter->next) {
		waiter->vertex = NULL;
		waiter->outcome = outcome;
		rill_event_trigger(waiter->event, 0);
	}
	vertex->waiters = NULL;
}

int waiter_enlist(struct waiter *waiter, struct vertex *vertex, bool over)
{
	*waiter = (struct waiter){ .outcome = vertex->status };
	int status = over ? 0 : rill_event_create(&waiter->event);
	if (over || status)
		return status;
	waiter->vertex = vertex;
	waiter->next = vertex->waiters;
	vertex->waiters = waiter;
	return 0;
}

int waiter_wait(const struct waiter *waiter)
{
	if (!waiter->vertex)
		return 0;
	graph_unlock();
	int status = rill_event_wait(waiter->event);
	graph_lock();
	return waiter->vertex ? status : 0;
}

void waiter_leave(struct waiter *waiter)
{
	if (waiter->vertex) {
		struct waiter **link = &waiter->vertex->waiters;
		while (*link != waiter)
			link = &(*link)->next;
		*link = waiter->next;
	}
	rill_event_destroy(waiter->event);
}
