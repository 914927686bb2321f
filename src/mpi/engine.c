#include "mpi/engine.h"

#include "base/park.h"
#include "mpi/agreement.h"
#include "mpi/pairing.h"
#include "mpi/receiving.h"
#include "mpi/sending.h"
#include "mpi/vigil.h"
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>

/* After the latest event it spins this long, and then naps: it may share a core with a worker. A payload may
 * need both ranks to keep calling MPI, and shows no event until its end. */
#define SPIN_TIME (60 * MICROSECOND)
#define SPIN_FOR_PAYLOADS (2 * MILLISECOND)
/* From here on it offers its core between looks. A worker there may have the task that the peer waits for. */
#define YIELD_AFTER (8 * MICROSECOND)
/* A busy thread keeps a core that it is offered for a whole time slice, whereas a thread that wakes from a
 * nap gets it back at once. So after a yield this long there is none for a while, and only the short spin. */
#define COSTLY_YIELD (500 * MICROSECOND)
#define PAUSE_IN_YIELDING (100 * MILLISECOND)
#define SHORTEST_NAP (30 * MICROSECOND)
#define LONGEST_NAP MILLISECOND

/* A chore that a thread waits for. */
struct visit {
	struct chore chore;
	struct visit *next;
	void (*begin)(void *arg);
	void *arg;
	bool (*is_over)(void);
	struct vigil vigil;
	sem_t over;
};

static struct {
	_Alignas(CACHE_LINE) _Atomic(struct chore *) inbox; /* the latest first */
	_Atomic bool may_sleep, is_stopping;
	struct parker parker;

	_Alignas(CACHE_LINE) pthread_t thread;
	bool has_thread;
	uint64_t active_at, yields_from;
	struct visit *visits;
} engine;

void engine_post(struct chore *chore)
{
	chore->next = load_relaxed(&engine.inbox);
	while (!atomic_compare_exchange_weak(&engine.inbox, &chore->next, chore))
		continue;
	if (atomic_load(&engine.may_sleep))
		parker_wake(&engine.parker);
}

/* ---- The loop ---- */

static bool do_chores(void)
{
	if (!load_relaxed(&engine.inbox))
		return false;
	struct chore *oldest = NULL, *next;
	for (struct chore *chore = atomic_exchange(&engine.inbox, NULL); chore; chore = next) {
		next = chore->next;
		chore->next = oldest;
		oldest = chore;
	}
	for (; oldest; oldest = next) {
		next = oldest->next;
		oldest->run(oldest);
	}
	return true;
}

static void take_note(int peer, const struct note *note, const char *bytes)
{
	if (note->kind == NOTE_WANT || note->kind == NOTE_ASK || note->kind == NOTE_CLOSED)
		pairing_take_note(peer, note);
	else if (note->kind == NOTE_PULL)
		sending_take_pull(note);
	else
		receiving_take_note(note, bytes);
}

/* Only when no note is on its way out: the visitor may go on to call MPI itself. */
static bool end_visits(void)
{
	bool any = false;
	for (struct visit **link = &engine.visits, *visit; (visit = *link);)
		if (!wire_has_notes() && visit->is_over()) {
			*link = visit->next;
			sem_post(&visit->over);
			any = true;
		} else {
			link = &visit->next;
		}
	return any;
}

static bool is_busy(void)
{
	return message_count || pairing_awaits_answers() || wire_has_notes() || wire_has_requests();
}

static void offer_core(uint64_t now)
{
	sched_yield();
	if (clock_now() - now > COSTLY_YIELD)
		engine.yields_from = now + PAUSE_IN_YIELDING;
}

static void rest(uint64_t now)
{
	uint64_t idle_for = now - engine.active_at;
	bool has_payloads = messages_have_payloads();
	bool may_yield = now >= engine.yields_from;
	if (idle_for < (has_payloads && may_yield ? SPIN_FOR_PAYLOADS : SPIN_TIME)) {
		if (idle_for < YIELD_AFTER || !may_yield)
			cpu_relax();
		else
			offer_core(now);
		return;
	}
	agreement_watch(now);
	for (struct visit *visit = engine.visits; visit; visit = visit->next)
		vigil_keep(&visit->vigil, now);
	uint64_t nap = has_payloads || idle_for / 8 < SHORTEST_NAP ? SHORTEST_NAP : idle_for / 8;
	atomic_store(&engine.may_sleep, true);
	if (!atomic_load(&engine.inbox) && !atomic_load(&engine.is_stopping))
		parker_sleep(&engine.parker, !is_busy() ? FOREVER : nap < LONGEST_NAP ? nap : LONGEST_NAP);
	atomic_store(&engine.may_sleep, false);
}

static void take_turn(void)
{
	bool worked = do_chores();
	uint64_t now = clock_now();
	wire_flush(now);
	if (is_busy())
		worked |= wire_poll(take_note);
	if (end_visits() || worked)
		engine.active_at = now;
	else
		rest(now);
}

static void *run(void *unused)
{
	pthread_setname_np(pthread_self(), "rill mpi");
	sharpen_timeouts();
	while (!load_relaxed(&engine.is_stopping))
		take_turn();
	return unused;
}

/* ---- Start and stop ---- */

void engine_open(void)
{
	atomic_store(&engine.is_stopping, false);
	wire_open();
	messages_open();
	pairing_open();
}

int engine_start_thread(void)
{
	int error = pthread_create(&engine.thread, NULL, run, NULL);
	engine.has_thread = !error;
	return error ? rill_fail(-EAGAIN, "the system refused a thread for MPI: %s", strerror(error)) : 0;
}

void engine_close(void)
{
	atomic_store(&engine.is_stopping, true);
	parker_wake(&engine.parker);
	if (engine.has_thread)
		pthread_join(engine.thread, NULL);
	engine.has_thread = false;
	pairing_close();
	messages_close();
	wire_close();
}

/* ---- Visits ---- */

static void begin_visit(struct chore *chore)
{
	struct visit *visit = container_of(chore, struct visit, chore);
	if (visit->begin)
		visit->begin(visit->arg);
	if (!visit->is_over) {
		sem_post(&visit->over);
		return;
	}
	visit->next = engine.visits;
	engine.visits = visit;
}

void engine_visit(const char *function, void (*begin)(void *arg), void *arg, bool (*is_over)(void))
{
	struct visit visit = { .chore = { .run = begin_visit },
			       .begin = begin,
			       .arg = arg,
			       .is_over = is_over,
			       .vigil = { .function = function } };
	sem_init(&visit.over, 0, 0);
	engine_post(&visit.chore);
	while (!engine.has_thread && sem_trywait(&visit.over))
		take_turn();
	while (engine.has_thread && sem_wait(&visit.over))
		continue;
	sem_destroy(&visit.over);
}
