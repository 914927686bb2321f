/* Disk nodes, spilling, eviction on request, and the counts of copies. */
#include "starpu/data/rig.h"

#include "base/scratch.h"
#include <fcntl.h>

enum { INTS = 16 << 10, BYTES = INTS * sizeof(int), HANDLES = 12 };

static unsigned add_disk(void)
{
	int node =
		starpu_disk_register(&starpu_disk_unistd_ops, (void *)scratch_root(), STARPU_DISK_SIZE_MIN);
	ck_assert_int_gt(node, 0);
	return (unsigned)node;
}

static int open_scratch(const char *name)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/%s", scratch_root(), name);
	int descriptor = open(path, O_RDWR | O_CREAT, 0600);
	ck_assert_int_ge(descriptor, 0);
	return descriptor;
}

static void write_file(const char *name, const int *values, size_t count)
{
	int descriptor = open_scratch(name);
	ck_assert_int_eq(write(descriptor, values, count * sizeof(int)), count * sizeof(int));
	close(descriptor);
}

static void assert_file(const char *name, const int *expected, int count)
{
	int values[16], descriptor = open_scratch(name);
	ck_assert_int_eq(read(descriptor, values, sizeof values), (size_t)count * sizeof(int));
	close(descriptor);
	assert_ints(values, expected, count);
}

static struct starpu_profiling_bus_info bus_between(unsigned from, unsigned to)
{
	struct starpu_profiling_bus_info info;
	int bus = starpu_bus_get_id((int)from, (int)to);
	ck_assert(starpu_bus_get_src(bus) == (int)from && starpu_bus_get_dst(bus) == (int)to);
	assert_ok(starpu_bus_get_profiling_info(bus, &info));
	return info;
}

TEST(a_disk_is_a_memory_node_until_shutdown)
{
	char name[16];
	for (int run = 0; run < 2; run++) {
		start_rig();
		unsigned before = starpu_memory_nodes_get_count(), disk = add_disk();
		ck_assert_uint_eq(disk, before);
		ck_assert_uint_eq(add_disk(), before + 1);
		ck_assert_uint_eq(starpu_memory_nodes_get_count_by_kind(STARPU_DISK_RAM), 2);
		starpu_memory_node_get_name(disk + 1, name, sizeof name);
		ck_assert_str_eq(name, "Disk 1");
		ck_assert_int_eq(starpu_memory_get_total(disk), STARPU_DISK_SIZE_MIN);
		ck_assert_int_eq(starpu_disk_swap_node, -1);
		stop_rig();
	}
}

TEST(only_a_folder_that_was_made_for_the_run_is_removed)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/made", scratch_root());
	start_rig();
	add_disk();
	ck_assert_int_gt(starpu_disk_register(&starpu_disk_stdio_ops, path, -1), 0);
	assert_ok(access(path, F_OK));
	stop_rig();
	ck_assert_int_ne(access(path, F_OK), 0);
	assert_ok(access(scratch_root(), F_OK));
}

TEST(bad_disks_and_files_are_refused_with_the_cause)
{
	char path[PATH_MAX];
	starpu_data_handle_t handle;
	int values[2] = { 0 };
	start_rig();
	write_file("two", values, 2);
	snprintf(path, sizeof path, "%s/two", scratch_root());
	assert_fails(starpu_disk_register(&starpu_disk_stdio_ops, path, -1), -ENOENT, "Not a directory");
	assert_fails(starpu_disk_register(NULL, path, -1), -EINVAL, "starpu_disk_unistd_ops");
	unsigned disk = add_disk();
	assert_prints(ck_assert_ptr_null(starpu_disk_open(disk, "absent", 4)), "absent", "No such file");
	assert_prints(ck_assert_ptr_null(starpu_disk_open(disk, "two", 12)), "has 8 bytes", "12");
	assert_prints(ck_assert_ptr_null(starpu_disk_open(STARPU_MAIN_RAM, "two", 8)), "not a disk");
	assert_prints(starpu_vector_data_register(&handle, (int)disk, (uintptr_t)values, 2, sizeof(int)),
		      "not from starpu_disk_open()");
	ck_assert_ptr_null(handle);
	void *object = starpu_disk_open(disk, "two", 8);
	assert_prints(starpu_vector_data_register(&handle, (int)disk, (uintptr_t)object, 3, sizeof(int)),
		      "two");
	ck_assert_ptr_null(handle);
	starpu_disk_close(disk, object, 8);
	assert_prints(starpu_disk_close(disk, object, 8), "not from starpu_disk_open()");
	stop_rig();
}

