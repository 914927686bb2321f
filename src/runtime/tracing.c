/* The trace's start and end, and the entry points that add to it. */
#include "runtime/tracing.h"

#include "base/span.h"
#include "base/zeroed.h"
#include "device/device_clock.h"
#include "device/logbook.h"
#include "runtime/runtime.h"
#include "task/handle.h"
#include "task/hold.h"
#include "task/task_trace.h"
#include <inttypes.h>
#include <rill_library.h>
#include <stdio.h>

/* Making a timer while other threads launch takes long, so the usual number is made at the start. */
enum { TIMERS_PER_WORKER = 24 };

/* How many of the program's spans, waits and iterations this thread has open, in the run with that epoch. */
static _Thread_local struct nesting {
	uint64_t epoch;
	size_t spans, waits, iterations;
} nesting;

/* ---- Starting and stopping ---- */

int tracing_start(rill_share rank)
{
	if ((rank.index || rank.count) && (rank.index < 0 || rank.index >= rank.count))
		return rill_fail(-EINVAL, "rill_config.rank: there is no rank %d among %d", rank.index,
				 rank.count);
	char *path = runtime.settings.trace;
	int status = *path ? trace_open(path, rank.count > 1 ? rank.index : -1) : 0;
	listening_profiler = NULL;
	for (const struct driver *const *driver = device_drivers; !status && *driver && !listening_profiler;
	     driver++)
		listening_profiler = (*driver)->find_profiler ? (*driver)->find_profiler() : NULL;
	if (listening_profiler)
		atomic_fetch_or(&observers, OBSERVER_PROFILER);
	return status;
}

static void describe_node(int node)
{
	rill_node_info info = { 0 };
	rill_get_node(node, &info);
	bool is_limited = node != RILL_HOST || runtime.settings.host_limit;
	struct trace_node record = { { TRACE_NODE, 0, (uint32_t)node, trace_now() },
				     is_limited ? info.capacity : 0,
				     info.kind,
				     trace_length(info.name),
				     trace_length(info.model) };
	trace_write(&record.head, sizeof record, info.name, info.model);
	if (node != RILL_HOST)
		device_clock_start(&nodes[node], TIMERS_PER_WORKER * (size_t)info.worker_count);
}

static void describe_worker(const struct worker *worker)
{
	struct trace_worker record = { { TRACE_WORKER, 0, (uint32_t)worker->id, trace_now() },
				       worker->node,
				       trace_length(worker->name) };
	trace_write(&record.head, sizeof record, worker->name, NULL);
	if (worker->port)
		trace_stream(worker->port->compute, TRACE_STREAM_COMPUTE, worker->node);
}

static void describe_setting(int index)
{
	rill_setting_info info;
	settings_describe(&runtime.settings, index, &info);
	struct trace_setting record = { { TRACE_SETTING, 0, 0, trace_now() },
					trace_length(info.name),
					trace_length(info.value) };
	trace_write(&record.head, sizeof record, info.name, info.value);
}

void tracing_describe_machine(void)
{
	if (!trace_is_open())
		return;
	for (int node = 0; node < node_count; node++)
		describe_node(node);
	for (int worker = 0; worker < worker_count; worker++)
		describe_worker(&workers[worker]);
	for (int index = 0; index < settings_count(); index++)
		describe_setting(index);
	trace_plain(TRACE_STATE, TRACE_STARTED);
}

void tracing_stop(bool has_run)
{
	atomic_fetch_and(&observers, ~(unsigned)OBSERVER_PROFILER);
	if (trace_is_open())
		trace_plain(TRACE_STATE, TRACE_STOPPED);
	trace_close(has_run);
}

/* ---- The entry points ---- */

uint64_t rill_now(void)
{
	return clock_now();
}

bool rill_is_tracing(void)
{
	return is_observed();
}

int rill_trace_pause(void)
{
	int status = require_running();
	if (!status && trace_set_recording(false))
		trace_plain(TRACE_STATE, TRACE_RECORDING_PAUSED);
	return status;
}

