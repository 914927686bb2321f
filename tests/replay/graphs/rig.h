/* What the tests of graphs share. A process takes seconds to start on a real GPU, so a test tries many
 * things. */
#ifndef RILL_TESTS_REPLAY_GRAPHS_RIG_H
#define RILL_TESTS_REPLAY_GRAPHS_RIG_H

#include "device/support/gpus.h"

enum { COUNT = 1000 };

/* update_codelet, with RILL_CAPTURABLE and for devices only. */
extern const rill_codelet capturable_update;

/* A task like update_task()'s, with another codelet. */
void submit_with(const rill_codelet *codelet, rill_place place, rill_data *out, rill_data *in,
		 struct step step);
#define submit_capturable(out, in, step) submit_with(&capturable_update, ON_GPU(0), out, in, step)

rill_recording *end_recording(void);

/* A temporary of COUNT ints that all have that value. */
rill_data *filled_with(int value);

/* What the counters of graphs, and those of tasks and evictions, have gained since the last call. */
rill_stats gains(void);

/* Replays, waits, and returns gains(). */
rill_stats replay_and_count(rill_recording *recording);

#define assert_graphs(stats, launches, instantiations, updates, captures)                                    \
	do {                                                                                                 \
		rill_stats stats_ = (stats);                                                                 \
		ck_assert_msg(!stats_.graph_fallbacks, "it fell back: %s", stats_.fallback_reason);          \
		ck_assert_int_eq(stats_.graph_launches, launches);                                           \
		ck_assert_int_eq(stats_.graph_instantiations, instantiations);                               \
		ck_assert_int_eq(stats_.graph_updates, updates);                                             \
		ck_assert_int_eq(stats_.captured_tasks, captures);                                           \
	} while (0)

#endif
