/* Submits tasks, and holds their codelets and callbacks. */
#include "device.h"
#include "run.h"

#include <time.h>

/* Only as much of the noise as the plan says is submitted. */
struct argument {
	struct record *record;
	unsigned char noise[MAX_NOISE];
};

static size_t argument_size(const struct step *step)
{
	return offsetof(struct argument, noise) + step->task.noise;
}

static bool is_placed_right(rill_place place, const rill_call *call, rill_kind kind)
{
	rill_worker_info worker;
	if (call->worker != rill_current_worker() || rill_get_worker(call->worker, &worker) != 0 ||
	    worker.node != call->node || worker.kind != kind)
		return false;
	const int indexes[] = {
		[RILL_ANYWHERE] = 0,
		[RILL_ON_KIND] = (int)kind,
		[RILL_ON_NODE] = call->node,
		[RILL_ON_WORKER] = call->worker,
	};
	return indexes[place.scope] == place.index;
}

static bool expect_call(struct record *record, const rill_call *call, rill_kind kind)
{
	const struct step *step = record->step;
	bool intact = call->count == step->use_count && call->arg_size == argument_size(step) &&
		      (uintptr_t)call->arg % 16 == 0;
	return expect(record, count_up(&record->calls) == 0, NO_DATUM, "the codelet was called twice") &&
	       expect(record, step->expected.called, NO_DATUM, "the task ran, though its input had failed") &&
	       expect(record, intact, NO_DATUM, "the codelet got %zu views, and %zu bytes of argument at %p",
		      call->count, call->arg_size, call->arg) &&
	       expect(record, is_placed_right(step->task.place, call, kind), NO_DATUM,
		      "the task ran on worker %d of node %d", call->worker, call->node);
}

static bool describe_work(const struct record *record, const rill_call *call, struct work *work)
{
	const struct step *step = record->step;
	*work = (struct work){
		.count = step->use_count,
		.microseconds = step->task.microseconds,
		.arg = (const unsigned char *)call->arg + offsetof(struct argument, noise),
		.arg_size = step->task.noise,
		.witness = record->witness,
	};
	for (unsigned use = 0; use < step->use_count; use++) {
		work->roles[use] = step->uses[use].role;
		if (!expect_view(record, use, &call->data[use], &work->arrays[use]))
			return false;
	}
	return true;
}

static int do_work(const struct step *step, const rill_call *call, rill_kind kind, const struct work *work)
{
	if (kind == RILL_CUDA)
		return step->task.form & FORM_SYNCHRONOUS ? device_run(work)
							  : device_launch(call->stream, work);
	if (work->microseconds)
		nanosleep(&(struct timespec){ .tv_nsec = work->microseconds * 1000L }, NULL);
	work_run(work);
	return 0;
}

static int codelet(const rill_call *call, rill_kind kind)
{
	struct record *record = *(struct record *const *)call->arg;
	const struct step *step = record->step;
	struct work work;
	if (!expect_call(record, call, kind) || !describe_work(record, call, &work))
		return rill_fail(-EINVAL, "step %zu was called wrongly", step->number);
	if (step->agent == BY_CODELET)
		run_body(record);
	if (!step->task.fails_early)
		expect_success(record, "the kernel", do_work(step, call, kind, &work));
	if (step->task.failure)
		return rill_fail(failure_code(step->task.failure), "step %zu fails on purpose", step->number);
	return 0;
}

static int cpu_codelet(const rill_call *call)
{
	return codelet(call, RILL_CPU);
}

static int cuda_codelet(const rill_call *call)
{
	return codelet(call, RILL_CUDA);
}

