/* What the sweep runs. Each workload aims at some features, so that a trial stays short. */
#include "shadow.h"
#include "sweep.h"

#include "base/scratch.h"

#include <fake_cuda.h>
#include <pthread.h>
#include <rill_layout.h>
#include <stdio.h>

enum { ROWS = 16, COLUMNS = 4, TILE_ROWS = 1024, TILE_BYTES = sizeof(int) * TILE_ROWS * COLUMNS };

#define AS(mode, where) ((rill_task){ .uses = { { NULL, mode } }, .place = (where) })

static rill_stats stats(void)
{
	rill_stats now;
	must_succeed(rill_get_stats(&now));
	return now;
}

static struct shadowed *small(enum home home)
{
	return new_data(home, ROWS, COLUMNS);
}

/* Copies in, across and out, both packed and strided. The last result is left to the shutdown. */
static void relay(void)
{
	struct shadowed *padded = small(PADDED), *pinned = small(PINNED), *temporary = small(TEMPORARY);
	hint(rill_set_name, padded, "padded");
	update(ON_GPU(0), padded, NULL, ADD_SLOWLY(1));
	update(ON_GPU(1), temporary, padded, RAMP(10));
	update(ON_GPU(0), pinned, temporary, ADD(100));
	hint(rill_unregister_async, temporary);
	update(ON_CPU, padded, pinned, ADD(1000));
	update(ON_GPU(1), pinned, padded, ADD(0));
	update(ANYWHERE, padded, NULL, ADD(3));
	unregister(padded);
}

SWEEP(start_relay_and_stop, 2)
{
	char folder[256];
	snprintf(folder, sizeof folder, "%s/timings", scratch_root());
	if (!begin(FROM_THE_START, .ncpu = 2, .workers_per_gpu = 2, .bind = RILL_ON, .stats = RILL_ON,
		   .watchdog = 1000, .model_dir = folder, .spill_dir = scratch_root()))
		return;
	relay();
	end();
}

SWEEP(traced_relay, 2)
{
	char path[256];
	snprintf(path, sizeof path, "%s/trace", scratch_root());
	if (!begin(FROM_THE_START, .ncpu = 1, .workers_per_gpu = 1, .trace = path))
		return;
	succeeds(rill_trace_mark("a mark"));
	relay();
	end();
}

SWEEP(relay_in_debug_mode, 2)
{
	if (!begin(FROM_THE_START, .ncpu = 1, .workers_per_gpu = 1, .debug = RILL_ON))
		return;
	relay();
	end();
}

SWEEP(staged_relay, 2)
{
	begin(AFTER_THE_START, .ncpu = 1, .workers_per_gpu = 1, .enable_gpu_direct = RILL_OFF);
	relay();
	end();
}

SWEEP(each_policy, 0)
{
	static const char *const policies[] = { "ws", "prio", "eager" };
	struct shadowed *data = NULL;
	for (int i = 0; i < LENGTH(policies); i++) {
		if (!begin(FROM_THE_START, .ncpu = 2, .ncuda = RILL_NONE, .sched = policies[i]))
			continue;
		data = small(PAGEABLE);
		update(ANYWHERE, data, NULL, ADD(1));
		unregister(data);
		end();
	}
}

SWEEP(parts_and_sums, 2)
{
	begin(AFTER_THE_START, .ncpu = 2, .workers_per_gpu = 1);
	struct shadowed *whole = small(PADDED), *temporary = small(TEMPORARY), *halves[2], *quarters[4],
			*pieces[2];
	bool may_sum = allow_sums(whole);
	cut(whole, 2, halves);
	cut(whole, 4, quarters);
	cut(temporary, 2, pieces);
	hint(rill_prefetch, halves[0], 1, RILL_R);
	update_as(AS(RILL_COMMUTE, ON_GPU(0)), halves[0], NULL, ADD(1));
	update_as(AS(RILL_COMMUTE, ON_CPU), halves[0], NULL, ADD(2));
	for (int node = 0; may_sum && node < 3; node++)
		update_as(AS(RILL_REDUCE, ((rill_place){ RILL_ON_NODE, node })), halves[0], NULL, ADD(10));
	update_as(AS(RILL_SCRATCH, ON_GPU(1)), halves[1], NULL, FILL(-1));
	copy(ON_GPU(1), halves[1], halves[0]);
	hint(rill_wont_use, halves[1]);
	update(ON_GPU(0), quarters[1], quarters[2], ADD(5));
	/* rill lets a task read a temporary of which only a piece was written. The rest is undefined. */
	bool is_filled = update(ON_GPU(1), pieces[0], halves[0], RAMP(1));
	if (update(ON_CPU, pieces[1], halves[1], FILL(2)) && is_filled)
		update(ON_GPU(0), whole, temporary, ADD(1));
	inspect(quarters[3]);
	if (may_sum)
		update_as(AS(RILL_REDUCE, ON_GPU(1)), whole, NULL, ADD(7));
	update(ON_GPU(1), quarters[0], NULL, ADD(9));
	unregister(quarters[0]);
	unregister(whole);
	end();
}

