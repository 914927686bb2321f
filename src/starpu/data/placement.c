/* Moving data ahead of its use, and asking where it is. */
#include "starpu/data/partition.h"

static int prefetch_for(starpu_data_handle_t handle, unsigned node, rill_access access)
{
	int status = access_claim(handle, false);
	return status ? status : rill_prefetch(handle->data, (int)node, access);
}

int starpu_data_request_allocation(starpu_data_handle_t handle, unsigned node)
{
	int status = state_check_node(handle, node);
	return layer_report(status ? status : prefetch_for(handle, node, RILL_W), __func__);
}

int starpu_data_fetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async)
{
	int status = state_check_node(handle, node);
	if (!status)
		status = async ? access_fetch_later(handle, (int)node) : access_fetch(handle, (int)node);
	return layer_report(status, __func__);
}

static int prefetch(starpu_data_handle_t handle, unsigned node, unsigned async, const char *function)
{
	int status = state_check_node(handle, node);
	if (!status)
		status = async ? prefetch_for(handle, node, RILL_R) : access_fetch(handle, (int)node);
	return layer_report(status, function);
}

int starpu_data_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async)
{
	return prefetch(handle, node, async, __func__);
}

int starpu_data_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
				      int priority)
{
	(void)priority;
	return prefetch(handle, node, async, __func__);
}

int starpu_data_idle_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async)
{
	return prefetch(handle, node, async, __func__);
}

int starpu_data_idle_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
					   int priority)
{
	(void)priority;
	return prefetch(handle, node, async, __func__);
}

static int wont_use_loaned(starpu_data_handle_t part, void *unused)
{
	(void)unused;
	return part->within->is_loan ? rill_wont_use(part->data) : 0;
}

void starpu_data_wont_use(starpu_data_handle_t handle)
{
	if (state_is_given(handle, __func__) && !layer_report(rill_wont_use(handle->data), __func__) &&
	    load_relaxed(&handle->root->watched))
		layer_report(partitions_visit(handle, wont_use_loaned, NULL), __func__);
}

void starpu_data_set_wt_mask(starpu_data_handle_t handle, uint32_t nodes)
{
	if (!state_is_given(handle, __func__))
		return;
	store_relaxed(&handle->write_through, nodes);
	if (nodes)
		store_relaxed(&handle->root->watched, true);
}

/* A node that does not exist has no copy: programs ask about each one up to STARPU_MAXNODES. */
static rill_replica_info replica_on(starpu_data_handle_t handle, unsigned node, const char *function)
{
	rill_replica_info replica = { 0 };
	if (state_is_given(handle, function) && node < (unsigned)rill_node_count())
		layer_report(rill_get_replica(handle->data, (int)node, &replica), function);
	return replica;
}

unsigned starpu_data_is_on_node(starpu_data_handle_t handle, unsigned node)
{
	return replica_on(handle, node, __func__).valid != 0;
}

unsigned starpu_data_test_if_allocated_on_node(starpu_data_handle_t handle, unsigned node)
{
	return replica_on(handle, node, __func__).view.ptr != NULL;
}
