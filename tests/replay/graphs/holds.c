/* A segment waits for all of its data, which must not stall a program that holds some. */
#include "rig.h"

/* Two independent tasks. */
static rill_recording *record_pair(rill_data *first, rill_data *second, rill_data *input)
{
	assert_ok(rill_recording_begin());
	submit_capturable(first, NULL, ADD(1));
	submit_capturable(second, input, ADD(0));
	return end_recording();
}

/* The second task waits for the hold, in one way or another. It is a graph again afterwards. */
static void first_task_runs_while_held(rill_data *held, rill_data *second, rill_data *input, int sum)
{
	rill_data *first = filled_with(0);
	rill_recording *recording = record_pair(first, second, input);

	assert_ok(rill_replay(recording));
	assert_data(first, 1, 0);
	assert_ok(rill_release(held));
	ck_assert_int_eq(replay_and_count(recording).graph_launches, 1);
	assert_data(first, 2, 0);
	assert_data(second, sum, 0);
	rill_recording_destroy(recording);
}

static rill_data *acquired(rill_data *data, rill_access access)
{
	assert_ok(rill_acquire(data, access, NULL));
	return data;
}

static void holding_its_data(void)
{
	rill_data *output = acquired(filled_with(0), RILL_R);
	first_task_runs_while_held(output, output, filled_with(5), 10);

	rill_data *input = acquired(filled_with(5), RILL_RW);
	first_task_runs_while_held(input, filled_with(0), input, 10);
}

static void holding_an_input_that_awaits_a_write(void)
{
	rill_data *input = acquired(filled_with(5), RILL_R);

	submit_update(ON_CPU, input, NULL, ADD(1));
	first_task_runs_while_held(input, filled_with(0), input, 12);
}

static void holding_what_an_input_is_made_from(void)
{
	rill_data *input = filled_with(0), *source = acquired(filled_with(5), RILL_RW);

	submit_update(ON_CPU, input, source, FILL(0));
	first_task_runs_while_held(source, filled_with(0), input, 10);
}

static void holding_a_part_of_its_data(void)
{
	rill_data *input = filled_with(5), *halves[2];

	assert_ok(rill_partition(input, 0, 2, NULL, halves));
	first_task_runs_while_held(acquired(halves[1], RILL_RW), filled_with(0), input, 10);
}

static void holds_that_are_in_no_way_leave_the_graph_alone(void)
{
	rill_data *first = filled_with(0), *second = filled_with(0), *input = filled_with(5);
	rill_data *apart = acquired(filled_with(0), RILL_RW);
	rill_recording *recording = record_pair(first, second, input);

	assert_ok(rill_acquire_on(input, 1, RILL_R, NULL));
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(replay_and_count(recording).graph_launches, 1);
	assert_data(second, 10, 0);
	assert_ok(rill_release(input));
	assert_ok(rill_release(apart));
	rill_recording_destroy(recording);
}

static void ignore_outcome(int status, void *arg)
{
	(void)status, (void)arg;
}

static void a_callback_keeps_a_task_that_awaits_an_event_apart(void)
{
	rill_data *first = filled_with(0), *second = filled_with(0), *input = filled_with(5);
	struct step step = ADD(1);
	rill_task arrival = update_task(ON_CPU, input, NULL, &step);
	rill_task consumer = update_task(ON_GPU(0), second, input, &step);
	rill_event *event;

	assert_ok(rill_event_create(&event));
	arrival.after = &event;
	arrival.after_count = 1;
	consumer.codelet = &capturable_update;
	consumer.callback = ignore_outcome;
	assert_ok(rill_recording_begin());
	submit_capturable(first, NULL, ADD(1));
	assert_ok(rill_submit(&consumer));
	rill_recording *recording = end_recording();

	assert_ok(rill_submit(&arrival));
	assert_ok(rill_replay(recording));
	assert_data(first, 1, 0);
	assert_ok(rill_event_trigger(event, 0, NULL));
	assert_data(second, 7, 0);
	rill_event_destroy(event);
	rill_recording_destroy(recording);
}

TEST(a_hold_stalls_only_the_tasks_that_it_would_stall_if_submitted)
{
	start_gpus(.ncuda = 1);
	holding_its_data();
	holding_an_input_that_awaits_a_write();
	holding_what_an_input_is_made_from();
	holding_a_part_of_its_data();
	holds_that_are_in_no_way_leave_the_graph_alone();
	a_callback_keeps_a_task_that_awaits_an_event_apart();
	stop_gpus();
}