TEST(a_matrix_in_a_file_is_updated_in_parts_and_its_gaps_are_kept)
{
	starpu_data_handle_t handle;
	start_rig();
	unsigned disk = add_disk();
	write_file("matrix", (int[]){ 0, 1, 2, 3, 4, 5, 6 }, 7);
	int *object = starpu_disk_open(disk, "matrix", 7 * sizeof(int));
	starpu_matrix_data_register(&handle, (int)disk, (uintptr_t)(object + 1), 3, 2, 2, sizeof(int));
	ck_assert_int_eq(starpu_data_get_home_node(handle), disk);
	ck_assert(starpu_data_is_on_node(handle, disk) && !starpu_data_is_on_node(handle, STARPU_MAIN_RAM));
	scale(handle, 10, 0, 1);
	starpu_data_partition(
		handle, &(struct starpu_data_filter){ .filter_func = starpu_matrix_filter_vertical_block,
						      .nchildren = 2 });
	scale(starpu_data_get_child(handle, 1), 1, 7, 0);
	starpu_data_unpartition(handle, STARPU_MAIN_RAM);
	starpu_data_unregister(handle);
	starpu_disk_close(disk, object, 7 * sizeof(int));
	assert_file("matrix", (int[]){ 0, 10, 20, 3, 47, 57, 6 }, 7);
	stop_rig();
}

TEST_EACH(an_acquire_on_the_home_disk_hands_the_program_the_file, 2)
{
	starpu_data_handle_t handle;
	start_rig();
	unsigned disk = add_disk();
	write_file("vector", (int[]){ 1, 2 }, 2);
	void *object = starpu_disk_open(disk, "vector", 8);
	starpu_vector_data_register(&handle, (int)disk, (uintptr_t)object, 2, sizeof(int));
	scale(handle, 2, 0, _i);
	assert_ok(starpu_data_acquire_on_node(handle, (int)disk, STARPU_RW));
	assert_file("vector", (int[]){ 2, 4 }, 2);
	write_file("vector", (int[]){ 5, 5 }, 2);
	starpu_data_release_on_node(handle, (int)disk);
	scale(handle, 1, 1, _i);
	assert_all(handle, 6);
	starpu_data_unregister(handle);
	stop_rig();
}

TEST(an_interface_of_the_programs_can_live_in_a_file)
{
	starpu_data_handle_t handle;
	start_rig();
	unsigned disk = add_disk();
	write_file("pairs", (int[]){ 1, 2, 3, 4 }, 4);
	int *object = starpu_disk_open(disk, "pairs", 16);
	starpu_data_register(&handle, (int)disk, &(struct pairs){ PAIRS_ID, 2, object, object + 2 },
			     &pairs_ops);
	scale(handle, 3, 0, 1);
	starpu_data_unregister(handle);
	starpu_disk_close(disk, object, 16);
	assert_file("pairs", (int[]){ 3, 6, 9, 12 }, 4);
	stop_rig();
}

TEST_EACH(temporaries_pass_through_the_host_limit, 4)
{
	bool by_variable = _i % 2, custom = _i / 2;
	starpu_data_handle_t handles[HANDLES];
	setenv("STARPU_LIMIT_CPU_MEM", "0.25", 1);
	if (by_variable) {
		char path[PATH_MAX];
		snprintf(path, sizeof path, " %s/new/swap\r", scratch_root());
		setenv("STARPU_DISK_SWAP", path, 1);
		setenv("STARPU_DISK_SWAP_BACKEND", "UNISTD_O_DIRECT", 1);
		setenv("STARPU_DISK_SWAP_SIZE", "16", 1);
	}
	start_rig();
	unsigned disk = by_variable ? (unsigned)starpu_disk_swap_node : add_disk();
	ck_assert_int_eq(starpu_memory_get_total(disk), STARPU_DISK_SIZE_MIN);
	for (int i = 0; i < HANDLES; i++) {
		handles[i] = custom ? pairs_of(NULL, NULL, INTS / 2) : vector_of(NULL, INTS);
		fill(handles[i], i, 0);
	}
	for (int i = 0; i < HANDLES; i++)
		scale(handles[i], 2, 1, i);
	for (int i = 0; i < HANDLES; i++)
		assert_all(handles[i], 2 * i + 1);
	ck_assert_uint_le(starpu_memory_get_used(STARPU_MAIN_RAM), (size_t)4 * BYTES);
	ck_assert_int_ge(bus_between(STARPU_MAIN_RAM, disk).transferred_bytes,
			 (long long)(HANDLES - 4) * BYTES);
	stop_rig();
}

