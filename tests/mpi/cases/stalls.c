/* Waits that would never end, and waits that only look so. */
#include "mpi/cases/cases.h"
#include "support/occurrences.h"

#include <pthread.h>
#include <stdatomic.h>

#define STALL_AFTER 0.002

static rill_data *filled(size_t count, const char *name, long value)
{
	rill_data *data = vector(count, name);
	submit_here(.codelet = &set, .uses = { { data, RILL_W } }, VALUE(value));
	return data;
}

/* The stall reports are of no interest. */
static void start_impatient(void)
{
	capture_stderr();
	start(.stall_after = STALL_AFTER);
}

CASE(a_receive_that_no_rank_will_send_for_fails_the_wait)
{
	start_impatient();
	rill_data *data = vector(SMALL, "halo"), *later = filled(SMALL, NULL, rank);
	if (rank == 1)
		assert_ok(rill_mpi_receive(data, 2, 41, NULL));
	/* These have their partners, or may yet find them. */
	assert_ok(rank != 1 ? 0 : rill_mpi_send(data, 3, 5, NULL));
	assert_ok(rank != 3 ? 0 : rill_mpi_receive(data, 1, 5, NULL));
	assert_ok(rank != 2 ? 0 : rill_mpi_send(later, 1, 42, NULL));
	assert_fails(rill_mpi_wait_all(), -EPROTO, "rank 1 waits for data \"halo\" with tag 41 from rank 2");
	if (rank == 1) {
		assert_ok(rill_mpi_receive(later, 2, 42, NULL));
		assert_equal(value_here(later), 2);
	}
	stop();
	restore_stderr();
}

CASE(a_large_send_that_no_rank_will_receive_fails_the_shutdown)
{
	start_impatient();
	if (rank == 3)
		assert_ok(rill_mpi_send(filled(LARGE, "tile", 1), 0, 9, NULL));
	assert_fails(rill_mpi_shutdown(), -EPROTO, "rank 3 has sent data \"tile\" with tag 9 to rank 0");
	assert_equal(rill_mpi_size(), 0);
	restore_stderr();
}

CASE(all_ranks_may_be_stuck_at_once)
{
	start_impatient();
	assert_ok(rill_mpi_receive(vector(LARGE, NULL), (rank + 1) % RANKS, 7, NULL));
	assert_fails(rill_mpi_wait_all(), -EPROTO, "tag 7", "no send for it");
	stop();
	restore_stderr();
}

static int dawdle(const rill_call *call)
{
	(void)call;
	usleep((useconds_t)(10 * STALL_AFTER * 1e6));
	return 0;
}

static void pass_on(int status, void *data)
{
	assert_ok(status);
	assert_ok(rank + 1 == RANKS ? 0 : rill_mpi_send(data, rank + 1, 0, NULL));
}

CASE(a_send_that_a_callback_has_yet_to_make_is_waited_for)
{
	static const rill_codelet slow = { .name = "slow", .cpu = dawdle };
	start_impatient();
	rill_data *data = filled(LARGE, NULL, 10 + rank);
	assert_ok(rank ? rill_mpi_receive(data, rank - 1, 0, NULL) : 0);
	submit_here(.codelet = &slow, .uses = { { data, RILL_R } }, .callback = pass_on,
		    .callback_arg = data);
	assert_ok(rill_mpi_wait_all());
	assert_equal(value_here(data), 10);
	stop();
	restore_stderr();
}

/* The other ranks stay away until one of two threads has been refused. */
static void *wait_beside_another(void *unused)
{
	int status = rill_mpi_wait_all();
	if (status) {
		assert_fails(status, -EBUSY, "another thread");
		barrier();
	}
	return unused;
}

CASE(one_thread_at_a_time_waits_for_all_ranks)
{
	pthread_t thread;
	start();
	if (rank == 0) {
		assert_ok(pthread_create(&thread, NULL, wait_beside_another, NULL));
		wait_beside_another(NULL);
		assert_ok(pthread_join(thread, NULL));
	} else {
		barrier();
		assert_ok(rill_mpi_wait_all());
	}
	stop();
}

/* ---- Reports ---- */

/* The other ranks stay away until rank 0, which waits meanwhile, has printed the text. */
static void *admit_others_after(void *text)
{
	wait_until(strstr(captured_stderr(), text));
	barrier();
	return NULL;
}

static pthread_t keep_others_away_until(const char *text)
{
	pthread_t thread = pthread_self();
	if (rank == 0)
		assert_ok(pthread_create(&thread, NULL, admit_others_after, (void *)text));
	else
		barrier();
	return thread;
}

static void end_keeping_away(pthread_t thread)
{
	assert_ok(rank ? 0 : pthread_join(thread, NULL));
}

