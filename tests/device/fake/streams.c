/* Who uses which stream, and how far the host runs ahead of the devices. */
#include "inspect.h"

enum { GPUS = 4, WORKERS_PER_GPU = 3, MAX_STREAMS = 512, MAX_THREADS = 64 };
enum traffic { KERNELS = 1, IN = 2, OUT = 4, PEER = 8 };

struct usage {
	int owner[MAX_STREAMS];
	unsigned of_stream[MAX_STREAMS], of_thread[MAX_THREADS];
};

static unsigned traffic_of(const struct fake_cuda_entry *entry)
{
	if (entry->action != FAKE_CUDA_COPY)
		return entry->action == FAKE_CUDA_KERNEL ? KERNELS : 0;
	if (entry->from == FAKE_CUDA_HOST)
		return IN;
	return entry->to == FAKE_CUDA_HOST ? OUT : PEER;
}

static void tally(struct usage *usage, const struct fake_cuda_entry *entry)
{
	ck_assert(entry->stream > 0 && entry->stream < MAX_STREAMS && entry->thread < MAX_THREADS);
	if (!usage->owner[entry->stream])
		usage->owner[entry->stream] = entry->thread;
	ck_assert_int_eq(entry->thread, usage->owner[entry->stream]);
	usage->of_stream[entry->stream] |= traffic_of(entry);
	usage->of_thread[entry->thread] |= traffic_of(entry);
}

TEST_EACH(each_stream_has_one_thread_and_one_job, 2)
{
	bool direct = _i == 1;
	unsigned of_every_worker = KERNELS | IN | (direct ? PEER : OUT);
	struct usage usage = { 0 };
	struct fake_cuda_entry entry;
	unsigned all_traffic = 0;
	int workers = 0;

	start_gpus(.ncuda = GPUS, .workers_per_gpu = WORKERS_PER_GPU,
		   .enable_gpu_direct = direct ? RILL_ON : RILL_OFF);
	run_all_to_all();
	stop_gpus();
	for (size_t i = 0; fake_cuda_log(i, &entry); i++)
		tally(&usage, &entry);
	for (int stream = 0; stream < MAX_STREAMS; stream++) {
		ck_assert_int_le(__builtin_popcount(usage.of_stream[stream]), 1);
		all_traffic |= usage.of_stream[stream];
	}
	for (int thread = 0; thread < MAX_THREADS; thread++) {
		if (usage.of_thread[thread]) {
			ck_assert_uint_eq(usage.of_thread[thread] & of_every_worker, of_every_worker);
			workers++;
		}
	}
	ck_assert_int_eq(workers, (intmax_t)GPUS * WORKERS_PER_GPU);
	ck_assert_uint_eq(all_traffic, of_every_worker | OUT);
}

TEST(a_false_not_ready_is_neither_an_error_nor_a_loss)
{
	use_fake(.devices = 1, .not_ready_percent = 70);
	assert_ok(init_rill((rill_config){ .workers_per_gpu = 4 }));
	run_many_threads();
	ck_assert_int_gt(fake_cuda_get_stats().false_not_ready, 0);
	ck_assert_int_eq(fake_cuda_get_stats().kernels_run, (size_t)HOST_THREADS * JOBS_PER_THREAD);
	stop_gpus();
}

TEST_EACH(a_chain_is_enqueued_before_its_first_kernel_runs, 2)
{
	int workers = _i == 0 ? 1 : 4;
	int chain = _i == 0 ? 2 : workers; /* a worker may cap its depth beyond this */

	start_gpus(.ncuda = 1, .workers_per_gpu = workers);
	rill_data *data = register_ints(NULL, RELAY_INTS);

	fake_cuda_pause();
	for (int i = 0; i < chain; i++)
		submit_update(ON_WORKER(node_info(1).first_worker + i % workers), data, NULL,
			      i == 0 ? FILL(1) : ADD(1));
	await_launches(chain);
	ck_assert_int_eq(fake_cuda_calls("cudaStreamWaitEvent"), workers == 1 ? 0 : chain - 1);
	fake_cuda_resume();
	assert_data(data, chain, 0);
	stop_gpus();
}

TEST(a_long_run_reuses_its_events_and_its_memory)
{
	enum { TASKS = 10000 };

	start_gpus(.ncuda = 2, .workers_per_gpu = 1);
	rill_data *data = register_ints(NULL, 1);

	for (int i = 0; i < TASKS; i++)
		submit_update(ON_GPU(i % 2), data, NULL, i == 0 ? FILL(1) : ADD(1));
	assert_data(data, TASKS, 0);
	ck_assert_int_lt(fake_cuda_calls("cudaEventCreateWithFlags"), TASKS / 4);
	ck_assert_int_le(fake_cuda_calls("cudaMalloc"), 4);
	stop_gpus();
}

TEST(a_stream_makes_no_more_events_than_it_has_in_flight)
{
	start_gpus(.ncuda = 1, .workers_per_gpu = 1);
	rill_data *data = register_ints(NULL, 1);

	for (int i = 0; i < 100; i++) {
		submit_update(ON_GPU(0), data, NULL, FILL(i));
		assert_ok(rill_wait_all());
	}
	/* Four of them may be timers. */
	ck_assert_uint_le(fake_cuda_get_stats().events, 6);
	stop_gpus();
}
