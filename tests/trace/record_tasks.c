/* What the trace says of tasks, threads and data on the host. */
#include "records.h"
#include "support/tasks.h"

#include <stdlib.h>
#include <unistd.h>

#define start_traced(...)                                                                                    \
	start_rill(.ncuda = RILL_NONE, .nopencl = RILL_NONE, .bind = RILL_OFF, .trace = TRACE_PATH,          \
		   __VA_ARGS__)

static void stop_and_load(void)
{
	stop_rill();
	load_records(TRACE_PATH);
}

static uint64_t time_of(const char *task, enum trace_type type)
{
	const struct trace_step *step = step_of(task_named(task), type);

	ck_assert_msg(step, "%s has no record of type %d", task, type);
	return step->head.time;
}

TEST(the_machine_is_described)
{
	size_t named = 0, settings = 0;

	start_traced(.ncpu = 2, .sched = "eager");
	stop_and_load();
	ck_assert_uint_eq(count_records(TRACE_NODE), 1);
	ck_assert_uint_eq(count_records(TRACE_WORKER), 2);
	for_each_record(thread, trace_thread, TRACE_THREAD) named +=
		thread->head.detail == TRACE_WORKER_THREAD &&
		text_is(thread + 1, thread->name_length, thread->worker ? "cpu1" : "cpu0");
	for_each_record(setting, trace_setting, TRACE_SETTING) settings +=
		text_is(setting + 1, setting->name_length + setting->value_length, "RILL_SCHEDeager");
	ck_assert_uint_eq(named, 2);
	ck_assert_uint_eq(settings, 1);
}

TEST(a_task_is_submitted_ready_started_and_ended)
{
	int value = 0;

	start_traced(.ncpu = 2);
	rill_data *data = register_int(&value, "x \"</script>");
	assert_ok(rill_pause());
	submit(.codelet = &do_nothing, .uses = { { data, RILL_RW } }, .name = "writer", .priority = -3);
	submit(.codelet = &do_nothing, .uses = { { data, RILL_R } }, .name = "reader");
	assert_ok(rill_resume());
	stop_and_load();

	const struct trace_submit *writer = task_named("writer"), *reader = task_named("reader");
	ck_assert_int_eq((int32_t)writer->head.detail, -3);
	ck_assert(writer->kind == TRACE_TASK_CODELET && writer->kinds_able == 1 << RILL_CPU &&
		  writer->use_count == 1);
	ck_assert(text_is(uses_of(writer) + 1, writer->codelet_length, do_nothing.name));
	ck_assert_uint_eq(uses_of(writer)->data, data_named("x \"</script>"));
	ck_assert(uses_of(writer)->access == RILL_RW && uses_of(writer)->order[0] == TRACE_WRITER);
	ck_assert(uses_of(reader)->access == RILL_R && uses_of(reader)->order[0] == TRACE_READER);
	uint64_t times[] = { writer->head.time,
			     time_of("writer", TRACE_READY),
			     reader->head.time,
			     time_of("writer", TRACE_START),
			     time_of("writer", TRACE_END),
			     time_of("reader", TRACE_READY),
			     time_of("reader", TRACE_START),
			     time_of("reader", TRACE_END) };
	for (int i = 1; i < LENGTH(times); i++)
		ck_assert_uint_le(times[i - 1], times[i]);
	ck_assert(!step_of(writer, TRACE_PASSED));
}

