/* A policy of the user's own, behind rill_sched.h. */
#include "support/tasks.h"
#include "support/threads.h"

#include <limits.h>
#include <rill_sched.h>
#include <stdlib.h>

/* A stack of jobs, with knobs for the tests to turn. */
static struct stack {
	pthread_mutex_t lock;
	rill_job *top;
	int starts, stops, workers_at_start, pushes, last_pusher;
	void (*inspect)(const rill_job *job);
	atomic_int only_worker; /* or -1 */
	atomic_int refusals;    /* of pop(), still to come */
	atomic_int keeps;
} stack;

static int start(void **state)
{
	rill_node_info host;
	assert_ok(rill_get_node(RILL_HOST, &host));
	stack.workers_at_start = host.worker_count;
	stack.starts++;
	*state = &stack;
	return 0;
}

static void stop(void *state)
{
	((struct stack *)state)->stops++;
}

static void push(void *state, rill_job *job, int worker)
{
	struct stack *self = state;
	pthread_mutex_lock(&self->lock);
	if (self->inspect)
		self->inspect(job);
	job->next = self->top;
	self->top = job;
	self->pushes++;
	self->last_pusher = worker;
	pthread_mutex_unlock(&self->lock);
	if (self->only_worker >= 0)
		rill_worker_wake(self->only_worker);
}

static rill_job *pop(void *state, int worker)
{
	struct stack *self = state;
	if (self->only_worker >= 0 && worker != self->only_worker)
		return NULL;
	pthread_mutex_lock(&self->lock);
	rill_job *job = self->top;
	if (job && self->refusals > 0) {
		self->refusals--;
		job = NULL;
	} else if (job) {
		self->top = job->next;
	}
	pthread_mutex_unlock(&self->lock);
	return job;
}

static rill_scheduler policy;

static void reset_policy(void)
{
	stack = (struct stack){ .lock = PTHREAD_MUTEX_INITIALIZER, .only_worker = -1 };
	policy = (rill_scheduler){ .name = "stack", .start = start, .stop = stop, .push = push, .pop = pop };
}

static int try_to_start(int workers)
{
	return rill_init(&(rill_config){ .ncpu = workers,
					 .ncuda = RILL_NONE,
					 .bind = RILL_OFF,
					 .sched = "eager",
					 .scheduler = &policy });
}

TEST(the_policy_decides_the_order)
{
	struct gate gates[3] = { 0 };
	reset_policy();
	assert_ok(try_to_start(1));
	hold_worker(&gates[0], NULL, 0);
	submit(.codelet = &wait_at_gate, POINTER_ARG(&gates[1]), .priority = 9);
	submit(.codelet = &wait_at_gate, POINTER_ARG(&gates[2]));
	gates[0].open = true;
	wait_until(gates[1].reached || gates[2].reached);
	ck_assert(!gates[1].reached);
	gates[1].open = gates[2].open = true;
	stop_rill();
}

TEST(the_policy_is_started_and_stopped_once)
{
	reset_policy();
	assert_ok(try_to_start(3));
	ck_assert_int_eq(stack.workers_at_start, 3);
	ck_assert_int_eq(stack.stops, 0);
	stop_rill();
	ck_assert_int_eq(stack.starts, 1);
	ck_assert_int_eq(stack.stops, 1);
}

static void wait_for_all(void *unused)
{
	(void)unused;
	assert_ok(rill_wait_all());
}

TEST(a_stall_names_the_policy_that_keeps_a_task_as_it_was_called_at_the_start)
{
	char name[] = "hoarder";
	struct test_thread waiter;
	reset_policy();
	policy.name = name;
	setenv("RILL_STALL_AFTER", "2 ms", 1);
	assert_ok(try_to_start(1));
	name[0] = '\0';
	capture_stderr();
	stack.refusals = INT_MAX;
	submit(.codelet = &do_nothing);
	start_thread(&waiter, wait_for_all, NULL);
	wait_until(strstr(captured_stderr(), "the scheduler \"hoarder\" has not given it to a worker"));
	pthread_mutex_lock(&stack.lock);
	stack.refusals = 0;
	pthread_mutex_unlock(&stack.lock);
	rill_worker_wake(0);
	join_thread(&waiter);
	stop_rill();
	restore_stderr();
}

static int refuse_to_start(void **state)
{
	(void)state;
	return rill_fail(-ENOMEM, "no room for the queues");
}

TEST(a_policy_that_is_incomplete_or_cannot_start_fails_the_start)
{
	reset_policy();
	policy.start = refuse_to_start;
	assert_fails(try_to_start(2), -ENOMEM, "stack", "no room for the queues");
	ck_assert_int_eq(stack.stops, 0);
	reset_policy();
	policy.push = NULL;
	assert_fails(try_to_start(2), -EINVAL, "push");
	reset_policy();
	policy.pop = NULL;
	assert_fails(try_to_start(2), -EINVAL, "pop");
	reset_policy();
	assert_ok(try_to_start(2));
	stop_rill();
}

