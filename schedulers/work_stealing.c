/* ws: work stealing that heeds priorities and prefers the device holding the data.
 *
 * A job goes to the team of one memory node. There, a plain job joins the queue of the worker that made it
 * ready, or the team's inbox; one with a priority, or that other nodes could run, joins a queue that the
 * team shares.
 *
 * Handing a tiny task to another core costs more than running it. So a worker that meets a run of them
 * goes solo: its team leaves the queues to it for as long as it keeps coming back for more. */
#include <limits.h>
#include <rill_sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
	LINE = 64,
	NOBODY = -1,
	/* A job with less data than this does not repay a trip to a device. */
	SMALL_JOB_BYTES = 64 << 10,
	TINY_GRAIN_NS = 500,
	STREAK_FOR_SOLO = 32,
	SOLOIST_STUCK_NS = 20000,
};

/* A team's shared queues, by who else may take from them. */
enum access { TEAM_ONLY, ANY_DEVICE, ANY_NODE, ACCESS_COUNT };

struct team {
	_Alignas(LINE) _Atomic(rill_job *) inbox; /* newest first */
	_Alignas(LINE) _Atomic int soloist;
	int node, first_worker, worker_count;
	struct {
		_Alignas(LINE) rill_shared_queue jobs;
	} shared[ACCESS_COUNT];
};

struct member {
	_Alignas(LINE) rill_shared_queue jobs;
	_Alignas(LINE) _Atomic uint64_t beats; /* one for each time it asks for a job */
	/* The worker's own. */
	_Alignas(LINE) struct team *team;
	int id, victim;
	bool solo;
	unsigned streak;                    /* tiny tasks in a row */
	uint64_t beats_seen, beats_seen_at; /* the soloist's */
};

struct ws {
	int team_count;
	struct team *teams;
	struct member *members;
	_Atomic unsigned next_device;
};

static uint64_t bit(int node)
{
	return UINT64_C(1) << node;
}

static void *allocate_lines(int count, size_t size)
{
	void *memory = aligned_alloc(LINE, (size_t)count * size);
	return memory ? memset(memory, 0, (size_t)count * size) : NULL;
}

static void stop(void *state)
{
	struct ws *ws = state;
	free(ws->teams);
	free(ws->members);
	free(ws);
}

static int start(void **state)
{
	struct ws *ws = calloc(1, sizeof *ws);
	if (!ws)
		return rill_fail(-ENOMEM, "out of memory");
	ws->team_count = rill_node_count();
	ws->teams = allocate_lines(ws->team_count, sizeof *ws->teams);
	ws->members = allocate_lines(rill_worker_count(), sizeof *ws->members);
	if (!ws->teams || !ws->members) {
		stop(ws);
		return rill_fail(-ENOMEM, "out of memory");
	}
	for (int node = 0; node < ws->team_count; node++) {
		rill_node_info info = { 0 };
		rill_get_node(node, &info);
		struct team *team = &ws->teams[node];
		team->node = node;
		team->first_worker = info.first_worker;
		team->worker_count = info.worker_count;
		atomic_init(&team->soloist, NOBODY);
		for (int id = info.first_worker; id < info.first_worker + info.worker_count; id++) {
			ws->members[id].team = team;
			ws->members[id].id = id;
			ws->members[id].victim = id - info.first_worker;
		}
	}
	*state = ws;
	return 0;
}

/* ---- Placing a job ---- */

