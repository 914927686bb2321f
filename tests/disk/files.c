/* Data whose home is a file. */
#include "base/scratch.h"
#include "disk/blocks.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_INTS = 16 * BLOCK_INTS };

static int contents[FILE_INTS + 1];

static const char *path(void)
{
	static char text[256];
	snprintf(text, sizeof text, "%s/values", scratch_root());
	return text;
}

/* Int i of the file is i. */
static void write_file(void)
{
	for (int i = 0; i < FILE_INTS; i++)
		contents[i] = i;
	FILE *file = fopen(path(), "we");
	ck_assert(file && fwrite(contents, sizeof(int), FILE_INTS, file) == FILE_INTS && !fclose(file));
}

/* Returns how many ints it has. */
static size_t read_file(void)
{
	FILE *file = fopen(path(), "re");
	ck_assert_ptr_nonnull(file);
	size_t count = fread(contents, sizeof(int), LENGTH(contents), file);
	fclose(file);
	return count;
}

static void assert_file_is_ramp(int first)
{
	ck_assert_uint_eq(read_file(), FILE_INTS);
	int i = 0;
	while (i < FILE_INTS && contents[i] == first + i)
		i++;
	ck_assert_int_eq(i, FILE_INTS);
}

static rill_layout ints(size_t count)
{
	return rill_vector(NULL, count, sizeof(int));
}

TEST_EACH(a_matrix_is_written_back_around_its_padding, 2)
{
	enum { FIRST = 3, ROWS = 5, COLUMNS = 30 };
	const int ld = _i ? 2000 : 9; /* rows far apart are read one by one */
	rill_data *matrix;
	write_file();
	start_limited(2, 0, false);
	assert_ok(rill_register_file(&matrix, rill_matrix(NULL, ROWS, COLUMNS, (size_t)ld, sizeof(int)),
				     path(), FIRST * sizeof(int), 0));
	submit_raise(matrix, RILL_RW, 100);
	assert_ok(rill_unregister(matrix));
	ck_assert_uint_eq(read_file(), FILE_INTS);
	int wrong = 0;
	for (int i = 0; i < FILE_INTS; i++) {
		bool is_element = i >= FIRST && (i - FIRST) % ld < ROWS && (i - FIRST) / ld < COLUMNS;
		wrong += contents[i] != i + (is_element ? 100 : 0);
	}
	ck_assert_int_eq(wrong, 0);
	stop_rill();
}

TEST(a_file_above_the_limit_is_used_through_its_parts_with_no_spill_folder)
{
	rill_data *whole, *parts[16];
	write_file();
	start_limited(3, 2, false);
	assert_ok(rill_register_file(&whole, ints(FILE_INTS), path(), 0, 0));
	assert_fails(try_ramp(whole, 0), -ENOMEM, "256 KiB", "32 KiB");
	assert_ok(rill_set_reduction(whole, (rill_reduction){ .init = &clear_block, .merge = &add_block }));
	assert_ok(rill_partition(whole, 0, 16, NULL, parts));
	for (int i = 0; i < 32; i++)
		submit_raise(parts[i % 16], RILL_RW, 1);
	assert_ramp(parts[1], BLOCK_INTS + 2);
	assert_ok(rill_unregister(whole));
	assert_file_is_ramp(2);
	ck_assert_uint_le(node_now(RILL_HOST).peak, 2 * BLOCK_BYTES);
	stop_rill();
}

TEST(a_new_file_takes_a_copy_and_a_reduction_by_shutdown)
{
	rill_data *in_file, *temporary;
	start_limited(2, 0, false);
	assert_ok(rill_register_file(&in_file, ints(FILE_INTS), path(), 0, RILL_FILE_CREATE));
	assert_ok(rill_register(&temporary, ints(FILE_INTS)));
	assert_ok(try_ramp(temporary, 5));
	submit(.codelet = &add_block, .uses = { { temporary, RILL_RW }, { in_file, RILL_R } });
	assert_ok(rill_copy(in_file, temporary, NULL));
	assert_ok(rill_set_reduction(in_file, (rill_reduction){ .init = &clear_block, .merge = &add_block }));
	for (int i = 0; i < 10; i++)
		submit_raise(in_file, RILL_REDUCE, 1);
	stop_rill();
	assert_file_is_ramp(15);
}

