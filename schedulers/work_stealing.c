/* ws: work stealing that heeds priorities and prefers the device holding the data. It uses no timings. */
#include "teams.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A job with less data than this does not repay a trip to a device. */
enum { SMALL_JOB_BYTES = 64 << 10 };

struct ws {
	struct teams *teams;
	_Atomic unsigned next_device;
};

static int start(void **state)
{
	struct ws *ws = calloc(1, sizeof *ws);
	int status = ws ? teams_start(&ws->teams, false) : rill_fail(-ENOMEM, "out of memory");
	if (status)
		free(ws);
	else
		*state = ws;
	return status;
}

static void stop(void *state)
{
	teams_stop(((struct ws *)state)->teams);
	free(state);
}

/* The device with most of the job's data, `own_node` among equals; or else the host. */
static int device_with_data(const rill_job *job, int own_node)
{
	int best = RILL_HOST;
	size_t most = 0;
	for (uint64_t rest = job->nodes & ~node_mask(RILL_HOST); rest; rest &= rest - 1) {
		int node = __builtin_ctzll(rest);
		size_t bytes = rill_job_bytes_on(job, node);
		if (bytes > most || (bytes && bytes == most && node == own_node)) {
			best = node;
			most = bytes;
		}
	}
	return best;
}

static int next_device(struct ws *ws, uint64_t nodes)
{
	uint64_t devices = nodes & ~node_mask(RILL_HOST);
	unsigned turn = atomic_fetch_add_explicit(&ws->next_device, 1, memory_order_relaxed);
	for (turn %= (unsigned)__builtin_popcountll(devices); turn; turn--)
		devices &= devices - 1;
	return __builtin_ctzll(devices);
}

static enum sharing sharing_for(const rill_job *job)
{
	if (!(job->nodes & (job->nodes - 1)))
		return TEAM_ONLY;
	return job->nodes & node_mask(RILL_HOST) && rill_job_bytes(job) < SMALL_JOB_BYTES ? ANY_NODE
											  : ANY_DEVICE;
}

/* NO_TEAM if any device will do. */
static int node_for(const rill_job *job, enum sharing sharing, int own_node)
{
	if (sharing == TEAM_ONLY)
		return __builtin_ctzll(job->nodes);
	int node = device_with_data(job, own_node);
	return node != RILL_HOST || sharing == ANY_NODE ? node : NO_TEAM;
}

static void push(void *state, rill_job *job, int worker)
{
	struct ws *ws = state;
	enum sharing sharing = sharing_for(job);
	int node = node_for(job, sharing, teams_node_of(ws->teams, worker));
	teams_push(ws->teams, job, worker, node == NO_TEAM ? next_device(ws, job->nodes) : node, sharing);
}

static rill_job *pop(void *state, int worker)
{
	return teams_pop(((struct ws *)state)->teams, worker);
}

static bool keep(void *state, rill_job *job, int worker)
{
	struct teams *teams = ((struct ws *)state)->teams;
	int node = teams_node_of(teams, worker);
	return node_for(job, sharing_for(job), node) == node && teams_keep(teams, job, worker);
}

static bool may_sleep(void *state, int worker)
{
	return teams_may_sleep(((struct ws *)state)->teams, worker);
}

const rill_scheduler work_stealing_scheduler = {
	.name = "ws",
	.start = start,
	.stop = stop,
	.push = push,
	.pop = pop,
	.keep = keep,
	.may_sleep = may_sleep,
};