/* The device with most of the job's data, `own_node` among equals; or else the host. */
static int device_with_data(const rill_job *job, int own_node)
{
	int best = RILL_HOST;
	size_t most = 0;
	for (uint64_t rest = job->nodes & ~bit(RILL_HOST); rest; rest &= rest - 1) {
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
	uint64_t devices = nodes & ~bit(RILL_HOST);
	unsigned turn = atomic_fetch_add_explicit(&ws->next_device, 1, memory_order_relaxed);
	for (turn %= (unsigned)__builtin_popcountll(devices); turn; turn--)
		devices &= devices - 1;
	return __builtin_ctzll(devices);
}

static enum access access_for(const rill_job *job)
{
	if (!(job->nodes & (job->nodes - 1)))
		return TEAM_ONLY;
	return job->nodes & bit(RILL_HOST) && rill_job_bytes(job) < SMALL_JOB_BYTES ? ANY_NODE : ANY_DEVICE;
}

/* NOBODY if any device will do. */
static int node_for(const rill_job *job, enum access access, int own_node)
{
	if (access == TEAM_ONLY)
		return __builtin_ctzll(job->nodes);
	int node = device_with_data(job, own_node);
	return node != RILL_HOST || access == ANY_NODE ? node : NOBODY;
}

static void push(void *state, rill_job *job, int worker)
{
	struct ws *ws = state;
	int own_node = worker < 0 ? NOBODY : ws->members[worker].team->node;
	enum access access = access_for(job);
	int node = node_for(job, access, own_node);
	struct team *team = &ws->teams[node == NOBODY ? next_device(ws, job->nodes) : node];
	if (access != TEAM_ONLY || job->priority) {
		rill_shared_queue_push(&team->shared[access].jobs, job);
	} else if (team->node == own_node) {
		rill_shared_queue_push(&ws->members[worker].jobs, job);
	} else {
		rill_job *newest = atomic_load_explicit(&team->inbox, memory_order_relaxed);
		do
			job->next = newest;
		while (!atomic_compare_exchange_weak(&team->inbox, &newest, job));
	}
}

/* ---- Going solo ---- */

static void beat(struct member *self)
{
	atomic_store_explicit(&self->beats, atomic_load_explicit(&self->beats, memory_order_relaxed) + 1,
			      memory_order_relaxed);
}

static void end_solo(struct member *self)
{
	int id = self->id;
	if (self->solo)
		atomic_compare_exchange_strong(&self->team->soloist, &id, NOBODY);
	self->solo = false;
	self->streak = 0;
}

/* Called for each job that the worker takes. */
static void weigh_solo(struct member *self)
{
	if (self->team->node != RILL_HOST)
		return;
	int soloist = atomic_load_explicit(&self->team->soloist, memory_order_relaxed);
	if (rill_worker_grain(self->id) >= TINY_GRAIN_NS || (self->solo && soloist != self->id))
		end_solo(self);
	else if (soloist == NOBODY && ++self->streak >= STREAK_FOR_SOLO)
		self->solo = atomic_compare_exchange_strong(&self->team->soloist, &soloist, self->id);
}

/* Whether another worker is solo. One that has not come back for a while is in a long task, and loses
 * the part. Looks are rare, since each costs the soloist a cache miss. */
static bool must_stand_by(struct ws *ws, struct member *self)
{
	int soloist = atomic_load(&self->team->soloist);
	if (soloist == NOBODY || soloist == self->id)
		return false;
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
	if (now - self->beats_seen_at < SOLOIST_STUCK_NS)
		return true;
	uint64_t beats = atomic_load_explicit(&ws->members[soloist].beats, memory_order_relaxed);
	bool stuck = beats == self->beats_seen;
	self->beats_seen = beats;
	self->beats_seen_at = now;
	return !stuck || !atomic_compare_exchange_strong(&self->team->soloist, &soloist, NOBODY);
}

/* ---- Finding a job ---- */

/* The team's shared queue with the highest priority, if that is at least `least`. */
static rill_shared_queue *most_urgent(struct team *team, int least)
{
	rill_shared_queue *best = NULL;
	for (int access = 0; access < ACCESS_COUNT; access++) {
		rill_shared_queue *queue = &team->shared[access].jobs;
		if (!rill_shared_queue_length(queue))
			continue;
		int priority = rill_shared_queue_top_priority(queue);
		if (priority > least || (!best && priority == least)) {
			best = queue;
			least = priority;
		}
	}
	return best;
}

static rill_job *take_shared(struct team *team, int least_priority)
{
	rill_shared_queue *queue = most_urgent(team, least_priority);
	return queue ? rill_shared_queue_pop(queue, UINT64_MAX) : NULL;
}

/* Returns the oldest job, and moves the others to the worker's own queue. */
static rill_job *empty_inbox(struct member *self)
{
	if (!atomic_load(&self->team->inbox))
		return NULL;
	rill_job *oldest = NULL;
	for (rill_job *job = atomic_exchange(&self->team->inbox, NULL), *next; job; job = next) {
		next = job->next;
		job->next = oldest;
		oldest = job;
	}
	for (rill_job *job = oldest ? oldest->next : NULL, *next; job; job = next) {
		next = job->next;
		rill_shared_queue_push(&self->jobs, job);
	}
	return oldest;
}

static rill_job *steal_from_team(struct ws *ws, struct member *self)
{
	const struct team *team = self->team;
	for (int tries = 0; tries < team->worker_count; tries++) {
		rill_job *job = rill_shared_queue_pop(&ws->members[team->first_worker + self->victim].jobs,
						      UINT64_MAX);
		if (job)
			return job;
		self->victim = self->victim + 1 < team->worker_count ? self->victim + 1 : 0;
	}
	return NULL;
}

/* A lone job stays with its data: its own team is about to take it. */
static rill_job *steal_from_other_teams(struct ws *ws, int node)
{
	for (int step = 1; step < ws->team_count; step++) {
		struct team *other = &ws->teams[(node + step) % ws->team_count];
		for (int access = node == RILL_HOST ? ANY_NODE : ANY_DEVICE; access < ACCESS_COUNT;
		     access++) {
			rill_shared_queue *queue = &other->shared[access].jobs;
			rill_job *job = rill_shared_queue_length(queue) > 1
						? rill_shared_queue_pop(queue, bit(node))
						: NULL;
			if (job)
				return job;
		}
	}
	return NULL;
}

static rill_job *find_job(struct ws *ws, struct member *self)
{
	if (must_stand_by(ws, self))
		return rill_shared_queue_pop(&self->jobs, UINT64_MAX);
	rill_job *job = take_shared(self->team, 1);
	if (!job)
		job = rill_shared_queue_pop(&self->jobs, UINT64_MAX);
	if (!job)
		job = empty_inbox(self);
	if (!job)
		job = take_shared(self->team, 0);
	if (!job)
		job = steal_from_team(ws, self);
	if (!job)
		job = take_shared(self->team, INT_MIN);
	return job ? job : steal_from_other_teams(ws, self->team->node);
}

static rill_job *pop(void *state, int worker)
{
	struct ws *ws = state;
	struct member *self = &ws->members[worker];
	beat(self);
	rill_job *job = find_job(ws, self);
	if (job)
		weigh_solo(self);
	return job;
}

/* A successor finds its data in this core's cache, or in order on this worker's stream. */
static bool keep(void *state, const rill_job *job, int worker)
{
	struct member *self = &((struct ws *)state)->members[worker];
	int node = self->team->node;
	if (job->priority < 0 || (job->priority < INT_MAX && most_urgent(self->team, job->priority + 1)))
		return false;
	if (job->nodes != bit(node) && node_for(job, access_for(job), node) != node)
		return false;
	/* Small tasks run oldest first, which is the order that their memory was written in. */
	if (node == RILL_HOST && self->solo && rill_shared_queue_length(&self->jobs))
		return false;
	beat(self);
	weigh_solo(self);
	return true;
}

static bool may_sleep(void *state, int worker)
{
	struct ws *ws = state;
	struct member *self = &ws->members[worker];
	struct team *team = self->team;
	end_solo(self);
	if (atomic_load(&team->soloist) != NOBODY || atomic_load(&team->inbox) || most_urgent(team, INT_MIN))
		return false;
	for (int i = 0; i < team->worker_count; i++)
		if (rill_shared_queue_length(&ws->members[team->first_worker + i].jobs))
			return false;
	return true;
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
