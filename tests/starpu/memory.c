#include "starpu/fixture.h"
#include "support/threads.h"

#define MIB ((size_t)1 << 20)

TEST(host_memory_outlives_a_run_and_may_precede_it)
{
	void *before, *during;
	assert_ok(starpu_malloc_flags(&before, 100, STARPU_MALLOC_COUNT | STARPU_MALLOC_PINNED));
	start_starpu(1);
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 100);
	assert_ok(starpu_free_flags(before, 100, STARPU_MALLOC_COUNT | STARPU_MALLOC_PINNED));
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
	ck_assert_int_eq(starpu_memory_get_total(STARPU_MAIN_RAM), -1);
	assert_ok(starpu_malloc(&during, 0));
	ck_assert_ptr_nonnull(during);
	stop_starpu();
	assert_ok(starpu_free(during));
}

TEST(alignment_only_rises)
{
	void *ptr;
	starpu_malloc_set_align(MIB);
	starpu_malloc_set_align(8);
	assert_prints(starpu_malloc_set_align(3 * MIB), "not a power of two");
	assert_ok(starpu_malloc(&ptr, 1));
	ck_assert_uint_eq((uintptr_t)ptr % MIB, 0);
	assert_ok(starpu_free_noflag(ptr, 1));
}

TEST(a_failed_allocation_counts_for_nothing)
{
	void *ptr = &ptr;
	start_starpu(1);
	assert_fails(starpu_malloc_flags(&ptr, SIZE_MAX, STARPU_MALLOC_COUNT), -ENOMEM, "out of host memory");
	ck_assert_ptr_null(ptr);
	ck_assert_uint_eq(starpu_memory_get_used_all_nodes(), 0);
	assert_fails(starpu_malloc(NULL, 1), -EINVAL, "NULL");
	assert_prints(ck_assert_uint_eq(starpu_malloc_on_node(1, 8), 0), "there is no memory node 1");
	stop_starpu();
}

TEST(the_limit_binds_counted_memory_only)
{
	void *counted, *extra;
	setenv("STARPU_LIMIT_CPU_MEM", "4", 1);
	start_starpu(1);
	assert_ok(starpu_malloc_flags(&counted, 3 * MIB, STARPU_MALLOC_COUNT));
	ck_assert_int_eq(starpu_memory_get_total_all_nodes(), 4 * MIB);
	ck_assert_int_eq(starpu_memory_get_available_all_nodes(), MIB);
	assert_fails(starpu_malloc_flags(&extra, 2 * MIB, STARPU_MALLOC_COUNT), -ENOMEM, "2 MiB", "3 MiB",
		     "4 MiB");
	assert_ok(starpu_malloc(&extra, 2 * MIB));
	assert_ok(starpu_free(extra));
	assert_ok(starpu_memory_allocate(STARPU_MAIN_RAM, 2 * MIB, STARPU_MEMORY_OVERFLOW));
	ck_assert_int_eq(starpu_memory_get_available(STARPU_MAIN_RAM), 0);
	assert_ok(starpu_free_flags(counted, 3 * MIB, STARPU_MALLOC_COUNT));
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 2 * MIB);
	stop_starpu();
}

static void wait_for_room(void *unused)
{
	(void)unused;
	assert_ok(starpu_memory_allocate(STARPU_MAIN_RAM, 2 * MIB, STARPU_MEMORY_WAIT));
}

TEST(a_wait_for_room_ends_when_it_is_freed_or_can_never_be)
{
	struct test_thread thread;
	setenv("STARPU_LIMIT_CPU_MEM", "4", 1);
	start_starpu(1);
	assert_fails(starpu_memory_allocate(STARPU_MAIN_RAM, 5 * MIB, STARPU_MEMORY_WAIT), -ENOMEM, "5 MiB");
	assert_ok(starpu_memory_allocate(STARPU_MAIN_RAM, 3 * MIB, 0));
	start_thread(&thread, wait_for_room, NULL);
	wait_until_blocked(&thread);
	ck_assert(!thread.finished);
	starpu_memory_deallocate(STARPU_MAIN_RAM, MIB);
	join_thread(&thread);
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 4 * MIB);
	stop_starpu();
}

TEST(a_node_has_default_flags)
{
	start_starpu(1);
	uintptr_t address = starpu_malloc_on_node(STARPU_MAIN_RAM, 64);
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 64);
	starpu_free_on_node(STARPU_MAIN_RAM, address, 64);
	starpu_malloc_on_node_set_default_flags(STARPU_MAIN_RAM, STARPU_MALLOC_PINNED);
	address = starpu_malloc_on_node(STARPU_MAIN_RAM, 64);
	ck_assert_uint_ne(address, 0);
	ck_assert_uint_eq(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
	starpu_free_on_node(STARPU_MAIN_RAM, address, 64);
	stop_starpu();
}
