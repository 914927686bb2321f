/* Files and folders that are not as they should be cost a process one warning at most. */
#include "rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

TEST(a_file_cut_anywhere_never_gives_a_wrong_time)
{
	run_feeding("first", 123456);
	run_feeding("second", 654321);
	char *whole = strdup(read_file(times_file()));
	size_t second_ends = strchr(strstr(whole, "\"second\""), ']') + 1 - whole, size = strlen(whole);
	capture_stderr();
	for (size_t cut = 0; cut <= size; cut++) {
		write_bytes(times_file(), whole, cut);
		start_storing();
		assert_time("second", RILL_CPU, KIB, cut >= second_ends ? 654321 : 0);
		assert_time("first", RILL_CPU, KIB, cut >= size - 1 ? 123456 : 0);
		stop_rill();
	}
	assert_contains(the_one_warning(), times_file(), "damaged");
	free(whole);
}

static const char *const bad_lines[] = {
	"time \"x\" cpu 1 8 [0]",
	"time \"x\" cpu 1 8 [-5]",
	"time \"x\" cpu 1 8 [1.5]",
	"time \"x\" cpu 1 8 [1,500]",
	"time \"x\" cpu 1 8 []",
	"time \"x\" cpu 1 8 [1 2 3 4 5 6 7 8 9]",
	"time \"x\" cpu 1 8 [1000000000000001]",
	"time \"x\" cpu 1 18446744073709551616 [5]",
	"time \"x\" cpu 1 8 [5] 6",
	"time \"x\" fpga 1 8 [5]",
	"time \"\" cpu 1 8 [5]",
	"time \"x\\x00\" cpu 1 8 [5]",
	"time \"x\\",
	"time x cpu 1 8 [5]",
	"link \"host\" [5]",
	"<<<<<<< HEAD",
};

TEST_EACH(a_bad_line_is_named_and_dropped_and_the_rest_is_kept, LENGTH(bad_lines))
{
	run_feeding("gemm", 5 * US);
	char text[4096];
	snprintf(text, sizeof text, "rill-models 1\n%s%s", bad_lines[_i],
		 strchr(read_file(times_file()), '\n'));
	write_file(times_file(), text);
	capture_stderr();
	start_storing();
	ck_assert_int_eq(known_count(), 1);
	stop_rill();
	ck_assert_uint_eq(stored_time("gemm"), 5 * US);
	assert_contains(the_one_warning(), "damaged at line 2");
	ck_assert_ptr_null(strstr(read_file(times_file()), bad_lines[_i]));
}

TEST_EACH(a_file_of_zeros_or_noise_is_replaced, 3)
{
	static char bytes[5 * MIB];
	for (size_t i = 0; _i && i < sizeof bytes; i++)
		bytes[i] = (char)(i * i >> 7);
	if (_i == 2)
		strcpy(bytes, "rill-models 1\n");
	run_feeding("gemm", 5 * US);
	write_bytes(times_file(), bytes, sizeof bytes);
	capture_stderr();
	ck_assert_uint_eq(stored_time("gemm"), 0);
	run_feeding("gemm", 7 * US);
	ck_assert_uint_eq(stored_time("gemm"), 7 * US);
	assert_contains(the_one_warning(), "damaged");
}

TEST_EACH(a_newer_format_is_never_overwritten, 2)
{
	static const char newer[] = "rill-models 12 beta\r\nwho knows\n";
	run_feeding("gemm", 5 * US);
	capture_stderr();
	start_storing();
	write_file(times_file(), newer);
	feed("gemm", RILL_CPU, KIB, 90 * US, FULL);
	stop_rill();
	setenv("RILL_RELEARN", _i ? "on" : "off", 1);
	run_feeding("gemm", 50 * US);
	ck_assert_uint_eq(stored_time("gemm"), 0);
	assert_contains(the_one_warning(), times_file(), "format 12");
	ck_assert_str_eq(read_file(times_file()), newer);
}