static const rill_codelet codelets[FORM_COUNT] = {
	[FORM_CPU] = { "cpu", cpu_codelet, NULL, 0 },
	[FORM_CUDA] = { "cuda", NULL, cuda_codelet, 0 },
	[FORM_CPU | FORM_CUDA] = { "either", cpu_codelet, cuda_codelet, 0 },
	[FORM_SYNCHRONOUS | FORM_CPU] = { "synchronous cpu", cpu_codelet, NULL, RILL_SYNCHRONOUS },
	[FORM_SYNCHRONOUS | FORM_CUDA] = { "synchronous cuda", NULL, cuda_codelet, RILL_SYNCHRONOUS },
	[FORM_SYNCHRONOUS | FORM_CPU |
		FORM_CUDA] = { "synchronous either", cpu_codelet, cuda_codelet, RILL_SYNCHRONOUS },
};

static void expect_work_done(const struct record *record)
{
	const struct step *step = record->step;
	const struct witness *seen = record->witness, *expected = &step->expected.witness;
	if (!expect(record, count_of(&record->calls) == step->expected.called, NO_DATUM,
		    "the codelet was called %u times", count_of(&record->calls)) ||
	    !expect(record, seen->argument == expected->argument, NO_DATUM, "%s",
		    seen->argument ? "the task saw a wrong argument"
				   : "the task was called complete too soon"))
		return;
	for (unsigned use = 0; use < step->use_count; use++)
		expect(record, seen->inputs[use] == expected->inputs[use], (int)step->uses[use].datum,
		       "the task read a wrong value in use %u", use);
}

static void task_callback(int status, void *arg)
{
	struct record *record = arg;
	expect_status(record, "the task, to its callback,", status, record->step->expected.status);
	expect_work_done(record);
	if (record->step->agent == BY_CALLBACK)
		run_body(record);
	count_up(&record->callbacks);
}

void audit_task(struct record *record)
{
	expect_work_done(record);
	expect(record, count_of(&record->callbacks) == record->step->task.callback, NO_DATUM,
	       "the callback had run %u times when a wait returned", count_of(&record->callbacks));
}

static void list_uses(const struct record *record, rill_task *task, rill_use *more_uses)
{
	const struct step *step = record->step;
	for (unsigned i = 0; i < step->use_count; i++) {
		rill_use use = { record->run->handles[step->uses[i].datum],
				 roles[step->uses[i].role].access };
		if (i < step->task.inline_uses)
			task->uses[i] = use;
		else
			more_uses[task->more_count++] = use;
	}
	task->more_uses = task->more_count ? more_uses : NULL;
}

static int submit(struct record *record)
{
	const struct step *step = record->step;
	struct argument argument = { .record = record };
	step_noise(step, argument.noise);
	char name[32];
	snprintf(name, sizeof name, "step %zu", step->number);
	rill_task task = {
		.codelet = &codelets[step->task.form],
		.arg = &argument,
		.arg_size = argument_size(step),
		.priority = step->task.priority,
		.place = step->task.place,
		.name = step->salt % 2 ? name : NULL,
		.callback = step->task.callback ? task_callback : NULL,
		.callback_arg = record,
		.done = record->done,
	};
	rill_use more_uses[MAX_USES];
	list_uses(record, &task, more_uses);
	int status = rill_submit(&task);
	/* Submission copies the argument, so this must do no harm. */
	explicit_bzero(argument.noise, step->task.noise);
	return status;
}

void run_task(struct record *record)
{
	const struct step *step = record->step;
	if (step->task.event &&
	    !expect_success(record, "rill_event_create()", rill_event_create(&record->done)))
		return;
	int status = submit(record);
	record->pending = !status;
	expect_status(record, "rill_submit()", status, step->expected.status & REFUSED);
	if (step->task.event == EVENT_DROPPED) {
		rill_event_destroy(record->done);
		record->done = NULL;
	}
}

static void wait_for(const struct record *waiter, struct record *task)
{
	if (!task->pending)
		return;
	expect_status(waiter, "rill_event_wait()", rill_event_wait(task->done), task->step->expected.status);
	audit_task(task);
}

void run_task_with_body(struct record *record)
{
	run_task(record);
	wait_for(record, record);
}

void run_wait_task(struct record *record)
{
	wait_for(record, &record->run->records[record->step->awaited]);
}
