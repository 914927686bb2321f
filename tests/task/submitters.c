/* Submission from many threads, and from inside tasks. */
#include "support/tasks.h"
#include "support/threads.h"

enum { THREADS = 6, ROUNDS = 500, ACCOUNTS = 5 };

struct bank {
	int balances[ACCOUNTS];
	rill_data *accounts[ACCOUNTS];
	atomic_int next_thread;
};

static int transfer_cpu(const rill_call *call)
{
	*int_at(call, 0) -= 1;
	*int_at(call, 1) += 1;
	return 0;
}

static int audit_cpu(const rill_call *call)
{
	int sum = 0;
	for (size_t i = 0; i < call->count; i++)
		sum += *int_at(call, i);
	return sum == 0 ? 0 : rill_fail(1, "the audit saw half a transfer");
}

/* Threads name the same handles in opposite orders, so a submission that is not atomic makes a cycle. */
static void move_money(void *arg)
{
	static const rill_codelet transfer = { .name = "transfer", .cpu = transfer_cpu };
	static const rill_codelet audit = { .name = "audit", .cpu = audit_cpu };
	struct bank *bank = arg;
	int thread = bank->next_thread++, from = thread % ACCOUNTS, to = ACCOUNTS - 1 - from;
	rill_use all[ACCOUNTS];
	for (int i = 0; i < ACCOUNTS; i++)
		all[i] = (rill_use){ bank->accounts[(i + thread) % ACCOUNTS], RILL_R };
	for (int i = 0; i < ROUNDS; i++) {
		submit(.codelet = &transfer,
		       .uses = { { bank->accounts[from], RILL_RW }, { bank->accounts[to], RILL_RW } });
		submit(.codelet = &audit, .more_uses = all, .more_count = ACCOUNTS);
	}
}

TEST_EACH(threads_submit_on_shared_handles, POLICY_COUNT)
{
	static const int expected[ACCOUNTS] = { -ROUNDS, 0, 0, 0, ROUNDS };
	struct bank bank = { 0 };
	start_policy(_i, 3);
	for (int i = 0; i < ACCOUNTS; i++)
		bank.accounts[i] = register_int(&bank.balances[i], "account");
	run_in_threads(THREADS, move_money, &bank);
	stop_rill();
	ck_assert_mem_eq(bank.balances, expected, sizeof expected);
}

static void use_own_data(void *unused)
{
	(void)unused;
	for (int round = 0; round < 20; round++) {
		int home = round;
		rill_data *data = register_int(&home, "own");
		for (int i = 0; i < 20; i++)
			submit_add(data, 1);
		assert_ok(round % 2 ? rill_wait_all() : rill_wait_data(data));
		assert_ok(rill_unregister(data));
		ck_assert_int_eq(home, round + 20);
	}
}

TEST_EACH(threads_register_submit_and_wait_side_by_side, POLICY_COUNT)
{
	start_policy(_i, 3);
	run_in_threads(THREADS, use_own_data, NULL);
	stop_rill();
}

static void add_ten_times(void *data)
{
	for (int i = 0; i < 10; i++)
		submit_add(data, 1);
}

TEST(tasks_outlive_the_threads_that_submitted_them)
{
	struct gate gate = { 0 };
	int home = 0;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	hold_worker(&gate, x, RILL_RW);
	for (int i = 0; i < 100; i++)
		run_in_threads(2, add_ten_times, x);
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(home, 2000);
}

TEST_EACH(a_codelet_or_callback_may_submit, WORKER_CONTEXT_COUNT)
{
	int home = 0;
	start_cpus(1);
	rill_data *x = register_int(&home, "x");
	run_on_worker(_i, add_ten_times, x);
	ck_assert_int_eq(read_int(x), 10);
	stop_rill();
}

struct branch {
	atomic_int *leaves;
	int depth;
};

static int branch_cpu(const rill_call *call);
static const rill_codelet grow = { .name = "branch", .cpu = branch_cpu };

static int branch_cpu(const rill_call *call)
{
	struct branch branch = *(const struct branch *)call->arg;
	if (branch.depth-- == 0)
		atomic_fetch_add(branch.leaves, 1);
	else
		for (int i = 0; i < 2; i++)
			submit(.codelet = &grow, RILL_ARG(branch));
	return 0;
}

TEST_EACH(the_wait_for_all_takes_in_the_tasks_of_tasks, POLICY_COUNT)
{
	start_policy(_i, 4);
	for (int depth = 0; depth <= 12; depth++) {
		atomic_int leaves = 0;
		struct branch root = { &leaves, depth };
		submit(.codelet = &grow, RILL_ARG(root));
		assert_ok(rill_wait_all());
		ck_assert_int_eq(leaves, 1 << depth);
	}
	stop_rill();
}

static int submit_then_double_cpu(const rill_call *call)
{
	submit_add(pointer_arg(call), 1);
	*int_at(call, 0) *= 2;
	return 0;
}

TEST(a_task_submitted_on_its_parents_data_runs_after_the_parent)
{
	static const rill_codelet parent = { .name = "parent", .cpu = submit_then_double_cpu };
	int home = 5;
	start_cpus(2);
	rill_data *x = register_int(&home, "x");
	submit(.codelet = &parent, .uses = { { x, RILL_RW } }, POINTER_ARG(x));
	stop_rill();
	ck_assert_int_eq(home, 11);
}
