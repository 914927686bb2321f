/* How the default policy chooses between CPUs and a GPU. The tests dictate the timings and hold the fake's
 * clock, so nothing depends on how long anything really takes. */
#include "rig.h"

enum { SMALL = 64, LARGE = 1 << 20 };

static rill_data *start_with_block(size_t bytes)
{
	start_machine(.ncpu = 2, .ncuda = 1);
	return new_block(bytes);
}

static void submit_probe(struct probe *probe, rill_data *data, int priority)
{
	submit(.codelet = &on_either, .uses = { { data, RILL_R } }, POINTER_ARG(probe), .priority = priority);
}

static void finish(void)
{
	fake_cuda_resume();
	stop_rill();
}

TEST_EACH(an_unmeasured_codelet_starts_on_the_gpu, 2)
{
	struct probe probe = { .nanoseconds = MILLISECOND };
	rill_data *data = start_with_block(SMALL);
	if (_i)
		occupy_gpu(SECOND);
	submit_probe(&probe, data, 0);
	finish();
	ck_assert_int_eq(probe.runs_on[1], 1);
}

/* With this much data, a CPU is guessed to take 64 ms. */
TEST_EACH(a_cpu_is_tried_only_with_slack_for_a_pessimistic_guess, 3)
{
	static const uint64_t slack[] = { 0, 40 * MILLISECOND, 100 * MILLISECOND };
	struct probe probe = { .nanoseconds = MILLISECOND };
	rill_data *data = start_with_block(LARGE);
	teach(&on_either, data, RILL_CUDA, MILLISECOND);
	if (slack[_i])
		occupy_gpu(slack[_i]);
	submit_probe(&probe, data, 0);
	finish();
	ck_assert_int_eq(probe.runs_on[RILL_HOST], _i == 2);
}

TEST(one_task_at_a_time_tries_a_cpu)
{
	struct probe probe = { .nanoseconds = MILLISECOND };
	struct gate gates[2] = { 0 };
	rill_data *data = start_with_block(LARGE);
	teach(&on_either, data, RILL_CUDA, MILLISECOND);
	occupy_gpu(SECOND);
	for (int i = 0; i < 2; i++)
		hold_worker(&gates[i], NULL, 0);
	for (int i = 0; i < 10; i++)
		submit_probe(&probe, data, 0);
	fake_cuda_resume();
	wait_until(probe.runs_on[1] == 9);
	gates[0].open = gates[1].open = true;
	stop_rill();
	ck_assert_int_eq(probe.runs_on[RILL_HOST], 1);
}

static int take_long(const rill_call *call)
{
	(void)call;
	return usleep(5000);
}

TEST_EACH(a_short_task_does_not_wait_for_cpus_that_are_all_in_long_ones, 2)
{
	struct probe probe = { 0 };
	struct gate gates[2] = { 0 };
	rill_data *data = start_with_block(SMALL);
	teach(&on_either, data, RILL_CPU, MICROSECOND);
	teach(&on_either, data, RILL_CUDA, 20 * MICROSECOND);
	assert_ok(rill_run_on_workers((rill_place){ RILL_ON_KIND, RILL_CPU }, take_long, NULL));
	for (int i = 0; i <= _i; i++)
		hold_worker(&gates[i], NULL, 0);
	submit_probe(&probe, data, 0);
	gates[0].open = gates[1].open = true;
	stop_rill();
	ck_assert_int_eq(probe.runs_on[_i ? 1 : RILL_HOST], 1);
}

/* Nothing is taught here. No CPU could be as slow as the kernel. */
TEST(a_codelet_that_is_faster_on_cpus_moves_there)
{
	struct probe first = { .nanoseconds = 100 * SECOND }, later = first;
	rill_data *data = start_with_block(SMALL);
	for (int round = 0; !first.runs_on[RILL_HOST]; round++) {
		ck_assert_int_lt(round, 20);
		for (int i = 0; i < 20; i++)
			submit_probe(&first, data, 0);
		assert_ok(rill_wait_all());
	}
	ck_assert_int_gt(first.runs_on[1], 0);
	for (int i = 0; i < 100; i++)
		submit_probe(&later, data, 0);
	stop_rill();
	ck_assert_int_eq(later.runs_on[RILL_HOST], 100);
}

