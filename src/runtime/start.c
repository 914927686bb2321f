/* Starting and stopping. */
#include "base/debugging.h"
#include "base/zeroed.h"
#include "data/disk/pager.h"
#include "data/eviction.h"
#include "exec/startup.h"
#include "exec/temporaries.h"
#include "replay/draft.h"
#include "replay/graphs/graph_stats.h"
#include "replay/recording.h"
#include "runtime/diagnosis/monitor.h"
#include "runtime/diagnosis/reports.h"
#include "runtime/runtime.h"
#include "runtime/statistics.h"
#include "runtime/tracing.h"
#include "runtime/wait.h"
#include "sched/model.h"
#include "sched/policy.h"
#include "sched/rank.h"
#include "sched/store/store.h"
#include "task/intricate/features.h"
#include <stdio.h>
#include <unistd.h>

struct runtime runtime;

static _Atomic enum phase { STOPPED, CHANGING, RUNNING } phase;

const char *rill_version(void)
{
	return PACKAGE_VERSION;
}

/* One thread at a time starts rill. */
static int watch_for_fork(void)
{
	static bool is_watching;
	is_watching = is_watching || !pthread_atfork(NULL, NULL, submitters_note_fork);
	return is_watching ? 0 : rill_fail(-ENOMEM, "out of memory to watch for a fork");
}

static void survey_nodes(void)
{
	for (int node = 0; node < node_count; node++)
		if (crews[node].worker_count)
			runtime.nodes_of_kind[nodes[node].kind] |= node_bit(node);
	private_slots = (size_t)worker_count;
}

/* Each step undoes its own part if a later one fails, as stop() does. */

static int start_threads(void)
{
	int status = workers_start();
	if (!status && (status = monitor_start()))
		workers_stop();
	return status;
}

static int start_policy_and_threads(void)
{
	survey_nodes();
	snprintf(runtime.settings.sched, sizeof runtime.settings.sched, "%s", policy.calls.name);
	settings_freeze(&runtime.settings);
	tracing_describe_machine();
	runtime.started_at = clock_now();
	int status = policy_start();
	if (!status && (status = start_threads()))
		policy_stop();
	return status;
}

static int start_on_nodes(void)
{
	int status = submitters_start();
	if (status)
		return status;
	status = workers_create(&runtime.settings, runtime.topology);
	if (!status && (status = start_policy_and_threads()))
		workers_destroy();
	if (status)
		submitters_stop();
	return status;
}

static void close_machine(void)
{
	models_stop();
	eviction_stop();
	nodes_close();
	topology_close(runtime.topology);
}

static void choose_host_limit(struct settings *settings)
{
	if (*settings->spill_dir && !settings->host_limit)
		settings->host_limit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE) /
				       (size_t)(settings->cores.count ? settings->cores.count : 1);
}

static int start(const rill_config *config)
{
	runtime = (struct runtime){ 0 };
	int status = watch_for_fork();
	if (!status && config)
		status = CHECK_RESERVED(rill_config, config);
	if (!status && config && config->scheduler)
		status = CHECK_RESERVED(rill_scheduler, config->scheduler);
	if (!status)
		status = settings_load(&runtime.settings, config, policy_names());
	if (!status)
		status = policy_choose(config ? config->scheduler : NULL, runtime.settings.sched);
	if (!status)
		status = tracing_start(config ? config->rank : (rill_share){ 0 });
	if (!status)
		status = topology_open(&runtime.topology);
	if (status)
		return status;
	store_relaxed(&runtime.rank, config && config->rank.count > 1 ? config->rank.index : -1);
	debugging = (struct debugging){ runtime.settings.debug, runtime.settings.debug_in_place };
	topology_keep_part(runtime.topology, runtime.settings.cores);
	choose_host_limit(&runtime.settings);
	nodes_open(&runtime.settings);
	eviction_start();
	recordings_start();
	graph_stats_reset();
	store_load(&runtime.settings, topology_cpu_model(runtime.topology));
	status = pager_start(&runtime.settings);
	if (!status && (status = start_on_nodes()))
		pager_stop();
	if (status)
		close_machine();
	return status;
}

static void stop(void)
{
	monitor_stop();
	pager_stop();
	workers_stop();
	policy_stop();
	workers_destroy();
	ranks_stop();
	temporaries_stop();
	store_save();
	submitters_stop();
	close_machine();
	tracing_stop(true);
}

int rill_init(const rill_config *config)
{
	if (in_forked_child())
		return require_running();
	enum phase stopped = STOPPED;
	if (!atomic_compare_exchange_strong(&phase, &stopped, CHANGING))
		return rill_fail(-EBUSY, "rill is already running");
	int status = start(config);
	if (status)
		tracing_stop(false);
	atomic_store(&phase, status ? STOPPED : RUNNING);
	return status;
}

int rill_shutdown(void)
{
	int status = enter_blocking(__func__);
	if (status)
		return status;
	overrule_pauses();
	if ((status = wait_for_all_alone(__func__))) {
		forget_pauses();
		return status;
	}
	atomic_store(&phase, CHANGING);
	drafts_stop();
	recordings_stop();
	unregister_all();
	wait_for_all(__func__);
	if (runtime.settings.stats)
		statistics_print();
	stop();
	forget_pauses();
	status = unlike_a_refusal(failure_log_take_unreported());
	/* Programs often ignore this function's result, and a wrong answer must not pass in silence. */
	if (status)
		warning("no wait reported this error: %s", rill_last_error());
	atomic_store(&phase, STOPPED);
	return status;
}

/* Tasks that a program leaves behind never run, and nothing else would say so. */
__attribute__((destructor)) static void warn_of_unfinished_tasks(void)
{
	if (atomic_load(&phase) == RUNNING && !in_forked_child())
		report_exit();
}