TEST(a_pipe_in_the_place_of_a_file_blocks_nothing)
{
	run_feeding("gemm", 5 * US);
	const char *path = times_file();
	ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
	capture_stderr();
	run_feeding("gemm", 7 * US);
	assert_contains(the_one_warning(), "cannot read", path);
}

TEST(a_read_only_home_is_mentioned_once)
{
	setenv("HOME", scratch_root(), 1);
	ck_assert_int_eq(chmod(scratch_root(), 0555), 0);
	capture_stderr();
	uid_t user = geteuid();
	if (user == 0 && seteuid(NOBODY) != 0)
		setenv("HOME", "/proc", 1); /* which not even root can write to */
	for (int run = 0; run < 3; run++) {
		start_cpus(1);
		feed("gemm", RILL_CPU, KIB, US, 1);
		stop_rill();
	}
	ck_assert_int_eq(seteuid(user), 0);
	assert_contains(the_one_warning(), "cannot keep timings in", "/.cache/rill", "RILL_MODEL_DIR");
}

TEST(a_file_in_the_place_of_the_folder_is_left_alone)
{
	scratch_write("/deep/store", "mine");
	capture_stderr();
	run_feeding("gemm", US);
	assert_contains(the_one_warning(), store_folder(), "Not a directory");
	ck_assert_str_eq(read_file(store_folder()), "mine");
}

TEST(a_failed_write_leaves_the_old_file)
{
	run_feeding("gemm", 5 * US);
	start_storing();
	for (size_t bytes = 1; bytes < 100; bytes++)
		feed("large", RILL_CPU, bytes, US, FULL);
	capture_stderr();
	struct rlimit limit;
	getrlimit(RLIMIT_FSIZE, &limit);
	/* Check's own files are over the limit, so nothing is asserted meanwhile. */
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2 * KIB, limit.rlim_max });
	int status = rill_shutdown();
	setrlimit(RLIMIT_FSIZE, &limit);
	ck_assert_int_eq(status, 0);
	assert_contains(the_one_warning(), "File too large");
	ck_assert_int_eq(count_files(store_folder()), 1);
	ck_assert_uint_eq(stored_time("gemm"), 5 * US);
}

/* ---- Several writers ---- */

TEST(what_another_process_wrote_meanwhile_is_merged)
{
	start_storing();
	feed("theirs", RILL_CPU, KIB, 5 * US, 1);
	feed("both", RILL_CPU, KIB, 6 * US, 2);
	stop_rill();
	const char *path = times_file(), *theirs = read_file(path);
	ck_assert_int_eq(unlink(path), 0);
	start_storing();
	write_file(path, theirs);
	feed("ours", RILL_CPU, KIB, 7 * US, 1);
	feed("both", RILL_CPU, KIB, 8 * US, 1);
	stop_rill();
	assert_contains(read_file(path), "[5000]", "[6000 6000 8000]", "[7000]");
}

TEST(a_writer_that_is_stuck_holds_up_no_other_for_good)
{
	run_feeding("gemm", 5 * US);
	int folder = open(store_folder(), O_RDONLY);
	ck_assert_int_eq(flock(folder, LOCK_EX), 0);
	run_feeding("trsm", 7 * US);
	ck_assert_uint_eq(stored_time("trsm"), 7 * US);
	close(folder);
}

TEST(processes_that_save_at_once_leave_one_sound_file)
{
	enum { WRITERS = 4, RUNS = 10 };
	store_folder();
	capture_stderr();
	for (int writer = 0; writer < WRITERS; writer++) {
		if (fork() != 0)
			continue;
		for (int run = 0; run < RUNS; run++)
			run_feeding((char[]){ (char)('a' + writer), (char)('0' + run), 0 }, US);
		_exit(0);
	}
	for (int writer = 0, status = 0; writer < WRITERS; writer++)
		ck_assert(wait(&status) > 0 && status == 0);
	start_storing();
	/* All of them, unless a writer was kept from running while it held the lock. */
	ck_assert_int_ge(known_count(), RUNS);
	stop_rill();
	ck_assert_str_eq(restore_stderr(), "");
	ck_assert_int_eq(count_files(store_folder()), 1);
}