int rill_trace_resume(void)
{
	int status = require_running();
	if (status || !trace_set_recording(true))
		return status;
	trace_plain(TRACE_STATE, TRACE_RECORDING_RESUMED);
	for (int node = 0; node < node_count; node++)
		trace_memory(node, load_relaxed(&nodes[node].arena.used));
	return 0;
}

static int enter_with_text(const char *function, const char *text)
{
	int status = require_running();
	return status || text ? status : null_argument(function, "text");
}

int rill_trace_mark(const char *text)
{
	int status = enter_with_text(__func__, text);
	if (!status && is_tracing())
		trace_text(TRACE_MARK, 0, text);
	if (!status && profiler_listens())
		listening_profiler->mark(text);
	return status;
}

static size_t *depth_of(enum trace_span kind)
{
	if (nesting.epoch != load_relaxed(&submitter_epoch))
		nesting = (struct nesting){ .epoch = load_relaxed(&submitter_epoch) };
	return kind == TRACE_SPAN_USER   ? &nesting.spans
	       : kind == TRACE_SPAN_WAIT ? &nesting.waits
					 : &nesting.iterations;
}

static int begin(const char *function, enum trace_span kind, const char *text)
{
	int status = enter_with_text(function, text);
	if (!status) {
		++*depth_of(kind);
		span_begin(kind, text);
	}
	return status;
}

static int end(const char *function, enum trace_span kind)
{
	int status = require_running();
	if (status)
		return status;
	if (!*depth_of(kind))
		return rill_fail(-EINVAL, "%s(): this thread has begun none that is still open", function);
	--*depth_of(kind);
	span_end(kind);
	return 0;
}

int rill_trace_begin(const char *text)
{
	return begin(__func__, TRACE_SPAN_USER, text);
}

int rill_trace_end(void)
{
	return end(__func__, TRACE_SPAN_USER);
}

int rill_trace_begin_iteration(uint64_t number)
{
	char text[24] = "";
	if (is_observed())
		snprintf(text, sizeof text, "%" PRIu64, number);
	return begin(__func__, TRACE_SPAN_ITERATION, text);
}

int rill_trace_end_iteration(void)
{
	return end(__func__, TRACE_SPAN_ITERATION);
}

int rill_trace_begin_wait(const char *function)
{
	return begin(__func__, TRACE_SPAN_WAIT, function);
}

int rill_trace_end_wait(void)
{
	return end(__func__, TRACE_SPAN_WAIT);
}

int rill_trace_set_rank(int rank, int count, int64_t clock_offset, uint64_t job)
{
	int status = require_running();
	if (status)
		return status;
	if (rank < 0 || rank >= count)
		return rill_fail(-EINVAL, "%s(): there is no rank %d among %d", __func__, rank, count);
	if (count > 1)
		store_relaxed(&runtime.rank, rank);
	if (trace_is_open()) {
		trace_set_rank(rank, count, job);
		struct trace_clock record = { { TRACE_CLOCK, 0, 0, trace_now() }, clock_offset };
		trace_write(&record.head, sizeof record, NULL, NULL);
	}
	return 0;
}

int rill_trace_message(const rill_message *message)
{
	int status = require_running();
	if (status || !message)
		return status ? status : null_argument(__func__, "message");
	if ((status = CHECK_RESERVED(rill_message, message)))
		return in_function(status, __func__);
	if (message->peer < 0)
		return rill_fail(-EINVAL, "%s(): the peer is %d", __func__, message->peer);
	if (message->end < message->start)
		return rill_fail(-EINVAL, "%s(): it ends before it starts", __func__);
	if (is_tracing()) {
		uint32_t data = message->data ? message->data->data.trace_number : 0;
		struct trace_message record = { { TRACE_MESSAGE, 0, data, trace_time(message->start) },
						trace_time(message->end),
						message->bytes,
						message->tag,
						message->peer,
						!!message->is_receive,
						message->loan ? trace_number(message->loan->hold.task) : 0,
						message->channel,
						0 };
		trace_write(&record.head, sizeof record, NULL, NULL);
	}
	return 0;
}
