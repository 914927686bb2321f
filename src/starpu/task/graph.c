#include "starpu/task/graph.h"

#include "starpu/task/blockers.h"
#include "starpu/task/job.h"

enum { LONGEST_SEARCH = 1000 };

struct edge {
	struct ring in, out; /* its places at `to` and at `from` */
	struct vertex *from, *to;
	uint64_t tokens;
};

/* It is held for moments, so a thread spins a little before it sleeps. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

void graph_lock(void)
{
	pthread_mutex_lock(&lock);
}

bool graph_try_lock(void)
{
	return !pthread_mutex_trylock(&lock);
}

void graph_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* ---- Edges ---- */

/* The body may remove its `link`. */
#define for_each_link(head)                                                                                  \
	for (struct ring *link = (head)->next, *following = link->next; link != (head);                      \
	     link = following, following = link->next)

static struct edge *edge_in(const struct ring *link)
{
	return container_of(link, struct edge, in);
}

static struct edge *edge_out(const struct ring *link)
{
	return container_of(link, struct edge, out);
}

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
	edge->from = from;
	edge->to = to;
	edge->tokens = primed || from->done;
	ring_append(&from->out, &edge->out);
	ring_append(&to->in, &edge->in);
	to->missing += !edge->tokens;
	if (from->done && from->status)
		to->upstream = from->status;
	return true;
}

bool vertex_leads_to(const struct vertex *from, const struct vertex *to)
{
	const struct vertex *reached[LONGEST_SEARCH];
	size_t count = 1, steps = 0;
	reached[0] = from;
	for (size_t i = 0; i < count && to->missing; i++)
		for_each_link (&reached[i]->out) {
			const struct edge *edge = edge_out(link);
			if (!edge->tokens && edge->to == to)
				return true;
			if (++steps == LONGEST_SEARCH)
				return false;
			if (!edge->tokens)
				reached[count++] = edge->to;
		}
	return false;
}

const struct vertex *vertex_first_missing(const struct vertex *vertex)
{
	for_each_link (&vertex->in)
		if (!edge_in(link)->tokens)
			return edge_in(link)->from;
	return NULL;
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
	for_each_link (&vertex->in)
		remove_edge(edge_in(link));
	for_each_link (&vertex->out)
		remove_edge(edge_out(link));
}

/* ---- Tokens ---- */

void vertex_end(struct vertex *vertex, int status)
{
	vertex->done = true;
	vertex->status = status;
	for_each_link (&vertex->out) {
		struct edge *edge = edge_out(link);
		if (status)
			edge->to->upstream = status;
		if (!edge->tokens++)
			satisfy(edge->to);
	}
}

int vertex_take_tokens(struct vertex *vertex)
{
	for_each_link (&vertex->in)
		vertex->missing += !--edge_in(link)->tokens;
	int upstream = vertex->upstream;
	vertex->upstream = 0;
	return upstream;
}

void vertex_return_tokens(struct vertex *vertex)
{
	for_each_link (&vertex->in)
		vertex->missing -= !edge_in(link)->tokens++;
}

/* ---- Waiting ---- */

void vertex_wake(struct vertex *vertex, int outcome)
{
	for (struct waiter *waiter = vertex->waiters; waiter; waiter = waiter->next) {
		waiter->vertex = NULL;
		waiter->outcome = outcome;
		rill_event_trigger(waiter->event, 0, NULL);
	}
	vertex->waiters = NULL;
}

int waiter_enlist(struct waiter *waiter, struct vertex *vertex, bool over)
{
	*waiter = (struct waiter){ .outcome = vertex->status };
	int status = over ? 0 : rill_event_create(&waiter->event);
	if (over || status)
		return status;
	rill_event_explain(waiter->event, explain_waiter, waiter);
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
