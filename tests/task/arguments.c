/* What a codelet is called with. */
#include "support/tasks.h"

#include <stdlib.h>

static unsigned char pattern(size_t size, size_t index)
{
	return (unsigned char)(size + index * 7 + (index >> 8));
}

static int check_bytes_cpu(const rill_call *call)
{
	const unsigned char *bytes = call->arg;
	if ((uintptr_t)bytes % 16 != 0)
		return rill_fail(1, "an argument of %zu bytes lies at %p", call->arg_size, call->arg);
	for (size_t i = 0; i < call->arg_size; i++)
		if (bytes[i] != pattern(call->arg_size, i))
			return rill_fail(1, "byte %zu of %zu has changed", i, call->arg_size);
	*int_at(call, 0) += (int)call->arg_size;
	return 0;
}

/* From an odd address, whose bytes are gone before the task runs. */
static void submit_bytes(rill_data *total, size_t use_count, size_t size)
{
	static const rill_codelet check_bytes = { .name = "bytes", .cpu = check_bytes_cpu };
	unsigned char *buffer = malloc(size + 1);
	rill_use uses[use_count];
	for (size_t i = 0; i < use_count; i++)
		uses[i] = (rill_use){ total, RILL_RW };
	for (size_t i = 0; i < size; i++)
		buffer[i + 1] = pattern(size, i);
	submit(.codelet = &check_bytes, .more_uses = uses, .more_count = use_count, .arg = buffer + 1,
	       .arg_size = size, .name = size % 2 ? "a task with a name of its own" : NULL);
	explicit_bzero(buffer, size + 1);
	free(buffer);
}

TEST(arguments_of_any_size_are_copied_and_aligned)
{
	struct gate gate = { 0 };
	int total = 0, expected = 0;
	start_cpus(1);
	rill_data *data = register_int(&total, "total");
	hold_worker(&gate, NULL, 0);
	for (int size = 1; size < 4 << 20; size += size < 600 ? 1 : size + 1) {
		submit_bytes(data, 1 + size % 9, size);
		expected += size;
	}
	gate.open = true;
	stop_rill();
	ck_assert_int_eq(total, expected);
}

static int keep_call_cpu(const rill_call *call)
{
	*(rill_call *)pointer_arg(call) = *call;
	return call->worker == rill_current_worker() ? 0 : rill_fail(1, "the call names another worker");
}

TEST(a_call_says_where_it_runs)
{
	static const rill_codelet keep_call = { .cpu = keep_call_cpu };
	rill_call call = { .count = 9, .node = 9, .stream = &call };
	start_cpus(3);
	submit(.codelet = &keep_call, POINTER_ARG(&call), .place = { RILL_ON_WORKER, 2 });
	ck_assert_int_eq(rill_current_worker(), -1);
	stop_rill();
	ck_assert_int_eq(call.worker, 2);
	ck_assert_int_eq(call.node, RILL_HOST);
	ck_assert_uint_eq(call.count, 0);
	ck_assert_uint_eq(call.arg_size, sizeof(void *));
	ck_assert_ptr_null(call.stream);
}

TEST(a_task_keeps_a_copy_of_its_name)
{
	struct gate gate = { 0 };
	char name[] = "potrf(3, 3)";
	start_cpus(1);
	hold_worker(&gate, NULL, 0);
	submit(.codelet = &always_fail, .name = name);
	memset(name, '?', strlen(name));
	gate.open = true;
	assert_fails(rill_wait_all(), TEST_FAILURE, "potrf(3, 3)");
	stop_rill();
}

TEST(a_name_longer_than_a_message_leaves_room_for_the_reason)
{
	static char name[5000];
	memset(name, 'n', sizeof name - 1);
	start_cpus(1);
	submit(.codelet = &always_fail, .name = name);
	assert_fails(rill_wait_all(), TEST_FAILURE, "nnnnnnnn", "out of luck");
	stop_rill();
}
