#include "runtime/diagnosis/monitor.h"

#include "base/text.h"
#include "runtime/diagnosis/reports.h"
#include "runtime/runtime.h"
#include "task/progress.h"
#include <string.h>
#include <unistd.h>

/* A terminal's line is redrawn. A log gets a line of its own each time, so it gets fewer. */
#define REDRAW_INTERVAL (200 * MILLISECOND)
#define LOG_INTERVAL (10 * SECOND)
enum { LOOKS_PER_PERIOD = 4 };

static struct {
	pthread_t thread;
	bool is_running;
	struct gate stop;
} monitor;

struct watchdog {
	uint64_t period, finished, since;
};

struct meter {
	bool is_on_terminal, is_drawn;
	uint64_t start, next;
	rill_progress shown;
};

static void end_line(struct meter *meter)
{
	if (meter->is_drawn)
		fputc('\n', stderr);
	meter->is_drawn = false;
}

static void show_progress(struct meter *meter, uint64_t now)
{
	rill_progress progress = progress_of_program();
	meter->next = now + (meter->is_on_terminal ? REDRAW_INTERVAL : LOG_INTERVAL);
	if (progress.done == meter->shown.done && progress.submitted == meter->shown.submitted)
		return;
	char failures[48] = "";
	if (progress.failed)
		snprintf(failures, sizeof failures, ", %llu failed", (unsigned long long)progress.failed);
	fprintf(stderr, "%srill: %llu of %llu tasks done%s, in %llu s%s", meter->is_on_terminal ? "\r" : "",
		(unsigned long long)progress.done, (unsigned long long)progress.submitted, failures,
		(unsigned long long)((now - meter->start) / SECOND), meter->is_on_terminal ? "\033[K" : "\n");
	meter->shown = progress;
	meter->is_drawn = meter->is_on_terminal;
}

static bool watchdog_is_due(struct watchdog *watchdog, uint64_t now)
{
	uint64_t finished = progress_finished();
	bool is_stuck = finished == watchdog->finished && progress_unfinished();
	watchdog->finished = finished;
	if (is_stuck && now - watchdog->since < watchdog->period)
		return false;
	watchdog->since = now;
	return is_stuck;
}

static void print_watchdog_report(void)
{
	char heading[128];
	snprintf(heading, sizeof heading, "watchdog: no task has finished%s for %s; ", on_rank().text,
		 duration_text(runtime.settings.watchdog).text);
	if (report_state(stderr, heading))
		warning("%s%s", heading, rill_last_error());
}

static void *watch(void *unused)
{
	pthread_setname_np(pthread_self(), "rill monitor");
	bool shows_progress = runtime.settings.progress;
	struct meter meter = { .is_on_terminal = isatty(STDERR_FILENO), .start = clock_now() };
	struct watchdog watchdog = { .period = (uint64_t)(runtime.settings.watchdog * 1e9),
				     .since = meter.start };
	uint64_t interval = watchdog.period ? watchdog.period / LOOKS_PER_PERIOD : REDRAW_INTERVAL;
	if (shows_progress && interval > REDRAW_INTERVAL)
		interval = REDRAW_INTERVAL;
	while (!gate_wait(&monitor.stop, interval)) {
		uint64_t now = clock_now();
		if (watchdog.period && watchdog_is_due(&watchdog, now)) {
			end_line(&meter);
			print_watchdog_report();
		}
		if (shows_progress && now >= meter.next)
			show_progress(&meter, now);
	}
	if (shows_progress)
		show_progress(&meter, clock_now());
	end_line(&meter);
	return unused;
}

int monitor_start(void)
{
	if (runtime.settings.watchdog == 0 && !runtime.settings.progress)
		return 0;
	monitor.stop = (struct gate){ 0 };
	int error = pthread_create(&monitor.thread, NULL, watch, NULL);
	monitor.is_running = !error;
	return error ? rill_fail(-EAGAIN,
				 "the system refused a thread for RILL_WATCHDOG or RILL_PROGRESS: %s",
				 strerror(error))
		     : 0;
}

void monitor_stop(void)
{
	if (!monitor.is_running)
		return;
	gate_open(&monitor.stop);
	pthread_join(monitor.thread, NULL);
	monitor.is_running = false;
}
