/* The compute stream of each CUDA worker, which StarPU offers outside codelets too. */
#include "starpu/layer.h"

#include <starpu.h>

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
	static const rill_codelet codelet = { .name = "note_stream", .cuda = note_stream };
	int status = 0;
	for (int worker = (int)starpu_cpu_worker_get_count(); !status && worker < rill_worker_count();
	     worker++)
		status =
			rill_submit(&(rill_task){ .codelet = &codelet, .place = { RILL_ON_WORKER, worker } });
	return layer_report(status ? status : rill_wait_all(), "starpu_init");
}

const struct layer_hooks stream_hooks = { .start = note_streams };