static void inspect_job(const rill_job *job)
{
	static uint64_t last_order;
	ck_assert(stack.pushes == 0 || job->order > last_order);
	last_order = job->order;
	ck_assert_str_eq(rill_job_name(job), stack.pushes == 0 ? "nothing" : "second");
	ck_assert_int_eq(job->priority, -4);
	ck_assert_uint_eq(job->nodes, 1U << RILL_HOST);
	ck_assert(rill_job_runs_on(job, 0) && rill_job_runs_on(job, 1));
	ck_assert_uint_eq(rill_job_bytes(job), sizeof(double[2][3]) + sizeof(int));
	ck_assert_uint_eq(rill_job_bytes_on(job, RILL_HOST), rill_job_bytes(job));
}

TEST(a_job_describes_its_task)
{
	double cells[12] = { 0 };
	int home = 0;
	rill_data *matrix;
	reset_policy();
	stack.inspect = inspect_job;
	assert_ok(try_to_start(2));
	assert_ok(rill_register(&matrix, rill_matrix(cells, 2, 3, 4, sizeof *cells)));
	rill_data *x = register_int(&home, "x");
	for (int i = 0; i < 2; i++)
		submit(.codelet = &do_nothing, .uses = { { matrix, RILL_R }, { x, RILL_R }, { x, RILL_R } },
		       .priority = -4, .name = i ? "second" : NULL);
	stop_rill();
	ck_assert_int_eq(stack.pushes, 2);
	ck_assert_int_eq(stack.last_pusher, -1);
}

TEST(tasks_placed_on_a_worker_never_reach_the_policy)
{
	struct gate gate = { 0 };
	reset_policy();
	assert_ok(try_to_start(2));
	rill_data *x = register_int(NULL, "x");
	submit(.codelet = &wait_at_gate, .uses = { { x, RILL_W } }, POINTER_ARG(&gate),
	       .place = { RILL_ON_WORKER, 1 });
	submit_set(x, 1);
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(stack.pushes, 1);
	ck_assert_int_eq(stack.last_pusher, 1);
}

TEST(a_policy_may_reserve_jobs_for_one_worker)
{
	rill_worker_info chosen;
	reset_policy();
	stack.only_worker = 2;
	assert_ok(try_to_start(4));
	for (int i = 0; i < 50; i++) {
		let_ready_tasks_run();
		usleep(20 * i); /* so that some pushes find the worker asleep */
	}
	assert_ok(rill_wait_all());
	assert_ok(rill_get_worker(2, &chosen));
	ck_assert_uint_eq(chosen.tasks, 50);
	stop_rill();
}

static int sleep_then_ask_cpu(const rill_call *call)
{
	usleep(100);
	*(uint64_t *)pointer_arg(call) = rill_worker_grain(call->worker);
	return 0;
}

TEST(a_workers_grain_rises_to_the_length_of_its_codelets)
{
	static const rill_codelet sleep_then_ask = { .name = "sleep", .cpu = sleep_then_ask_cpu };
	uint64_t nanoseconds = 0;
	start_cpus(1);
	for (int i = 0; i < 100; i++)
		submit(.codelet = &sleep_then_ask, POINTER_ARG(&nanoseconds));
	stop_rill();
	ck_assert_uint_gt(nanoseconds, 50000);
}

static bool keep_urgent(void *state, rill_job *job, int worker)
{
	ck_assert_int_eq(worker, rill_current_worker());
	((struct stack *)state)->keeps++;
	return job->priority > 0;
}

TEST(a_kept_job_skips_the_queue)
{
	struct gate gate = { 0 };
	atomic_int runs = 0;
	reset_policy();
	policy.keep = keep_urgent;
	assert_ok(try_to_start(2));
	rill_data *x = register_int(NULL, "x");
	hold_worker(&gate, x, RILL_W);
	for (int i = 0; i < 10; i++)
		submit(.codelet = &count_run, .uses = { { x, RILL_RW } }, POINTER_ARG(&runs),
		       .priority = i < 7);
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(runs, 10);
	ck_assert_int_eq(stack.keeps, 10);
	ck_assert_int_eq(stack.pushes, 1 + 3);
}

static bool is_empty(void *state, int worker)
{
	(void)worker;
	struct stack *self = state;
	pthread_mutex_lock(&self->lock);
	bool empty = !self->top;
	pthread_mutex_unlock(&self->lock);
	return empty;
}

TEST(a_policy_that_holds_a_job_back_is_asked_again)
{
	reset_policy();
	policy.may_sleep = is_empty;
	stack.refusals = 600;
	assert_ok(try_to_start(2));
	let_ready_tasks_run();
	stop_rill();
	ck_assert_int_eq(stack.refusals, 0);
}
