#include "gpus.h"

#include <stdlib.h>

int init_rill(rill_config config)
{
	config.bind = RILL_OFF;
	if (!config.ncpu)
		config.ncpu = 1;
	return rill_init(&config);
}

void start_gpus_with(rill_config config)
{
	provide_gpus(&config);
	assert_ok(init_rill(config));
	ck_assert_int_eq(rill_node_count(), 1 + config.ncuda);
}

void stop_gpus(void)
{
	stop_rill();
	check_machine();
}

rill_node_info node_info(int node)
{
	rill_node_info info;

	assert_ok(rill_get_node(node, &info));
	return info;
}

rill_route route_between(int from_node, int to_node)
{
	rill_route route;

	assert_ok(rill_get_route(from_node, to_node, &route));
	return route;
}

rill_stats stats_now(void)
{
	rill_stats stats;

	assert_ok(rill_get_stats(&stats));
	return stats;
}

rill_data *register_layout(rill_layout layout)
{
	rill_data *data;

	assert_ok(rill_register(&data, layout));
	return data;
}

rill_data *register_ints(int *values, size_t count)
{
	return register_layout(rill_vector(values, count, sizeof *values));
}

int *alloc_ints(size_t count, bool pinned)
{
	void *values = NULL;

	if (pinned)
		assert_ok(rill_host_alloc(&values, count * sizeof(int)));
	else
		values = malloc(count * sizeof(int));
	ck_assert_ptr_nonnull(values);
	return memset(values, 0, count * sizeof(int));
}

void free_ints(int *values, bool pinned)
{
	if (pinned)
		assert_ok(rill_host_free(values));
	else
		free(values);
}

void assert_ints(const int *values, size_t count, int first, int ramp)
{
	for (size_t i = 0; i < count; i++) {
		if (values[i] != first + ramp * (int)i)
			ck_abort_msg("element %zu of %zu is %d, not %d", i, count, values[i],
				     first + ramp * (int)i);
	}
}

void assert_data(rill_data *data, int first, int ramp)
{
	rill_view view;

	assert_ok(rill_acquire(data, RILL_R, &view));
	assert_ints(view.ptr, view.shape[0], first, ramp);
	assert_ok(rill_release(data));
}