/* Once it is buffered, such a send is no task of the core's. */
static void stall_on_small_sends(int (*wait)(void), const char *heading)
{
	enum { SENDS = 11 };
	rill_data *data[SENDS];
	start_impatient();
	for (int i = 0; i < SENDS; i++)
		set_value(data[i] = distributed(SMALL, 0, 700 + (uint64_t)i), i);
	pthread_t thread = keep_others_away_until("the ranks' calls differ");
	for (int i = 0; i < SENDS; i++)
		assert_ok(rill_mpi_fetch(data[i], 2));
	assert_ok(wait());
	end_keeping_away(thread);
	if (rank == 0) {
		const char *report = captured_stderr();
		assert_contains(report, "keeps waiting (unfinished messages: 11)", "and 3 more");
		assert_equal(occurrences(report, heading), 1);
		assert_equal(occurrences(report, "rank 0 has sent the data with id 7"), 8);
		assert_equal(occurrences(report, " to rank 2, which has not reached its receive"), 8);
	}
	assert_true(rank != 2 || value_here(data[SENDS - 1]) == SENDS - 1);
	stop();
	restore_stderr();
}

CASE(a_local_wait_for_a_small_value_that_is_not_wanted_says_so)
{
	stall_on_small_sends(rill_mpi_wait_local, "rill_mpi_wait_local() on rank 0 has waited 2 ms");
}

CASE(a_wait_of_all_ranks_for_such_a_value_says_so_too)
{
	stall_on_small_sends(rill_mpi_wait_all, "rill_mpi_wait_all() on rank 0 has waited 2 ms");
}

static void stall_on_rank_0(void)
{
	rill_data *data = distributed(SMALL, 1, 0);
	pthread_t thread = keep_others_away_until("rill_wait_all() on rank 0 has waited 2 ms");
	set_value(data, 6);
	assert_ok(rill_mpi_fetch(data, 0));
	assert_ok(rill_mpi_wait_local());
	end_keeping_away(thread);
	assert_true(rank || value_here(data) == 6);
	stop();
	restore_stderr();
}

CASE(a_stall_report_names_its_rank)
{
	start_impatient();
	stall_on_rank_0();
}

CASE(a_stall_report_names_its_rank_if_rill_was_started_first)
{
	rill_config config = plain((rill_config){ .model_dir = "off", .stall_after = STALL_AFTER });
	capture_stderr();
	assert_ok(rill_init(&config));
	assert_ok(rill_mpi_init(MPI_COMM_WORLD, NULL, 0));
	stall_on_rank_0();
	assert_ok(rill_shutdown());
}

CASE(the_watchdog_goes_on_while_rill_is_paused)
{
	capture_stderr();
	start(.watchdog = 0.02);
	pthread_t thread = keep_others_away_until("watchdog: rill_mpi_wait_all() on rank 0 has waited ");
	assert_ok(rill_pause());
	assert_ok(rill_mpi_wait_all());
	end_keeping_away(thread);
	assert_ok(rill_resume());
	stop();
	restore_stderr();
}

/* The start may have waited for them too, and have said so. */
CASE(a_wait_for_the_other_ranks_is_for_the_watchdog_and_no_stall)
{
	static const char heading[] = "watchdog: rill_mpi_shutdown() on rank 0 has waited ";
	capture_stderr();
	start(.stall_after = STALL_AFTER, .watchdog = 0.02);
	pthread_t thread = keep_others_away_until(heading);
	stop();
	end_keeping_away(thread);
	if (rank == 0)
		assert_contains(strstr(captured_stderr(), heading), " for the other ranks to catch up");
	assert_true(!strstr(captured_stderr(), "nothing running"));
	restore_stderr();
}

/* ---- Throttling ---- */

static atomic_int submissions;
static atomic_bool has_got_through;

/* Ends once a call of its own has come and gone during one submission. */
static int call_while_throttled(const rill_call *call)
{
	rill_mpi_data_info info;
	for (int before = -1; before != submissions;) {
		before = submissions;
		usleep(20000);
		assert_ok(rill_mpi_get_data(*(rill_data *const *)call->arg, 0, &info));
	}
	has_got_through = true;
	return 0;
}

/* A throttled submitter goes on for 256 tasks after 1 s, and again after 2 s, and so on. */
CASE(a_throttled_submitter_keeps_no_worker_out)
{
	static const rill_codelet caller = { .name = "caller", .cpu = call_while_throttled };
	start(.max_pending = 16);
	rill_data *data = filled(SMALL, NULL, 0);
	submit_here(.codelet = &caller, .uses = { { data, RILL_RW } }, RILL_ARG(data));
	for (; !has_got_through; submissions++) {
		assert_between(submissions, 0, 6 * 256);
		submit_on(rank, .codelet = &add, .uses = { { data, RILL_RW } }, VALUE(1));
	}
	assert_equal(value_here(data), submissions);
	stop();
}
