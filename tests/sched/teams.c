/* The queues behind work stealing, on their own: rill only says which workers there are. */
#include "../../schedulers/teams.h"
#include "support/test.h"
#include "support/threads.h"

#include <stdlib.h>

enum { JOBS = 200000 };

static void take_one(void *teams)
{
	ck_assert_ptr_nonnull(teams_pop(teams, 0));
}

/* Nothing would wake it for them, however long the first job runs. */
TEST(no_worker_may_sleep_while_another_moves_jobs_out_of_the_inbox)
{
	struct teams *teams;
	struct test_thread mover;
	rill_job *jobs = calloc(JOBS, sizeof *jobs);
	ck_assert_ptr_nonnull(jobs);
	start_cpus(2);
	assert_ok(teams_start(&teams, false));
	for (size_t i = 0; i < JOBS; i++) {
		jobs[i].nodes = node_mask(RILL_HOST);
		teams_push(teams, &jobs[i], -1, RILL_HOST, TEAM_ONLY);
	}
	bool may_sleep = false;
	start_thread(&mover, take_one, teams);
	wait_until((may_sleep |= teams_may_sleep(teams, 1)) || mover.finished);
	join_thread(&mover);
	ck_assert(!may_sleep);
	teams_stop(teams);
	free(jobs);
	stop_rill();
}
