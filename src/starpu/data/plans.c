/* Planned partitions, whose parts the program keeps. */
#include "starpu/data/partition.h"

#include <stdlib.h>
#include <string.h>

static int plan(starpu_data_handle_t parent, struct starpu_data_filter *filter, starpu_data_handle_t *parts)
{
	if (!handle_is_live(parent))
		return state_check(parent);
	if (!parts)
		return rill_fail(-EINVAL, "the array for the parts is NULL");
	if (filter && !filter->get_nchildren)
		memset(parts, 0, filter->nchildren * sizeof *parts);
	if (!parent->ordered)
		return rill_fail(-EINVAL, "a plan needs the handle's sequential consistency, which is off");
	struct partition *partition = NULL;
	int status = partition_make(parent, filter, &partition);
	if (partition)
		memcpy(parts, partition->parts, partition->count * sizeof *parts);
	return status;
}

void starpu_data_partition_plan(starpu_data_handle_t parent, struct starpu_data_filter *filter,
				starpu_data_handle_t *parts)
{
	layer_report(plan(parent, filter, parts), __func__);
}

/* It compares addresses only: the parts may be those of a plan that was cleaned. */
static struct partition *find_plan(starpu_data_handle_t parent, unsigned count,
				   const starpu_data_handle_t *parts, int node, const char *function)
{
	if (layer_report(partition_check_gathering(parent, node), function))
		return NULL;
	pthread_mutex_lock(&parent->root->lock);
	struct partition *found = parts && count ? parent->partitions : NULL;
	while (found && (found->parts[0] != parts[0] || found->count != count))
		found = found->next;
	pthread_mutex_unlock(&parent->root->lock);
	if (!found)
		layer_fail(-EINVAL, function, "these %u handles are not the parts of a plan of this handle",
			   count);
	return found;
}

static void gather_on(starpu_data_handle_t parent, int node, const char *function)
{
	if (node != -1 && rill_node_count() > 1)
		layer_report(access_fetch_if_any(parent, node, false), function);
}

static void clean(starpu_data_handle_t parent, unsigned count, const starpu_data_handle_t *parts, int node,
		  const char *function)
{
	struct partition *found = find_plan(parent, count, parts, node, function);
	if (found && !layer_report(partition_dissolve(found), function))
		gather_on(parent, node, function);
}

void starpu_data_partition_clean(starpu_data_handle_t parent, unsigned count, starpu_data_handle_t *parts)
{
	clean(parent, count, parts, -1, __func__);
}

void starpu_data_partition_clean_node(starpu_data_handle_t parent, unsigned count,
				      starpu_data_handle_t *parts, int gathering_node)
{
	clean(parent, count, parts, gathering_node, __func__);
}

/* The first access to a part does what these four ask for, so they only check their arguments. */

void starpu_data_partition_submit(starpu_data_handle_t parent, unsigned count, starpu_data_handle_t *parts)
{
	find_plan(parent, count, parts, -1, __func__);
}

void starpu_data_partition_readonly_submit(starpu_data_handle_t parent, unsigned count,
					   starpu_data_handle_t *parts)
{
	find_plan(parent, count, parts, -1, __func__);
}

void starpu_data_partition_readwrite_upgrade_submit(starpu_data_handle_t parent, unsigned count,
						    starpu_data_handle_t *parts)
{
	find_plan(parent, count, parts, -1, __func__);
}

void starpu_data_partition_readonly_downgrade_submit(starpu_data_handle_t parent, unsigned count,
						     starpu_data_handle_t *parts)
{
	find_plan(parent, count, parts, -1, __func__);
}

void starpu_data_unpartition_submit(starpu_data_handle_t parent, unsigned count, starpu_data_handle_t *parts,
				    int gathering_node)
{
	if (find_plan(parent, count, parts, gathering_node, __func__))
		gather_on(parent, gathering_node, __func__);
}

void starpu_data_unpartition_readonly_submit(starpu_data_handle_t parent, unsigned count,
					     starpu_data_handle_t *parts, int gathering_node)
{
	if (find_plan(parent, count, parts, gathering_node, __func__))
		gather_on(parent, gathering_node, __func__);
}

/* A program that opts out of ordering here still gets it, from the first access. */

void starpu_data_partition_submit_sequential_consistency(starpu_data_handle_t parent, unsigned count,
							 starpu_data_handle_t *parts, int ordered)
{
	(void)ordered;
	find_plan(parent, count, parts, -1, __func__);
}

void starpu_data_partition_readonly_submit_sequential_consistency(starpu_data_handle_t parent, unsigned count,
								  starpu_data_handle_t *parts, int ordered)
{
	(void)ordered;
	find_plan(parent, count, parts, -1, __func__);
}

void starpu_data_unpartition_submit_sequential_consistency(starpu_data_handle_t parent, unsigned count,
							   starpu_data_handle_t *parts, int gathering_node,
							   int ordered)
{
	starpu_data_unpartition_submit_sequential_consistency_cb(parent, count, parts, gathering_node,
								 ordered, NULL, NULL);
}

struct notice {
	starpu_data_handle_t parent;
	void (*callback)(void *arg);
	void *arg;
};

static void give_notice(void *arg)
{
	struct notice notice = *(struct notice *)arg;
	free(arg);
	starpu_data_release(notice.parent);
	notice.callback(notice.arg);
}

void starpu_data_unpartition_submit_sequential_consistency_cb(starpu_data_handle_t parent, unsigned count,
							      starpu_data_handle_t *parts, int gathering_node,
							      int ordered, void (*callback)(void *),
							      void *arg)
{
	(void)ordered;
	if (!find_plan(parent, count, parts, gathering_node, __func__))
		return;
	if (!callback) {
		gather_on(parent, gathering_node, __func__);
		return;
	}
	struct notice *notice = malloc(sizeof *notice);
	if (!notice) {
		layer_fail(-ENOMEM, __func__, "out of memory for a callback");
		return;
	}
	*notice = (struct notice){ parent, callback, arg };
	if (starpu_data_acquire_on_node_cb(parent, gathering_node, STARPU_RW, give_notice, notice))
		free(notice);
}