TEST(a_read_only_file_is_read_and_refuses_changes)
{
	rill_data *data, *parts[2];
	write_file();
	assert_ok(chmod(path(), 0444));
	start_limited(1, 0, false);
	if (access(path(), W_OK))
		assert_fails(rill_register_file(&data, ints(8), path(), 0, 0), -EACCES,
			     "RILL_FILE_READ_ONLY");
	assert_ok(rill_register_file(&data, ints(FILE_INTS), path(), 0, RILL_FILE_READ_ONLY));
	assert_fails(try_ramp(data, 1), -EINVAL, "RILL_FILE_READ_ONLY");
	assert_fails(rill_acquire(data, RILL_RW, NULL), -EINVAL, "RILL_FILE_READ_ONLY");
	assert_fails(rill_invalidate(data), -EINVAL, "RILL_FILE_READ_ONLY");
	assert_ok(rill_partition(data, 0, 2, NULL, parts));
	assert_fails(try_ramp(parts[0], 1), -EINVAL, "RILL_FILE_READ_ONLY");
	assert_ramp(parts[1], FILE_INTS / 2);
	assert_ramp(data, 0);
	assert_ok(rill_unregister(data));
	stop_rill();
}

TEST(bad_files_are_refused)
{
	rill_data *data;
	start_limited(1, 0, false);
	assert_fails(rill_register_file(&data, ints(1), path(), 0, 0), -ENOENT, path(), "No such file");
	assert_fails(rill_register_file(&data, ints(1), NULL, 0, 0), -EINVAL, "`path` is NULL");
	assert_fails(rill_register_file(&data, ints(1), path(), 0, 3), -EINVAL, "`flags`");
	assert_fails(rill_register_file(&data, ints(1), path(), UINT64_MAX, RILL_FILE_CREATE), -EINVAL,
		     "`offset`");
	assert_fails(rill_register_file(&data, rill_scalar(contents, 4), path(), 0, RILL_FILE_CREATE),
		     -EINVAL, "`ptr`");
	ck_assert_int_eq(scratch_entries(), 0);
	assert_fails(rill_register_file(&data, ints(1), scratch_root(), 0, RILL_FILE_READ_ONLY), -EINVAL,
		     "not a regular file");
	assert_ok(mkfifo(path(), 0600));
	assert_fails(rill_register_file(&data, ints(1), path(), 0, RILL_FILE_READ_ONLY), -EINVAL,
		     "not a regular file");
	assert_ok(unlink(path()));
	write_file();
	assert_fails(rill_register_file(&data, ints(FILE_INTS), path(), 4, 0), -EINVAL, "has 262144 bytes",
		     "needs 262148");
	limit_file_size(sizeof contents);
	assert_fails(rill_register_file(&data, ints(FILE_INTS), path(), 8, RILL_FILE_CREATE), -ENOSPC,
		     "256 KiB", "file size");
	ck_assert_ptr_null(data);
	stop_rill();
}

TEST(a_file_that_fails_later_gives_errors)
{
	rill_data *first, *last;
	write_file();
	start_limited(1, 0, false);
	assert_ok(rill_register_file(&first, ints(FILE_INTS / 2), path(), 0, 0));
	assert_ok(rill_register_file(&last, ints(FILE_INTS / 2), path(), FILE_INTS / 2 * sizeof(int), 0));
	assert_ok(truncate(path(), (off_t)3 * FILE_INTS));
	assert_fails(rill_acquire(last, RILL_R, NULL), -EIO, "128 KiB", "cut short");
	submit_check(last, 0);
	assert_fails(rill_wait_all(), -EIO, "\"check\"", "cut short");
	submit_raise(first, RILL_RW, 1);
	limit_file_size(FILE_INTS);
	assert_fails(rill_unregister(first), -ENOSPC, "128 KiB", "file size is 64 KiB");
	stop_rill();
}