/* The initialiser must run on exactly the elements that have no value. */
SWEEP(blank_parts, 0)
{
	begin(AFTER_THE_START, .ncpu = 1, .ncuda = RILL_NONE);
	struct shadowed *whole = new_data(TEMPORARY, ROWS, 32), *halves[2], *columns[32];
	if (allow_sums(whole)) {
		cut(whole, 2, halves);
		cut(whole, LENGTH(columns), columns);
		update(ON_CPU, whole, NULL, FILL(1));
		for (int i = 0; i < LENGTH(halves); i++)
			if (hint(rill_invalidate, halves[i]))
				update_shadow(halves[i], NULL, FILL(0));
		for (int i = 1; i < LENGTH(columns); i += 2)
			update(ON_CPU, columns[i], NULL, FILL(i));
		for (int i = 0; i < LENGTH(columns); i++)
			inspect(columns[i]);
	}
	unregister(whole);
	end();
}

/* The shutdown has to merge and gather what the program left. */
SWEEP(parts_and_sums_left_to_the_shutdown, 1)
{
	begin(AFTER_THE_START, .ncpu = 1, .workers_per_gpu = 1);
	struct shadowed *whole = small(PADDED), *sum = small(PINNED), *halves[2];
	cut(whole, 2, halves);
	update(ON_GPU(0), halves[0], NULL, ADD(1));
	update(ON_CPU, halves[1], NULL, ADD(2));
	if (allow_sums(sum)) {
		update_as(AS(RILL_REDUCE, ON_GPU(0)), sum, NULL, ADD(3));
		update_as(AS(RILL_REDUCE, ON_CPU), sum, NULL, ADD(4));
	}
	end();
}

/* Long tasks, whose times rill is told, go through the lookahead and get a plan. */
SWEEP(scarce_device, 1)
{
	enum { TILES = 12, ROOM = 4, TASKS = 132 };
	begin(AFTER_THE_START, .ncpu = 1, .workers_per_gpu = 2, .device_limit = (size_t)ROOM * TILE_BYTES);
	struct shadowed *tiles[TILES];
	for (int i = 0; i < TILES; i++)
		tiles[i] = new_data(i % 3 ? PAGEABLE : TEMPORARY, TILE_ROWS, COLUMNS);
	rill_task typical = update_task(ON_GPU(0), tiles[1]->handle, tiles[2]->handle, &ADD(0));
	for (int i = 0; i < 4 && tiles[1]->handle && tiles[2]->handle; i++)
		succeeds(rill_add_timing(&typical, RILL_CUDA, 300000));
	bool paused = succeeds(rill_pause());
	for (int i = 0; i < TILES; i++)
		update(ON_GPU(0), tiles[i], NULL, RAMP(i));
	for (int i = 0; i < TASKS; i++)
		update(ON_GPU(0), tiles[i % TILES], tiles[(i + 1 + i / TILES % 3) % TILES],
		       ((struct step){ .keep = i % 4 == 0, .microseconds = 300 }));
	if (paused)
		must_succeed(rill_resume());
	hint(rill_evict, tiles[0], 1);
	for (int i = 0; i < TILES; i++)
		inspect(tiles[i]);
	expect_coverage(stats().evictions);
	end();
}

SWEEP(spill_and_files, 1)
{
	enum { TILES = 6, ROOM = 3 };
	begin(AFTER_THE_START, .ncpu = 2, .workers_per_gpu = 1, .host_limit = (size_t)ROOM * TILE_BYTES,
	      .device_limit = (size_t)ROOM * TILE_BYTES, .spill_dir = scratch_root());
	struct shadowed *tiles[TILES], *file = new_data(IN_A_FILE, TILE_ROWS, COLUMNS), *halves[2];
	for (int i = 0; i < TILES; i++) {
		tiles[i] = new_data(TEMPORARY, TILE_ROWS, COLUMNS);
		update(i % 3 ? ON_CPU : ON_GPU(0), tiles[i], NULL, RAMP(i));
	}
	for (int i = 0; i < TILES; i++)
		update(i % 2 ? ON_CPU : ON_GPU(0), file, tiles[i], ADD(1));
	cut(file, 2, halves);
	update(ON_GPU(0), halves[0], halves[1], ADD(1));
	hint(rill_evict, tiles[1], RILL_HOST);
	inspect_later(tiles[1]);
	for (int i = 0; i < TILES; i++)
		inspect(tiles[i]);
	unregister(file);
	rill_link_info link;
	expect_coverage(rill_get_link(RILL_DISK, RILL_HOST, &link) == 0 && link.copies > 1);
	end();
}