/* A chain leaves no slack, so the trial is paid for by the time spent on the GPU. */
TEST(a_chain_that_is_faster_on_cpus_moves_there_in_the_end)
{
	struct probe probe = { .nanoseconds = 100 * SECOND };
	rill_data *data = start_with_block(SMALL);
	for (int i = 0; i < 600; i++) {
		submit(.codelet = &on_either, .uses = { { data, RILL_RW } }, POINTER_ARG(&probe));
		assert_ok(rill_wait_all());
	}
	stop_rill();
	ck_assert_int_gt(probe.runs_on[1], 100);
	ck_assert_int_gt(probe.runs_on[RILL_HOST], 300);
}

/* The GPU has a second of work waiting, which only an urgent task gets ahead of. */
TEST_EACH(a_slow_cpu_takes_no_critical_task, 2)
{
	bool critical = _i;
	struct probe waiting = { .nanoseconds = 10 * MILLISECOND }, probe = { .nanoseconds = MILLISECOND };
	rill_data *data = start_with_block(SMALL);
	teach(&on_either, data, RILL_CUDA, MILLISECOND);
	teach(&on_either, data, RILL_CPU, 100 * MILLISECOND);
	teach(&on_gpu, NULL, RILL_CUDA, waiting.nanoseconds);
	occupy_gpu(10 * MILLISECOND);
	for (int i = 0; i < 100; i++)
		submit(.codelet = &on_gpu, POINTER_ARG(&waiting), .priority = 5);
	wait_until(rill_job_backlog(&(rill_job){ 0 }, 1).all == 1010 * MILLISECOND);
	submit_probe(&probe, data, critical ? 9 : 1);
	finish();
	ck_assert_int_eq(probe.runs_on[RILL_HOST], !critical);
}

/* The same with no priorities: what makes a task critical is the chain that waits for it. */
TEST_EACH(a_slow_cpu_takes_no_task_of_the_critical_path, 2)
{
	bool critical = _i;
	struct probe other = { .nanoseconds = 10 * MILLISECOND }, probe = { .nanoseconds = MILLISECOND };
	struct gate gate = { 0 };
	rill_data *data = start_with_block(SMALL), *side = new_block(SMALL);
	rill_event *go = new_event();
	teach(&on_either, data, RILL_CUDA, MILLISECOND);
	teach(&on_either, data, RILL_CPU, 100 * MILLISECOND);
	teach(&on_gpu, data, RILL_CUDA, other.nanoseconds);
	assert_ok(rill_pause());
	submit(.codelet = &on_gpu, .uses = { { data, RILL_RW }, { side, RILL_RW } }, POINTER_ARG(&other));
	for (int i = 0; i < 100; i++)
		submit(.codelet = &on_gpu, .uses = { { side, RILL_R } }, POINTER_ARG(&other), .after = &go,
		       .after_count = 1);
	submit(.codelet = &wait_at_gate, .uses = { { data, RILL_RW } }, POINTER_ARG(&gate));
	submit_probe(&probe, data, 0);
	for (int i = 0; critical && i < 10; i++)
		submit(.codelet = &on_gpu, .uses = { { data, RILL_RW } }, POINTER_ARG(&other));
	assert_ok(rill_resume());

	wait_until(gate.reached);
	occupy_gpu(10 * MILLISECOND);
	assert_ok(rill_event_trigger(go, 0, NULL));
	rill_event_destroy(go);
	wait_until(rill_job_backlog(&(rill_job){ 0 }, 1).all == 1010 * MILLISECOND);
	gate.open = true;
	wait_until(probe.turn || rill_job_backlog(&(rill_job){ 0 }, 1).all > 1010 * MILLISECOND);
	finish();
	ck_assert_int_eq(probe.runs_on[RILL_HOST], !critical);
}

