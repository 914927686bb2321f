/* A stream of new tasks never keeps an older one of the same priority waiting for ever. */
#include "support/tasks.h"
#include "support/threads.h"

enum { MOST_POLLS = 5000, WARM_POLLS = 40 };

struct poller {
	rill_use use;
	bool is_long;
	atomic_bool is_submitted; /* the task that it waits for */
	atomic_int polls, awaited_runs;
};

static int poll_cpu(const rill_call *call);
static const rill_codelet poll_again = { .name = "poll", .cpu = poll_cpu };

static int poll_cpu(const rill_call *call)
{
	struct poller *poller = pointer_arg(call);
	if (poller->is_long)
		usleep(100);
	if (poller->awaited_runs || ++poller->polls == MOST_POLLS)
		return 0;
	wait_until(poller->polls != WARM_POLLS || poller->is_submitted);
	return try_submit(.codelet = &poll_again, .uses = { poller->use }, POINTER_ARG(poller));
}

static void submit_awaited(struct poller *poller)
{
	wait_until(poller->polls == WARM_POLLS);
	submit(.codelet = &count_run, POINTER_ARG(&poller->awaited_runs));
	poller->is_submitted = true;
}

struct errand {
	struct poller *poller;
	struct gate gate;
	bool submits;
};

static int stay_busy_cpu(const rill_call *call)
{
	struct errand *errand = pointer_arg(call);
	errand->gate.reached = true;
	if (errand->submits)
		submit_awaited(errand->poller);
	pass_gate(&errand->gate);
	return 0;
}

/* The polls are ready at once or follow each other, and are short or long enough to be ranked. What they wait
 * for comes from the program, or from the only other worker, which stays busy. */
TEST_EACH(a_task_that_submits_itself_again_lets_the_others_run, 8 * POLICY_COUNT)
{
	static const rill_codelet stay_busy = { .name = "busy", .cpu = stay_busy_cpu };
	int way = _i / POLICY_COUNT;
	start_policy(_i % POLICY_COUNT, 2);
	struct poller poller = { .is_long = way & 1 };
	struct errand other = { .poller = &poller, .submits = way & 2 };
	if (way & 4)
		poller.use = (rill_use){ register_int(NULL, "x"), RILL_W };
	submit(.codelet = &stay_busy, POINTER_ARG(&other), .place = { RILL_ON_WORKER, 1 });
	wait_until(other.gate.reached);
	submit(.codelet = &poll_again, .uses = { poller.use }, POINTER_ARG(&poller));
	if (!other.submits)
		submit_awaited(&poller);
	wait_until(poller.awaited_runs);
	other.gate.open = true;
	stop_rill();
	ck_assert_int_lt(poller.polls, MOST_POLLS);
}

static int poll_in_place_cpu(const rill_call *call)
{
	static const rill_codelet again = { .name = "poll in place", .cpu = poll_in_place_cpu };
	struct poller *poller = pointer_arg(call);
	if (poller->awaited_runs || ++poller->polls == MOST_POLLS)
		return 0;
	wait_until(poller->polls != WARM_POLLS || poller->is_submitted);
	return try_submit(.codelet = &again, .uses = { poller->use }, POINTER_ARG(poller),
			  .place = { RILL_ON_WORKER, 0 });
}

TEST_EACH(so_does_one_that_is_placed_on_the_only_worker, 2 * POLICY_COUNT)
{
	static const rill_codelet first = { .name = "first poll", .cpu = poll_in_place_cpu };
	start_policy(_i % POLICY_COUNT, 1);
	struct poller poller = { 0 };
	if (_i / POLICY_COUNT)
		poller.use = (rill_use){ register_int(NULL, "x"), RILL_W };
	submit(.codelet = &first, .uses = { poller.use }, POINTER_ARG(&poller));
	submit_awaited(&poller);
	stop_rill();
	ck_assert_int_lt(poller.polls, MOST_POLLS);
}
