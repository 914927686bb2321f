/* What rill counts of copies and memory, and the report of RILL_STATS. */
#include "device/support/gpus.h"

#include <stdio.h>
#include <stdlib.h>

enum { INTS = 4096, BYTES = INTS * sizeof(int) };

static void assert_copied(int from, int to, uint64_t copies)
{
	rill_link_info link;
	assert_ok(rill_get_link(from, to, &link));
	ck_assert_uint_eq(link.copies, copies);
	ck_assert_uint_eq(link.bytes, copies * BYTES);
}

TEST_EACH(each_copy_counts_once_between_its_two_ends, 2)
{
	static int values[INTS];
	const uint64_t expected[3][3] = { { 0, 1, 0 }, { 0, 0, 2 }, { 1, 1, 0 } };

	start_gpus(.ncuda = 2, .enable_gpu_direct = _i ? RILL_ON : RILL_OFF);
	rill_data *data = register_ints(values, INTS);
	for (int step = 0; step < 4; step++)
		submit_update(ON_GPU(step % 2), data, NULL, ADD(1));
	assert_ok(rill_unregister(data));

	for (int from = 0; from < 3; from++)
		for (int to = 0; to < 3; to++)
			assert_copied(from, to, expected[from][to]);
	rill_stats stats = stats_now();
	ck_assert_uint_eq(stats.bytes_in, BYTES);
	ck_assert_uint_eq(stats.bytes_out, BYTES);
	ck_assert_uint_eq(_i ? stats.bytes_peer : stats.bytes_staged, (size_t)3 * BYTES);
	stop_gpus();
}

/* Five temporaries pass through a device that holds two. */
static void overfill_first_gpu(void)
{
	for (int i = 0; i < 5; i++) {
		submit_update(ON_GPU(0), register_ints(NULL, INTS), NULL, FILL(i));
		assert_ok(rill_wait_all());
	}
}

TEST(evictions_and_peaks_are_counted_for_each_node_and_each_run)
{
	for (int run = 0; run < 2; run++) {
		start_gpus(.ncuda = 2, .device_limit = (size_t)2 * BYTES);
		overfill_first_gpu();
		ck_assert_uint_eq(node_info(1).evictions, 3);
		ck_assert_uint_eq(node_info(2).evictions, 0);
		ck_assert_uint_eq(stats_now().evictions, 3);
		ck_assert_uint_eq(node_info(1).peak, (size_t)2 * BYTES);
		ck_assert_uint_eq(node_info(2).peak, 0);
		ck_assert_uint_eq(node_info(RILL_HOST).peak, (size_t)3 * BYTES);
		assert_copied(1, RILL_HOST, 3);
		stop_gpus();
	}
}

TEST(the_disk_is_counted_and_reported_like_a_node)
{
	start_gpus(.ncuda = 1, .host_limit = (size_t)4 * BYTES, .spill_dir = P_tmpdir, .stats = RILL_ON);
	rill_data *data = register_ints(NULL, INTS);
	submit_update(ON_CPU, data, NULL, FILL(1));
	assert_ok(rill_evict(data, RILL_HOST));
	assert_data(data, 1, 0);
	assert_copied(RILL_HOST, RILL_DISK, 1);
	assert_copied(RILL_DISK, RILL_HOST, 1);
	ck_assert_uint_eq(node_info(RILL_HOST).evictions, 1);
	capture_stderr();
	stop_gpus();
	assert_contains(restore_stderr(), "  disk   0      16 KiB ", "  host  disk  1       16 KiB\n");
}

TEST(the_peak_outlasts_the_data)
{
	start_gpus(.ncuda = 1);
	rill_data *data = register_ints(NULL, INTS);
	submit_update(ON_CPU, data, NULL, FILL(1));
	assert_ok(rill_unregister(data));
	ck_assert_uint_eq(node_info(RILL_HOST).used, 0);
	ck_assert_uint_eq(node_info(RILL_HOST).peak, BYTES);
	stop_gpus();
}

TEST_EACH(the_report_is_printed_at_shutdown_if_asked_for, 2)
{
	static int values[INTS];

	setenv("RILL_STATS", _i ? "1" : "0", 1);
	start_gpus(.ncuda = 1, .device_limit = (size_t)4 * BYTES);
	submit_update(ON_GPU(0), register_ints(values, INTS), NULL, ADD(1));
	capture_stderr();
	stop_gpus();
	const char *report = restore_stderr();
	if (!_i)
		ck_assert_str_eq(report, "");
	else
		assert_contains(report, "  codelets called ", "  cuda0  1      16 KiB  64 KiB ",
				"  from   to     copies  moved\n"
				"  host   cuda0  1       16 KiB\n"
				"  cuda0  host   1       16 KiB\n");
}