TEST_EACH(one_wild_timing_does_not_drive_work_off_the_gpu, SERIES_LENGTH)
{
	struct probe probe = { .nanoseconds = MILLISECOND };
	rill_data *data = start_with_block(SMALL);
	teach(&on_either, data, RILL_CPU, 10 * MILLISECOND);
	for (int i = 0; i < _i; i++)
		timings_record(timings_of(&on_either, data, RILL_CUDA), MILLISECOND, 0);
	timings_record(timings_of(&on_either, data, RILL_CUDA), 100 * SECOND, 0);
	for (int i = 0; i < 10; i++) {
		submit_probe(&probe, data, 0);
		assert_ok(rill_wait_all());
	}
	stop_rill();
	ck_assert_int_eq(probe.runs_on[1], 10);
}

TEST(a_transfer_counts_against_the_gpu)
{
	struct probe near = { 0 }, far = { 0 };
	rill_data *here = start_with_block(LARGE), *there = new_block(LARGE);
	teach(&on_either, here, RILL_CUDA, MILLISECOND);
	teach(&on_either, here, RILL_CPU, MILLISECOND + 10 * MICROSECOND);
	assert_ok(rill_prefetch(there, 1, RILL_R));
	assert_ok(rill_wait_all());
	assert_ok(rill_pause());
	submit_probe(&far, here, 0);
	submit_probe(&near, there, 0);
	stop_rill();
	ck_assert_int_eq(far.runs_on[RILL_HOST], 1);
	ck_assert_int_eq(near.runs_on[1], 1);
}

/* ---- Jobs whose placement is put off ---- */

enum { PLAIN, PAUSED, FAILING, LOST_DEVICE, NO_CPU, ENDING_COUNT };

/* An unmeasured job waits for its timings while the GPU is busy, and here they may never come. */
TEST_EACH(an_undecided_job_is_never_stranded, ENDING_COUNT)
{
	enum { JOBS = 60 };
	struct probe probe = { .nanoseconds = MILLISECOND, .status = _i == FAILING ? TEST_FAILURE : 0 };
	struct outcome outcome = { 0 };
	start_machine(.ncpu = _i == NO_CPU ? RILL_NONE : 2, .ncuda = _i == NO_CPU ? 2 : 1);
	occupy_gpu(SECOND);
	for (int i = 0; i < JOBS; i++)
		submit(.codelet = &on_either, POINTER_ARG(&probe), .callback = note_outcome,
		       .callback_arg = &outcome);
	if (_i != NO_CPU)
		ck_assert_int_eq(probe.turn, 0);
	if (_i == PAUSED)
		assert_ok(rill_pause());
	if (_i == LOST_DEVICE)
		fake_cuda_fail_call("cudaEventQuery", 1);
	fake_cuda_resume();
	if (_i == PAUSED) {
		wait_until(rill_unfinished_count() == JOBS);
		wait_until_workers_sleep();
		assert_ok(rill_resume());
	}
	ck_assert_int_eq(rill_wait_all(), _i == FAILING ? TEST_FAILURE : _i == LOST_DEVICE ? -EIO : 0);
	ck_assert_int_eq(outcome.calls, JOBS);
	rill_shutdown();
}

/* The job that was to find out the CPU's time fails, or is skipped. Another must get its turn. */
TEST_EACH(a_trial_that_gives_no_timing_is_repeated, 2)
{
	struct probe doomed = { .status = TEST_FAILURE }, probe = { .nanoseconds = MILLISECOND };
	rill_data *data = start_with_block(SMALL), *spoilt = new_block(SMALL);
	teach(&on_either, data, RILL_CUDA, MILLISECOND);
	occupy_gpu(SECOND);
	if (_i)
		submit_failure(spoilt, RILL_RW);
	rill_event *done = new_event();
	submit(.codelet = &on_either, .uses = { { spoilt, RILL_R } }, POINTER_ARG(&doomed), .done = done);
	ck_assert_int_eq(finish_event(done), TEST_FAILURE);
	submit_probe(&probe, data, 0);
	fake_cuda_resume();
	rill_shutdown();
	ck_assert_int_eq(probe.runs_on[RILL_HOST], 1);
}
