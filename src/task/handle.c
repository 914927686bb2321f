#include "task/handle.h"

#include "task/order.h"
#include "task/submitter.h"

struct doomed doomed;

int handle_create(struct submitter *self, const rill_layout *layout, rill_data **handle)
{
	rill_data *made = pool_take(&self->handles, HANDLE_UNREGISTERED);
	if (!made)
		return rill_fail(-ENOMEM, "out of memory for a handle");
	int status = data_init(&made->data, layout);
	if (status) {
		pool_give(made, sizeof *made);
		return status;
	}
	atomic_init(&made->lock, 0);
	atomic_init(&made->writer, NULL);
	made->readers = NULL;
	made->reader_count = 0;
	LIST_INIT(&made->holds);
	made->has_value = layout->ptr || !made->data.layout.bytes;
	store_release(&made->state, HANDLE_LIVE);
	*handle = made;
	return 0;
}

static void count_doomed(const rill_data *handle, size_t sign)
{
	if (handle->data.home)
		return;
	atomic_fetch_add(&doomed.count, sign);
	atomic_fetch_add(&doomed.bytes, sign * handle->data.layout.bytes);
}

void handle_doom(rill_data *handle)
{
	store_relaxed(&handle->state, HANDLE_UNREGISTERED);
	count_doomed(handle, 1);
}

void handle_reprieve(rill_data *handle)
{
	count_doomed(handle, (size_t)-1);
	store_relaxed(&handle->state, HANDLE_LIVE);
}

void handle_destroy(rill_data *handle)
{
	count_doomed(handle, (size_t)-1);
	if (handle->readers)
		pool_give(handle->readers, LINK_SIZE);
	data_destroy(&handle->data);
	pool_give(handle, sizeof *handle);
}

int handle_refuse(const rill_data *handle)
{
	return rill_fail(-EINVAL, handle ? "the data is not registered: it was unregistered earlier"
					 : "the data handle is NULL");
}

void handle_lock(rill_data *handle, uint32_t id)
{
	for (unsigned turns = 0; handle_try_lock(handle, id);)
		spin_turn(&turns);
}
