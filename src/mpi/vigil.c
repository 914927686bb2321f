#include "mpi/vigil.h"

#include "base/text.h"
#include "mpi/message.h"
#include <stdio.h>

enum { MOST_LISTED = 8 };

static bool list_send(struct single *single, void *arg)
{
	size_t *count = arg;
	if (single->is_send && !single->address.is_explicit && ++*count <= MOST_LISTED)
		fprintf(stderr, "rill:   rank %d has sent %s to rank %d, which has not reached its receive\n",
			world.rank, message_label(container_of(single, struct message, single)).text,
			single->address.peer);
	return false;
}

static void tell_of_messages(void)
{
	size_t count = 0;
	matching_sweep(list_send, &count);
	if (count > MOST_LISTED)
		fprintf(stderr, "rill:   and %zu more\n", count - MOST_LISTED);
	if (count)
		fputs("rill:   unless that rank is only late, the ranks' calls differ, as when one leaves "
		      "out a task that writes data of which it has a copy\n",
		      stderr);
}

static void tell_of_stall(const char *function, double seconds, size_t unfinished)
{
	fprintf(stderr,
		"rill: %s() on rank %d has waited %s with nothing running, and keeps waiting "
		"(unfinished messages: %zu)\n",
		function, world.rank, duration_text(seconds).text, unfinished);
	tell_of_messages();
}

static void tell_watchdog(const char *function, double seconds, size_t unfinished)
{
	fprintf(stderr, "rill: watchdog: %s() on rank %d has waited %s for %s\n", function, world.rank,
		duration_text(seconds).text, unfinished ? "its messages" : "the other ranks to catch up");
	tell_of_messages();
}

/* A rank that only waits for the others is not stalled: one of them may well be writing the results. If that
 * one is stuck in rill, it says so itself. */
static void watch_for_stall(struct vigil *vigil, const rill_activity *activity, uint64_t now)
{
	size_t unfinished = messages_count_awaited();
	if (!unfinished || vigil->has_told_of_stall ||
	    (double)(now - vigil->idle_since) < activity->stall_after * 1e9)
		return;
	vigil->has_told_of_stall = true;
	tell_of_stall(vigil->function, activity->stall_after, unfinished);
}

static void keep_watchdog(struct vigil *vigil, uint64_t period, uint64_t now)
{
	uint64_t periods = period ? (now - vigil->unwatched_since) / period : 0;
	if (periods <= vigil->periods_told)
		return;
	vigil->periods_told = periods;
	tell_watchdog(vigil->function, (double)(periods * period) / 1e9, messages_count_awaited());
}

void vigil_keep(struct vigil *vigil, uint64_t now)
{
	rill_activity activity;
	if (rill_get_activity(&activity))
		return;
	uint64_t mark = 1 + activity.changes + counters.sent + counters.received;
	bool has_progressed = mark != vigil->mark;
	vigil->mark = mark;
	if (has_progressed || !activity.is_idle || messages_have_payloads())
		vigil->idle_since = now;
	if (has_progressed || rill_unfinished_count()) {
		vigil->unwatched_since = now;
		vigil->periods_told = 0;
	}
	watch_for_stall(vigil, &activity, now);
	keep_watchdog(vigil, (uint64_t)(activity.watchdog * 1e9), now);
}
