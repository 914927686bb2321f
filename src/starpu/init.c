/* Starting and stopping. */
#include "starpu/layer.h"

#include <starpu.h>

/* Started in this order, and stopped in the reverse. */
static const struct layer_hooks *const parts[] = {
	NULL,
};

int starpu_conf_init(struct starpu_conf *conf)
{
	*conf = (struct starpu_conf){ .ncpus = -1, .ncuda = -1 };
	return 0;
}

static int to_count(int count)
{
	return count < 0 ? 0 : count ? count : RILL_NONE;
}

int starpu_init(struct starpu_conf *conf)
{
	rill_config config = { 0 };
	if (conf)
		config = (rill_config){ .ncpu = to_count(conf->ncpus), .ncuda = to_count(conf->ncuda) };
	int status = layer_report(rill_init(&config), __func__);
	for (size_t i = 0; parts[i] && !status; i++)
		status = parts[i]->start ? parts[i]->start() : 0;
	return status;
}

void starpu_shutdown(void)
{
	layer_report(rill_shutdown(), __func__);
}
