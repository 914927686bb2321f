/* The compute stream of each CUDA worker, which StarPU offers outside codelets too. */
#include "starpu/layer.h"

/* A worker has one for its whole life. */
static FAST_THREAD_LOCAL void *local_stream;

void *layer_local_stream(const char *function)
{
	if (unlikely(!local_stream))
		layer_fail(-EPERM, function, "the calling thread is no CUDA worker");
	return local_stream;
}

static int note_stream(const rill_call *call)
{
	local_stream = call->stream;
	return 0;
}

static int note_streams(void)
{
	if (rill_node_count() == 1)
		return 0;
	rill_place gpus = { RILL_ON_KIND, RILL_CUDA };
	return layer_report(rill_run_on_workers(gpus, note_stream, NULL), "starpu_init");
}

const struct layer_hooks stream_hooks = { .start = note_streams };