/* Large enough for the couriers. */
SWEEP(pageable_copies, 1)
{
	begin(AFTER_THE_START, .ncpu = 1, .workers_per_gpu = 1, .copy_threads = 2);
	struct shadowed *packed = new_data(PAGEABLE, 16 << 10, COLUMNS),
			*padded = new_data(PADDED, 16 << 10, COLUMNS);
	update(ON_GPU(0), packed, NULL, ADD(1));
	update(ON_GPU(0), padded, packed, ADD(2));
	inspect(packed);
	unregister(padded);
	expect_coverage(!fake_cuda_get_stats().pageable_copies);
	end();
}

/* The producers are all ready at once, so rill sets some aside. */
SWEEP(short_lived_temporaries, 0)
{
	begin(AFTER_THE_START, .ncpu = 1, .ncuda = RILL_NONE, .sched = "eager");
	struct shadowed *total = new_data(PAGEABLE, (size_t)16 * TILE_ROWS, COLUMNS);
	bool paused = succeeds(rill_pause());
	for (int i = 0; i < 12; i++) {
		struct shadowed *term = new_data(TEMPORARY, total->rows, total->columns);
		update(ON_CPU, term, NULL, FILL(i));
		update(ON_CPU, total, term, ADD(0));
		hint(rill_unregister_async, term);
	}
	if (paused)
		must_succeed(rill_resume());
	unregister(total);
	end();
}

static void there_and_back(rill_data *data, const int *home, size_t count, int expected)
{
	if (succeeds(rill_prefetch(data, 1, RILL_RW)) && succeeds(rill_acquire_on(data, 1, RILL_RW, NULL)))
		must_succeed(rill_release(data));
	bool is_sound = succeeds(rill_unregister(data));
	for (size_t i = 0; is_sound && i < count; i++)
		if (home[i] != expected)
			reject("element %zu came back as %d", i, home[i]);
}

SWEEP(other_layouts, 1)
{
	int values[] = { 7, 7 }, columns[] = { 0, 1 }, row_starts[] = { 0, 1, 2 }, tensor[81] = { 0 };
	rill_csr sparse = { values, columns, row_starts, 2, 2, sizeof(int), sizeof(int) };
	rill_layout strided = { tensor, sizeof(int), 4, RILL_HOST, { 2, 2, 2, 2 }, { 1, 3, 9, 27 } };
	rill_data *data;
	begin(AFTER_THE_START, .ncpu = 1, .workers_per_gpu = 1);
	if (succeeds(rill_register_custom(&data, rill_csr_layout(), &sparse, RILL_HOST)))
		there_and_back(data, values, LENGTH(values), 7);
	if (succeeds(rill_register(&data, strided)))
		there_and_back(data, tensor, LENGTH(tensor), 0);
	void *memory;
	if (succeeds(rill_device_alloc(&memory, sizeof tensor, 1)))
		must_succeed(rill_device_free(memory));
	end();
}

static int fail_on_purpose(const rill_call *call)
{
	(void)call;
	return rill_fail(PLANTED_ERROR, "on purpose");
}

/* Without memory an error may lose its code and its text, but it must still be one. */
static void expect_error(int status, int code)
{
	if (!status)
		reject("error %d was lost", code);
	if (status != code)
		succeeds(status);
}

SWEEP(errors_and_diagnoses, 0)
{
	static const rill_codelet failing = { .name = "failing", .cpu = fail_on_purpose };
	begin(AFTER_THE_START, .ncpu = 1, .ncuda = RILL_NONE);
	struct shadowed *whole = small(PADDED), *held = small(PAGEABLE), *halves[2];
	cut(whole, 2, halves);
	if (update_as((rill_task){ .codelet = &failing }, halves[0], NULL, ADD(1))) {
		expect_error(rill_acquire(whole->handle, RILL_R, NULL), PLANTED_ERROR);
		expect_error(rill_wait_all(), PLANTED_ERROR);
	}
	inspect(halves[1]);
	bool is_mended = update(ON_CPU, whole, NULL, FILL(2));
	if (hint(rill_acquire, held, RILL_RW, NULL)) {
		if (update(ON_CPU, held, NULL, ADD(1)))
			expect_error(rill_wait_all(), -EDEADLK);
		succeeds(rill_print_state(stderr));
		must_succeed(rill_release(held->handle));
	}
	if (is_mended)
		unregister(whole);
	else if (whole->handle)
		rill_unregister(whole->handle);
	unregister(held);
	abandon_shadows();
	end();
}

