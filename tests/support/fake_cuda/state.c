/* The fake's lock and life cycle. */
#include "internal.h"

#include <stdlib.h>

enum { DEFAULT_DEVICES = 2, DEFAULT_MEMORY = 1 << 30 };

struct fake_state fake;
_Thread_local struct fake_thread fake_thread;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t resumed = PTHREAD_COND_INITIALIZER;
static uint64_t generation; /* resets so far */
static int thread_count;
static _Thread_local bool locked;

static void configure(const struct fake_cuda_config *config)
{
	fake = (struct fake_state){ .config = config ? *config : fake_read_environment() };
	if (fake.config.devices > FAKE_CUDA_MAX_DEVICES)
		fake_die("there can be at most %d devices", FAKE_CUDA_MAX_DEVICES);
	if (fake.config.not_ready_percent >= 100)
		fake_die("the share of false cudaErrorNotReady must be below 100%%, or no poll would end");
	if (!fake.config.devices)
		fake.config.devices = DEFAULT_DEVICES;
	if (!fake.config.memory)
		fake.config.memory = DEFAULT_MEMORY;
	fake_seed(fake.config.seed);
	fake_arm_failure(fake.config.fail_function, fake.config.fail_call);
	generation++;
	thread_count = 0;
}

static void take_mutex(void)
{
	if (locked)
		fake_die("a kernel called into CUDA");
	pthread_mutex_lock(&mutex);
	locked = true;
}

void fake_lock(void)
{
	take_mutex();
	if (!generation)
		configure(NULL);
	if (fake_thread.generation != generation)
		fake_thread = (struct fake_thread){ .generation = generation, .number = ++thread_count };
}

void fake_unlock(void)
{
	locked = false;
	pthread_mutex_unlock(&mutex);
}

void fake_cuda_reset(const struct fake_cuda_config *config)
{
	take_mutex();
	fake_reset_timeline();
	fake_reset_captures();
	fake_reset_executables();
	fake_reset_graphs();
	fake_reset_events();
	fake_reset_streams();
	fake_reset_allocations();
	fake_reset_calls();
	fake_reset_log();
	fake_clock_free(&fake_host_clock);
	configure(config);
	fake_unlock();
}

static void set_paused(bool paused)
{
	fake_lock();
	fake.paused = paused;
	pthread_cond_broadcast(&resumed);
	fake_unlock();
}

void fake_cuda_pause(void)
{
	set_paused(true);
}

void fake_cuda_resume(void)
{
	set_paused(false);
}

void fake_wait_while_paused(void)
{
	while (fake.paused)
		pthread_cond_wait(&resumed, &mutex);
}

struct fake_cuda_stats fake_cuda_get_stats(void)
{
	fake_lock();
	struct fake_cuda_stats stats = fake.stats;
	fake_unlock();
	return stats;
}

void fake_cuda_check_leaks(void)
{
	const struct fake_cuda_stats *live = &fake.stats;

	fake_lock();
	fake_thread.function = __func__;
	if (live->streams || live->events || live->device_allocations || live->pinned_allocations)
		fake_violate(FAKE_CUDA_LEAK,
			     "leaked %zu streams, %zu events, %zu device and %zu pinned blocks",
			     live->streams, live->events, live->device_allocations, live->pinned_allocations);
	else if (live->graphs || live->graph_execs)
		fake_violate(FAKE_CUDA_LEAK, "leaked %zu graphs and %zu executable graphs", live->graphs,
			     live->graph_execs);
	fake_unlock();
}

static void enter_child(void)
{
	fake.forked = fake.started;
	fake_unlock();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
	pthread_atfork(take_mutex, fake_unlock, enter_child);
}

__attribute__((destructor)) static void check_leaks_at_exit(void)
{
	if (fake.config.check_leaks && !fake.forked)
		fake_cuda_check_leaks();
}
