/* rill_complete_after(). */
#include "support/tasks.h"
#include "support/threads.h"

#include <stdlib.h>

struct postponed {
	rill_event *event;
	atomic_bool called;
	atomic_int releases;
};

static int postpone_cpu(const rill_call *call)
{
	struct postponed *postponed = pointer_arg(call);
	assert_fails(rill_complete_after(call, NULL), -EINVAL, "event");
	assert_ok(rill_complete_after(call, postponed->event));
	assert_fails(rill_complete_after(call, postponed->event), -EBUSY, "already");
	*int_at(call, 0) += 1;
	postponed->called = true;
	return 0;
}

static void count_release(int status, void *arg)
{
	(void)status;
	(*(struct postponed **)arg)->releases++;
}

static const rill_codelet postpone = { .name = "postpone", .cpu = postpone_cpu, .release = count_release };

TEST_EACH(a_task_completes_after_its_event, 2)
{
	int value = 0, status = _i ? TEST_FAILURE : 0;
	atomic_int successors = 0;
	struct outcome outcome = { 0 };
	start_cpus(1);
	struct postponed postponed = { .event = new_event() };
	rill_data *data = register_int(&value, "value");
	rill_event *done = new_event();
	submit(.codelet = &postpone, .uses = { { data, RILL_RW } }, POINTER_ARG(&postponed),
	       .callback = note_outcome, .callback_arg = &outcome, .done = done);
	submit(.codelet = &count_run, .uses = { { data, RILL_R } }, POINTER_ARG(&successors));
	wait_until(postponed.called);
	let_ready_tasks_run();
	ck_assert(!successors && !outcome.calls && !postponed.releases && !rill_event_has_fired(done));

	assert_ok(rill_event_trigger(postponed.event, status, NULL));
	rill_event_destroy(postponed.event);
	ck_assert_int_eq(finish_event(done), status);
	ck_assert_int_eq(rill_wait_all(), status);
	ck_assert(successors == !status && outcome.calls == 1 && outcome.status == status &&
		  postponed.releases == 1);
	ck_assert_int_eq(rill_unregister(data), status);
	stop_rill();
}

TEST(an_event_that_has_fired_postpones_nothing)
{
	int value = 0;
	start_cpus(2);
	struct postponed postponed = { .event = new_event() };
	assert_ok(rill_event_trigger(postponed.event, 0, NULL));
	rill_data *data = register_int(&value, "value");
	for (int i = 0; i < 100; i++)
		submit(.codelet = &postpone, .uses = { { data, RILL_RW } }, POINTER_ARG(&postponed));
	ck_assert_int_eq(read_int(data), 100);
	rill_event_destroy(postponed.event);
	stop_rill();
	ck_assert_int_eq(postponed.releases, 100);
}

TEST(a_postponed_task_gives_up_its_turn)
{
	int value = 0;
	start_cpus(1);
	struct postponed postponed = { .event = new_event() };
	rill_data *data = register_int(&value, "value");
	submit(.codelet = &postpone, .uses = { { data, RILL_COMMUTE } }, POINTER_ARG(&postponed));
	wait_until(postponed.called);
	submit(.codelet = &do_nothing, .uses = { { data, RILL_COMMUTE } }, .done = postponed.event);
	ck_assert_int_eq(read_int(data), 1);
	rill_event_destroy(postponed.event);
	stop_rill();
}

TEST(a_postponed_task_that_fails_takes_another_turn_to_mark_its_data)
{
	int value = 0;
	struct gate gate = { 0 };
	start_cpus(2);
	struct postponed postponed = { .event = new_event() };
	rill_data *data = register_int(&value, "value");
	rill_event *done = new_event();
	submit(.codelet = &postpone, .uses = { { data, RILL_COMMUTE } }, POINTER_ARG(&postponed),
	       .done = done);
	wait_until(postponed.called);
	hold_worker(&gate, data, RILL_COMMUTE);
	assert_ok(rill_event_trigger(postponed.event, TEST_FAILURE, NULL));
	let_ready_tasks_run();
	let_ready_tasks_run();
	ck_assert(!rill_event_has_fired(done));
	gate.open = true;
	ck_assert_int_eq(finish_event(done), TEST_FAILURE);
	ck_assert_int_eq(rill_wait_data(data), TEST_FAILURE);
	submit(.codelet = &do_nothing, .uses = { { data, RILL_UNORDERED_W } });
	assert_ok(rill_unregister(data));
	rill_event_destroy(postponed.event);
	stop_rill();
}

static void wait_for_all(void *unused)
{
	(void)unused;
	assert_ok(rill_wait_all());
}

TEST(the_stall_report_names_a_postponed_task)
{
	int value = 0;
	struct test_thread thread;
	setenv("RILL_STALL_AFTER", "0.05", 1);
	start_cpus(1);
	struct postponed postponed = { .event = new_event() };
	submit(.codelet = &postpone, .uses = { { register_int(&value, "value"), RILL_RW } },
	       POINTER_ARG(&postponed));
	capture_stderr();
	start_thread(&thread, wait_for_all, NULL);
	wait_until(strstr(captured_stderr(), "\"postpone\" has run, and completes after an event"));
	assert_fails(rill_complete_after(&(rill_call){ 0 }, postponed.event), -EPERM, "only the codelet");
	assert_ok(rill_event_trigger(postponed.event, 0, NULL));
	join_thread(&thread);
	restore_stderr();
	rill_event_destroy(postponed.event);
	stop_rill();
}