static int by_value(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

TEST(no_task_is_lost_and_no_number_is_used_twice)
{
	enum { TASKS = 5000 };
	static uint64_t numbers[TASKS];
	size_t count = 0;

	start_traced(.ncpu = 2, .max_pending = 64);
	for (int i = 0; i < TASKS; i++)
		submit(.codelet = &do_nothing);
	stop_and_load();
	ck_assert_uint_eq(count_records(TRACE_SUBMIT), TASKS);
	ck_assert_uint_eq(count_records(TRACE_START), TASKS);
	ck_assert_uint_eq(count_records(TRACE_END), TASKS);
	for_each_record(task, trace_submit, TRACE_SUBMIT) numbers[count++] = task->task;
	qsort(numbers, TASKS, sizeof *numbers, by_value);
	for (int i = 1; i < TASKS; i++)
		ck_assert(numbers[i - 1] != numbers[i]);
	for_each_record(step, trace_step, TRACE_END)
		ck_assert(bsearch(&step->task, numbers, TASKS, sizeof *numbers, by_value));
}

TEST(a_failed_task_has_its_status_and_a_skipped_one_only_passes)
{
	int value = 0;

	start_traced(.ncpu = 1);
	rill_data *data = register_int(&value, "x");
	submit(.codelet = &always_fail, .uses = { { data, RILL_RW } }, .name = "doomed");
	submit(.codelet = &do_nothing, .uses = { { data, RILL_R } }, .name = "skipped");
	ck_assert_int_eq(rill_wait_all(), TEST_FAILURE);
	submit_set(data, 1);
	stop_and_load();
	ck_assert_int_eq(step_of(task_named("doomed"), TRACE_END)->head.detail, TEST_FAILURE);
	ck_assert(step_of(task_named("skipped"), TRACE_PASSED) &&
		  !step_of(task_named("skipped"), TRACE_START));
}

TEST(an_acquire_passes_when_it_is_released)
{
	int value = 0;
	size_t acquires = 0;

	start_traced(.ncpu = 1);
	rill_data *data = register_int(&value, "x");
	assert_ok(rill_acquire(data, RILL_RW, NULL));
	uint64_t held_until = rill_now();
	assert_ok(rill_release(data));
	stop_and_load();
	for_each_record(task, trace_submit, TRACE_SUBMIT) if (task->kind == TRACE_TASK_ACQUIRE && ++acquires)
		ck_assert_uint_ge(header->origin + step_of(task, TRACE_PASSED)->head.time, held_until);
	ck_assert_uint_eq(acquires, 1);
}

TEST(many_uses_take_several_records)
{
	enum { USES = 2 * TRACE_MOST_USES + 1 };
	static int values[USES];
	static rill_use uses[USES];

	start_traced(.ncpu = 1);
	for (int i = 0; i < USES; i++)
		uses[i] = (rill_use){ register_int(&values[i], i == USES - 1 ? "last" : "other"), RILL_R };
	submit(.codelet = &do_nothing, .more_uses = uses, .more_count = USES, .name = "wide");
	stop_and_load();
	size_t count = task_named("wide")->use_count;
	uint32_t last = 0;
	for_each_record(more, trace_submit, TRACE_MORE_USES)
	{
		ck_assert_uint_eq(more->task, task_named("wide")->task);
		count += more->use_count;
		last = uses_of(more)[more->use_count - 1].data;
	}
	ck_assert_uint_eq(count, USES);
	ck_assert_uint_eq(last, data_named("last"));
}

static uint64_t event_of(enum trace_type type, uint64_t task)
{
	for_each_record(link, trace_event_link, type) if (link->task == task) return link->event;
	ck_abort_msg("there is no such record of type %d", type);
	return 0;
}

TEST(events_link_tasks_even_after_they_have_fired)
{
	start_traced(.ncpu = 1);
	rill_event *done = new_event(), *signal = new_event();
	submit(.codelet = &do_nothing, .name = "first", .done = done);
	assert_ok(rill_event_wait(done));
	submit(.codelet = &do_nothing, .name = "second", .after = &done, .after_count = 1);
	submit(.codelet = &do_nothing, .name = "third", .after = &signal, .after_count = 1);
	assert_ok(rill_event_trigger(signal, 0, NULL));
	rill_event_destroy(done);
	rill_event_destroy(signal);
	stop_and_load();
	ck_assert_uint_eq(event_of(TRACE_FIRES, task_named("first")->task),
			  event_of(TRACE_AFTER, task_named("second")->task));
	ck_assert_uint_eq(event_of(TRACE_FIRES, 0), event_of(TRACE_AFTER, task_named("third")->task));
	ck_assert_uint_ne(event_of(TRACE_FIRES, 0), event_of(TRACE_FIRES, task_named("first")->task));
}

TEST(commuting_and_unordered_uses_share_their_places)
{
	int value = 0;

	start_traced(.ncpu = 1);
	rill_data *data = register_int(&value, "x");
	submit(.codelet = &do_nothing, .uses = { { data, RILL_COMMUTE } }, .name = "commutes");
	submit(.codelet = &do_nothing, .uses = { { data, RILL_UNORDERED_RW } }, .name = "unordered");
	stop_and_load();
	const struct trace_use *commutes = uses_of(task_named("commutes")),
			       *unordered = uses_of(task_named("unordered"));
	ck_assert(commutes->order[0] == TRACE_READER && commutes->order[1] == TRACE_APART);
	ck_assert(unordered->order[0] == TRACE_APART && unordered->order[1] == TRACE_READER);
}

TEST(every_task_of_a_replay_starts_under_a_submitted_number)
{
	enum { REPLAYS = 3, STEPS = 4 };
	int values[2] = { 0 };
	rill_recording *recording;

	start_traced(.ncpu = 1);
	rill_data *a = register_int(&values[0], "a"), *b = register_int(&values[1], "b");
	assert_ok(rill_recording_begin());
	for (int i = 1; i < STEPS; i++)
		submit_add(a, i);
	submit_copy(a, b);
	assert_ok(rill_recording_end(&recording));
	for (int i = 0; i < REPLAYS; i++)
		assert_ok(rill_replay(recording));
	rill_recording_destroy(recording);
	stop_and_load();
	size_t starts = 0;
	for_each_record(task, trace_submit, TRACE_SUBMIT) for (size_t i = 0; i < record_count; i++) starts +=
		records[i].record->type == TRACE_START &&
		((const struct trace_step *)records[i].record)->task == task->task;
	ck_assert_uint_eq(starts, (size_t)REPLAYS * STEPS);
}

static int nap(const rill_call *call)
{
	(void)call;
	return usleep(2000);
}

TEST(waits_throttling_and_idleness_are_spans)
{
	const rill_codelet napping = { .cpu = nap };
	int open[TRACE_SPAN_ITERATION + 1] = { 0 };

	start_traced(.ncpu = 1, .max_pending = 2);
	while (!count_texts(TRACE_SPAN_BEGIN, TRACE_SPAN_THROTTLE, "RILL_MAX_PENDING")) {
		for (int i = 0; i < 4; i++)
			submit(.codelet = &napping);
		assert_ok(rill_wait_all());
		load_records(TRACE_PATH);
	}
	stop_and_load();
	ck_assert_uint_gt(count_texts(TRACE_SPAN_BEGIN, TRACE_SPAN_WAIT, "rill_wait_all"), 0);
	for (size_t i = 0; i < record_count; i++) {
		const struct trace_record *record = records[i].record;

		if (record->type == TRACE_SPAN_BEGIN)
			ck_assert_int_eq(++open[record->detail], 1);
		else if (record->type == TRACE_SPAN_END)
			ck_assert_int_eq(--open[record->detail], 0);
		else if (record->type == TRACE_START)
			ck_assert_int_eq(open[TRACE_SPAN_IDLE], 0);
	}
	ck_assert(!open[TRACE_SPAN_WAIT] && !open[TRACE_SPAN_THROTTLE]);
}

static int touch(const rill_call *call)
{
	*int_at(call, 0) = 1;
	return 0;
}

TEST(spills_are_evictions_and_copies_with_the_disk)
{
	enum { BLOCKS = 6, BYTES = 256 << 10, LIMIT = 2 * BYTES };
	const rill_codelet toucher = { .cpu = touch };
	rill_data *blocks[BLOCKS];
	rill_link_info out, in;
	uint64_t written = 0, read = 0, peak = 0;

	start_traced(.ncpu = 1, .host_limit = LIMIT, .spill_dir = scratch_path(""));
	for (int i = 0; i < BLOCKS; i++) {
		assert_ok(rill_register(&blocks[i], rill_vector(NULL, BYTES, 1)));
		submit(.codelet = &toucher, .uses = { { blocks[i], RILL_W } });
	}
	assert_ok(rill_wait_all());
	for (int i = 0; i < BLOCKS; i++)
		submit(.codelet = &do_nothing, .uses = { { blocks[i], RILL_R } });
	assert_ok(rill_wait_all());
	assert_ok(rill_get_link(RILL_HOST, RILL_DISK, &out));
	assert_ok(rill_get_link(RILL_DISK, RILL_HOST, &in));
	stop_and_load();
	for_each_record(copy, trace_copy, TRACE_COPY)
	{
		ck_assert(!copy->head.detail && copy->head.time <= copy->end);
		ck_assert_int_eq(copy->route, copy->to == TRACE_DISK ? RILL_ROUTE_WRITE : RILL_ROUTE_READ);
		*(copy->to == TRACE_DISK ? &written : &read) += copy->bytes;
	}
	for_each_record(memory, trace_memory, TRACE_MEMORY) peak = memory->used > peak ? memory->used : peak;
	ck_assert(in.bytes && written >= out.bytes && read >= in.bytes);
	ck_assert_uint_ge(count_records(TRACE_EVICT), BLOCKS - LIMIT / BYTES);
	ck_assert(peak >= BYTES && peak <= LIMIT);
}