static int postpone(const rill_call *call)
{
	return rill_complete_after(call, *(rill_event *const *)call->arg);
}

static int stay_idle(const rill_call *call)
{
	(void)call;
	return 0;
}

static void count_call(int status, void *calls)
{
	succeeds(status);
	++*(atomic_int *)calls;
}

static void *finish_elsewhere(void *data)
{
	inspect(data);
	unregister(data);
	return NULL;
}

SWEEP(events_and_acquires, 1)
{
	static const rill_codelet postponed = { .name = "postponed", .cpu = postpone };
	begin(AFTER_THE_START, .ncpu = 2, .workers_per_gpu = 1);
	struct shadowed *first = small(PAGEABLE), *second = small(PINNED), *temporary = small(TEMPORARY);
	rill_event *go = NULL, *done = NULL;
	atomic_int calls = 0;
	int accepted = 0;
	if (succeeds(rill_event_create(&go)) && succeeds(rill_event_create(&done))) {
		rill_task named = { .place = ON_GPU(0),
				    .name = "named",
				    .callback = count_call,
				    .callback_arg = &calls,
				    .done = done,
				    .after = &go,
				    .after_count = 1 };
		accepted = update_as(named, first, NULL, ADD(1));
		update_as((rill_task){ .place = ON_CPU, .after = &done, .after_count = accepted }, second,
			  NULL, ADD(2));
		succeeds(rill_submit(&(rill_task){ &postponed, RILL_ARG(go) }));
		inspect_later(first);
		must_succeed(rill_event_trigger(go, 0, NULL));
		if (accepted)
			succeeds(rill_event_wait(done));
	}
	update(ON_GPU(0), temporary, second, RAMP(0));
	hint(rill_anchor, temporary);
	if (hint(rill_acquire_on, temporary, 1, RILL_R, NULL))
		must_succeed(rill_release(temporary->handle));
	hint(rill_invalidate, temporary);
	update(ON_GPU(0), temporary, first, FILL(3));
	hint(rill_wait_data, temporary);
	succeeds(rill_run_on_workers(ANYWHERE, stay_idle, NULL));

	pthread_t thread;
	if (pthread_create(&thread, NULL, finish_elsewhere, temporary) == 0)
		pthread_join(thread, NULL);
	end();
	rill_event_destroy(go);
	rill_event_destroy(done);
	if (calls != accepted)
		reject("a callback was called %d times, not %d", calls, accepted);
}

/* So many unfinished tasks that the pools grow, at a different kind of call each time. */
SWEEP(long_backlog, 0)
{
	enum { HANDLES = 300, WIDE = 200 };
	static const rill_codelet reader = { .name = "reader", .cpu = stay_idle };
	begin(AFTER_THE_START, .ncpu = 2, .ncuda = RILL_NONE);
	struct shadowed *data[HANDLES], *whole = small(PADDED), *halves[2];
	rill_use uses[WIDE];
	size_t use_count = 0;
	bool may_sum = allow_sums(whole);
	cut(whole, 2, halves);
	bool paused = succeeds(rill_pause());
	for (int i = 0; i < HANDLES; i++) {
		data[i] = new_data(PAGEABLE, ROWS, COLUMNS);
		if (data[i]->handle && use_count < WIDE)
			uses[use_count++] = (rill_use){ data[i]->handle, RILL_R };
		update_as(
			(rill_task){
				.name = "a name that is too long for the room that a task has of its own, "
					"by a margin that no change of that room will take away" },
			data[i], i ? data[i / 8] : NULL, ADD(i));
		if (i % 4 == 0)
			update_as(AS(i % 8 && may_sum ? RILL_REDUCE : RILL_COMMUTE, ANYWHERE),
				  i % 3 ? halves[i % 5 % 2] : whole, NULL, ADD(1));
	}
	succeeds(rill_submit(&(rill_task){ &reader, .more_uses = uses, .more_count = use_count }));
	if (paused)
		must_succeed(rill_resume());
	unregister(whole);
	unregister(data[HANDLES - 1]);
	end();
}