TEST(a_failed_write_leaves_the_file_alone)
{
	rill_data *data;
	write_file();
	start_limited(1, 0, false);
	assert_ok(rill_register_file(&data, ints(FILE_INTS), path(), 0, 0));
	submit_failure(data, RILL_W);
	assert_fails(rill_unregister(data), TEST_FAILURE, "out of luck");
	assert_file_is_ramp(0);
	stop_rill();
}

TEST(the_tiles_of_a_file_share_a_descriptor)
{
	enum { TILES = 256, TILE = FILE_INTS / TILES };
	write_file();
	start_limited(2, 0, false);
	assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ TILES / 4, TILES / 4 }));
	for (size_t i = 0; i < TILES; i++) {
		rill_data *tile;
		assert_ok(rill_register_file(&tile, ints(TILE), path(), i * TILE * sizeof(int), 0));
		submit_raise(tile, RILL_RW, 9);
	}
	stop_rill();
	assert_file_is_ramp(9);
}

/* The write would lengthen the file again, and the values before it would then read as zeros. */
TEST(a_file_that_was_cut_short_is_not_patched_with_zeros)
{
	rill_data *first, *last;
	write_file();
	start_limited(1, 0, false);
	assert_ok(rill_register_file(&first, ints(FILE_INTS / 2), path(), 0, 0));
	assert_ok(rill_register_file(&last, ints(FILE_INTS / 2), path(), FILE_INTS / 2 * sizeof(int), 0));
	assert_ok(truncate(path(), 0));
	assert_ok(try_ramp(last, 0));
	assert_fails(rill_unregister(last), -EIO, "cut short");
	assert_fails(rill_acquire(first, RILL_R, NULL), -EIO, "cut short");
	stop_rill();
}

TEST(what_a_program_prints_to_a_closed_stream_stays_out_of_its_files)
{
	rill_data *data;
	write_file();
	start_limited(1, 0, false);
	int output = dup(STDOUT_FILENO);
	close(STDOUT_FILENO);
	int status = rill_register_file(&data, ints(FILE_INTS), path(), 0, 0);
	ssize_t printed = write(STDOUT_FILENO, "hello", 5);
	ck_assert_int_eq(dup2(output, STDOUT_FILENO), STDOUT_FILENO);
	close(output);
	assert_ok(status);
	ck_assert_int_eq(printed, -1);
	assert_ramp(data, 0);
	stop_rill();
}

TEST(more_than_the_disk_has_is_refused_before_it_fills)
{
	rill_data *data;
	start_limited(1, 0, false);
	assert_fails(rill_register_file(&data, ints((size_t)1 << 56), path(), 0, RILL_FILE_CREATE), -ENOSPC,
		     "256 PiB", "free");
	stop_rill();
}

TEST(data_may_lie_beyond_4_gib)
{
	const uint64_t offset = (UINT64_C(5) << 30) + 4;
	rill_data *data;
	int value = 0;
	start_limited(1, 0, false);
	assert_ok(rill_register_file(&data, ints(BLOCK_INTS), path(), offset, RILL_FILE_CREATE));
	assert_ok(try_ramp(data, 7));
	assert_ok(rill_unregister(data));
	int descriptor = open(path(), O_RDONLY | O_CLOEXEC);
	ck_assert_int_eq(pread(descriptor, &value, sizeof value, (off_t)offset), sizeof value);
	ck_assert_int_eq(value, 7);
	close(descriptor);
	assert_ok(rill_register_file(&data, ints(BLOCK_INTS), path(), offset, RILL_FILE_READ_ONLY));
	assert_ramp(data, 7);
	stop_rill();
}

TEST_EACH(a_write_back_that_nobody_waits_for_still_reports_its_error, 2)
{
	rill_data *data;
	write_file();
	start_limited(1, 0, false);
	assert_ok(rill_register_file(&data, ints(FILE_INTS), path(), 0, 0));
	submit_raise(data, RILL_RW, 1);
	limit_file_size(FILE_INTS);
	if (_i)
		assert_ok(rill_unregister_async(data));
	assert_fails(rill_shutdown(), -ENOSPC, "saving", "file size is 64 KiB");
}
