#include "disk/blocks.h"

#include "base/scratch.h"
#include <dirent.h>
#include <sys/resource.h>

void start_limited(int workers, size_t blocks, bool spills)
{
	start_rill(.ncpu = workers, .ncuda = RILL_NONE, .bind = RILL_OFF, .host_limit = blocks * BLOCK_BYTES,
		   .spill_dir = spills ? scratch_root() : NULL);
}

rill_node_info node_now(int node)
{
	rill_node_info info;
	assert_ok(rill_get_node(node, &info));
	return info;
}

int scratch_entries(void)
{
	DIR *folder = opendir(scratch_root());
	ck_assert_ptr_nonnull(folder);
	int count = 0;
	for (const struct dirent *entry; (entry = readdir(folder));)
		count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
	closedir(folder);
	return count;
}

void limit_file_size(size_t bytes)
{
	struct rlimit limit;
	assert_ok(getrlimit(RLIMIT_FSIZE, &limit));
	limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
	assert_ok(setrlimit(RLIMIT_FSIZE, &limit));
}

rill_data *new_block(void)
{
	rill_data *data;
	assert_ok(rill_register(&data, rill_vector(NULL, BLOCK_INTS, sizeof(int))));
	return data;
}

static size_t count_of(const rill_view *view)
{
	return view->shape[0] * view->shape[1];
}

static int *element(const rill_view *view, size_t index)
{
	return (int *)view->ptr + index % view->shape[0] * view->stride[0] +
	       index / view->shape[0] * view->stride[1];
}

static int check_view(const rill_view *view, int first)
{
	for (size_t i = 0; i < count_of(view); i++)
		if (*element(view, i) != first + (int)i)
			return rill_fail(TEST_FAILURE, "element %zu is %d, not %d", i, *element(view, i),
					 first + (int)i);
	return 0;
}

static int ramp_cpu(const rill_call *call)
{
	for (size_t i = 0; i < count_of(call->data); i++)
		*element(call->data, i) = *(const int *)call->arg + (int)i;
	return 0;
}

static int check_cpu(const rill_call *call)
{
	return check_view(call->data, *(const int *)call->arg);
}

static int raise_cpu(const rill_call *call)
{
	for (size_t i = 0; i < count_of(call->data); i++)
		*element(call->data, i) += *(const int *)call->arg;
	return 0;
}

static int add_cpu(const rill_call *call)
{
	for (size_t i = 0; i < count_of(call->data); i++)
		*element(&call->data[0], i) += *element(&call->data[1], i);
	return 0;
}

static int clear_cpu(const rill_call *call)
{
	for (size_t i = 0; i < count_of(call->data); i++)
		*element(call->data, i) = 0;
	return 0;
}

const rill_codelet add_block = { .name = "add", .cpu = add_cpu };
const rill_codelet clear_block = { .name = "clear", .cpu = clear_cpu };

int try_ramp(rill_data *data, int first)
{
	static const rill_codelet ramp = { .name = "ramp", .cpu = ramp_cpu };
	return try_submit(.codelet = &ramp, .uses = { { data, RILL_W } }, RILL_ARG(first));
}

void submit_check(rill_data *data, int first)
{
	static const rill_codelet check = { .name = "check", .cpu = check_cpu };
	submit(.codelet = &check, .uses = { { data, RILL_R } }, RILL_ARG(first));
}

void assert_ramp(rill_data *data, int first)
{
	rill_view view;
	assert_ok(rill_acquire(data, RILL_R, &view));
	assert_ok(check_view(&view, first));
	assert_ok(rill_release(data));
}

void submit_raise(rill_data *data, rill_access access, int amount)
{
	static const rill_codelet raise = { .name = "raise", .cpu = raise_cpu };
	submit(.codelet = &raise, .uses = { { data, access } }, RILL_ARG(amount));
}