/* ---- Replay ---- */

struct script {
	rill_recording *recording;
	struct line {
		struct shadowed *out, *in;
		struct step step;
	} lines[70];
	int count;
};

static void record(struct script *script, rill_task task, struct line line)
{
	if (update_as(task, line.out, line.in, line.step))
		script->lines[script->count++] = line;
}

static void replay(const struct script *script)
{
	uint64_t begun = stats().replays;
	if (succeeds(rill_replay(script->recording))) {
		for (const struct line *line = script->lines; line < script->lines + script->count; line++)
			update_shadow(line->out, line->in, line->step);
	} else if (stats().replays > begun) {
		/* Only a want of memory stops a replay part of the way. */
		if (!is_short_of(MEMORY))
			reject("a replay was cut short: %s", rill_last_error());
		abandon_shadows();
	}
}

static void rebind(struct script *script, struct shadowed *recorded, struct shadowed *data)
{
	bool is_used = false;
	for (struct line *line = script->lines; line < script->lines + script->count; line++)
		is_used |= line->out == recorded || line->in == recorded;
	if (!is_used || !data->handle ||
	    !succeeds(rill_recording_rebind(script->recording, recorded->handle, data->handle)))
		return;
	for (struct line *line = script->lines; line < script->lines + script->count; line++) {
		line->out = line->out == recorded ? data : line->out;
		line->in = line->in == recorded ? data : line->in;
	}
}

static void nest(struct script *script)
{
	rill_recording *outer;
	if (!succeeds(rill_recording_begin()))
		return;
	bool is_whole = succeeds(rill_replay(script->recording));
	must_succeed(rill_recording_end(&outer));
	rill_recording_destroy(script->recording);
	script->recording = outer;
	script->count = is_whole ? script->count : 0;
}

static void release_nothing(int status, void *arg)
{
	(void)status, (void)arg;
}

static void record_and_replay(rill_task task)
{
	struct shadowed *a = small(PADDED), *b = small(PINNED), *c = small(TEMPORARY), *d = small(PAGEABLE),
			*halves[2];
	rill_codelet releasing = update_codelet;
	struct script script = { 0 };
	releasing.release = release_nothing;
	cut(d, 2, halves);
	if (succeeds(rill_recording_begin())) {
		record(&script, task, (struct line){ a, NULL, ADD(1) });
		record(&script, task, (struct line){ c, a, RAMP(2) });
		record(&script, task, (struct line){ b, c, ADD(3) });
		record(&script, task, (struct line){ b, NULL, ADD(4) });
		record(&script, (rill_task){ &releasing, .place = ON_CPU, .name = "named" },
		       (struct line){ a, b, ADD(5) });
		must_succeed(rill_recording_end(&script.recording));
	}
	if (script.recording) {
		replay(&script);
		replay(&script);
		struct step changed = script.lines[0].step;
		changed.add++;
		if (script.count &&
		    succeeds(rill_recording_set_arg(script.recording, 0, &changed, sizeof changed)))
			script.lines[0].step = changed;
		replay(&script);
		inspect(b);
		rebind(&script, b, d);
		update(ON_CPU, halves[0], NULL, ADD(7));
		replay(&script);
		nest(&script);
		replay(&script);
		rill_recording_destroy(script.recording);
	}
	inspect(d);
	unregister(a);
	expect_coverage(!task.codelet || stats().graph_launches);
	end();
}

SWEEP(replay_as_tasks, 0)
{
	begin(AFTER_THE_START, .ncpu = 2, .ncuda = RILL_NONE);
	record_and_replay((rill_task){ 0 });
}

SWEEP(replay_of_many_handles, 0)
{
	begin(AFTER_THE_START, .ncpu = 1, .ncuda = RILL_NONE);
	struct script script = { 0 };
	if (succeeds(rill_recording_begin())) {
		for (int i = 0; i < LENGTH(script.lines); i++)
			record(&script, (rill_task){ 0 }, (struct line){ small(PAGEABLE), NULL, ADD(i) });
		must_succeed(rill_recording_end(&script.recording));
		replay(&script);
	}
	end();
	rill_recording_destroy(script.recording);
}

SWEEP(replay_as_graphs, 1)
{
	rill_codelet capturable = { .name = "capturable",
				    .cuda = update_codelet.cuda,
				    .flags = RILL_CAPTURABLE };
	begin(AFTER_THE_START, .ncpu = 1, .workers_per_gpu = 1);
	record_and_replay((rill_task){ &capturable, .name = "captured" });
}
