#include "starpu/fixture.h"
#include "support/threads.h"

static int count_call(const rill_call *call)
{
	atomic_fetch_add(*(atomic_int *const *)call->arg, 1);
	return 0;
}

static void submit_counting(atomic_int *calls)
{
	static const rill_codelet codelet = { .name = "count", .cpu = count_call };
	assert_ok(rill_submit(&(rill_task){ .codelet = &codelet, RILL_ARG(calls) }));
}

TEST(the_last_shutdown_stops_what_the_first_init_started)
{
	ck_assert(!starpu_is_initialized());
	start_starpu(3);
	start_starpu(1);
	starpu_shutdown();
	ck_assert(starpu_is_initialized());
	ck_assert_int_eq(rill_worker_count(), 3);
	stop_starpu();
	ck_assert(!starpu_is_initialized());
	start_starpu(1);
	ck_assert_int_eq(rill_worker_count(), 1);
	stop_starpu();
}

static void init_by_default(void *unused)
{
	(void)unused;
	assert_ok(starpu_initialize(NULL, NULL, NULL));
	ck_assert_int_eq(rill_worker_count(), 2);
}

static void shut_down(void *unused)
{
	(void)unused;
	starpu_shutdown();
}

TEST(threads_may_start_and_stop_at_once)
{
	setenv("STARPU_NCPU", "2", 1);
	setenv("STARPU_NCUDA", "0", 1);
	run_in_threads(5, init_by_default, NULL);
	run_in_threads(4, shut_down, NULL);
	ck_assert(starpu_is_initialized());
	stop_starpu();
}

static void wait_for_init(void *unused)
{
	(void)unused;
	starpu_wait_initialized();
	ck_assert(starpu_is_initialized());
}

TEST(a_thread_may_wait_for_another_to_start)
{
	struct test_thread thread;
	start_thread(&thread, wait_for_init, NULL);
	wait_until_blocked(&thread);
	start_starpu(1);
	join_thread(&thread);
	stop_starpu();
}

TEST(no_worker_is_enodev_and_leaves_nothing_running)
{
	struct starpu_conf conf;
	assert_ok(starpu_conf_init(&conf));
	assert_ok(starpu_conf_noworker(&conf));
	assert_fails(starpu_init(&conf), -ENODEV, "no worker");
	ck_assert(!starpu_is_initialized());
	start_starpu(1);
	stop_starpu();
}

TEST(a_conf_that_cannot_be_honoured_is_refused_by_name)
{
	struct starpu_conf conf = { .ncpus = 1 };
	assert_fails(starpu_init(&conf), -EINVAL, "starpu_conf_init()");
	assert_ok(starpu_conf_init(&conf));
	conf.sched_policy = (struct starpu_sched_policy *)&conf;
	assert_fails(starpu_init(&conf), -EINVAL, "starpu_conf.sched_policy");
	assert_ok(starpu_conf_init(&conf));
	conf.n_not_launched_drivers = 1;
	assert_fails(starpu_init(&conf), -EINVAL, "starpu_conf.not_launched_drivers");
	assert_ok(starpu_conf_init(&conf));
	conf.ncpus = STARPU_MAXCPUS + 1;
	assert_fails(starpu_init(&conf), -EINVAL, "ncpus is 513", "0 to 512");
	assert_fails(starpu_conf_init(NULL), -EINVAL, "NULL");
}

static unsigned workers_seen;

static void note_workers(unsigned context)
{
	ck_assert_uint_eq(context, 0);
	workers_seen = starpu_worker_get_count();
}

TEST(the_policy_callback_sees_the_workers)
{
	struct starpu_conf conf;
	assert_ok(starpu_conf_init(&conf));
	assert_ok(starpu_conf_noworker(&conf));
	conf.ncpus = 3;
	conf.sched_policy_callback = note_workers;
	assert_ok(starpu_init(&conf));
	ck_assert_uint_eq(workers_seen, 3);
	stop_starpu();
}

TEST(calls_out_of_turn_say_so)
{
	assert_prints(starpu_shutdown(), "starpu_shutdown", "call starpu_init() first");
	assert_prints(starpu_pause(), "starpu_pause", "call starpu_init() first");
	start_starpu(1);
	assert_prints(starpu_resume(), "no starpu_pause() to end");
	assert_prints(starpu_execute_on_each_worker(shut_down, NULL, STARPU_CPU), "starpu_shutdown",
		      "blocks");
	ck_assert(starpu_is_initialized());
	stop_starpu();
}

TEST(pauses_nest_and_shutdown_ends_them)
{
	atomic_int calls = 0;
	start_starpu(2);
	starpu_pause();
	starpu_pause();
	submit_counting(&calls);
	starpu_resume();
	ck_assert(starpu_is_paused());
	starpu_usleep(20000);
	ck_assert_int_eq(calls, 0);
	starpu_resume();
	ck_assert(!starpu_is_paused());
	wait_until(calls == 1);
	starpu_pause();
	submit_counting(&calls);
	stop_starpu();
	ck_assert_int_eq(calls, 2);
	ck_assert(!starpu_is_paused());
}

TEST(a_paused_program_may_submit_past_the_window)
{
	atomic_int calls = 0;
	setenv("RILL_MAX_PENDING", "16", 1);
	start_starpu(2);
	starpu_pause();
	for (int i = 0; i < 1000; i++)
		submit_counting(&calls);
	starpu_resume();
	stop_starpu();
	ck_assert_int_eq(calls, 1000);
}

static int nested_inits;

static void init_again(unsigned context)
{
	(void)context;
	starpu_wait_initialized();
	assert_ok(starpu_init(NULL));
	starpu_shutdown();
	nested_inits++;
}

TEST(the_policy_callback_may_nest_an_init)
{
	struct starpu_conf conf;
	assert_ok(starpu_conf_init(&conf));
	conf.ncpus = 1;
	conf.ncuda = 0;
	conf.sched_policy_callback = init_again;
	assert_ok(starpu_init(&conf));
	ck_assert_int_eq(nested_inits, 1);
	stop_starpu();
}