TEST(idle_data_is_evicted_on_request_and_keeps_its_value)
{
	int allocated, valid, value = 0;
	setenv("STARPU_LIMIT_CPU_MEM", "4", 1);
	start_rig();
	starpu_data_handle_t handle = vector_of(NULL, INTS);
	fill(handle, 3, 1);
	assert_ok(starpu_task_wait_for_all());
	if (node_for(1) != STARPU_MAIN_RAM)
		ck_assert_int_eq(starpu_data_evict_from_node(handle, node_for(1)), 0);
	ck_assert(!starpu_data_can_evict(handle, STARPU_MAIN_RAM, STARPU_FETCH));

	unsigned disk = add_disk();
	ck_assert_int_eq(starpu_data_evict_from_node(vector_of(&value, 1), STARPU_MAIN_RAM), -1);
	assert_ok(starpu_data_acquire(handle, STARPU_R));
	ck_assert_int_eq(starpu_data_evict_from_node(handle, STARPU_MAIN_RAM), -1);
	starpu_data_release(handle);
	ck_assert_int_eq(starpu_data_evict_from_node(handle, STARPU_MAIN_RAM), 0);
	starpu_data_query_status(handle, STARPU_MAIN_RAM, &allocated, &valid, NULL);
	ck_assert(!allocated && !valid && starpu_data_is_on_node(handle, disk));
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
	assert_all(handle, 3);

	ck_assert_int_eq(bus_between(STARPU_MAIN_RAM, disk).transferred_bytes, BYTES);
	ck_assert_int_eq(bus_between(STARPU_MAIN_RAM, disk).transferred_bytes, 0);
	ck_assert_int_eq(bus_between(disk, STARPU_MAIN_RAM).transfer_count, 1);
	assert_prints(starpu_data_display_memory_stats(),
		      "NUMA 0: 64 KiB in use, 64 KiB at the peak, 1 evictions");
	stop_rig();
}

TEST(a_temporary_that_lends_its_memory_to_parts_stays_in_it)
{
	struct starpu_data_filter filter = pairs_in_blocks(2);
	setenv("STARPU_LIMIT_CPU_MEM", "0.25", 1);
	start_rig();
	add_disk();
	starpu_data_handle_t parent = pairs_of(NULL, NULL, INTS / 2);
	starpu_data_partition(parent, &filter);
	for (unsigned part = 0; part < 2; part++)
		fill(starpu_data_get_child(parent, part), 9, 0);
	for (int i = 0; i < HANDLES; i++)
		fill(vector_of(NULL, INTS), i, 0);
	assert_ok(starpu_task_wait_for_all());
	starpu_data_unpartition(parent, STARPU_MAIN_RAM);
	assert_all(parent, 9);
	stop_rig();
}

TEST(bus_statistics_are_printed_when_asked_for)
{
	setenv("STARPU_BUS_STATS", "1", 1);
	start_rig();
	add_disk();
	assert_prints(starpu_profiling_bus_helper_display_summary(), "NUMA 0 -> Disk 0: 0 B in 0 copies");
	assert_prints(stop_rig(), "rill: links");
}

TEST(a_swap_folder_may_be_at_home_and_leaves_nothing_behind)
{
	char outer[PATH_MAX], inner[PATH_MAX];
	snprintf(outer, sizeof outer, "%s/my new", scratch_root());
	snprintf(inner, sizeof inner, "%s/my new/swap", scratch_root());
	setenv("HOME", scratch_root(), 1);
	setenv("STARPU_DISK_SWAP", "\"~/my new/swap/\"", 1);
	start_rig();
	assert_ok(access(inner, W_OK));
	stop_rig();
	ck_assert_int_eq(access(outer, F_OK), -1);
	assert_ok(access(scratch_root(), F_OK));
}
