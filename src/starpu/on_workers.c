/* Running a function on chosen workers. */
#include "starpu/layer.h"

#include <starpu.h>

struct closure {
	void (*function)(void *);
	void *arg;
};

static int call_closure(const rill_call *call)
{
	const struct closure *closure = call->arg;
	closure->function(closure->arg);
	return layer_check_cuda(call);
}

static void run(rill_place place, struct closure closure, const char *caller)
{
	if (!closure.function)
		layer_fail(-EINVAL, caller, "the function is NULL");
	else
		layer_report(rill_run_on_workers(place, call_closure, &closure), caller);
}

static bool includes(uint32_t where, enum starpu_worker_archtype type)
{
	return (where & STARPU_WORKER_TO_MASK(type)) && starpu_worker_get_count_by_type(type) > 0;
}

void starpu_execute_on_each_worker(void (*function)(void *), void *arg, uint32_t where)
{
	if (layer_require_running(__func__))
		return;
	bool cpus = includes(where, STARPU_CPU_WORKER), gpus = includes(where, STARPU_CUDA_WORKER);
	rill_place place = { cpus && gpus ? RILL_ANYWHERE : RILL_ON_KIND, cpus ? RILL_CPU : RILL_CUDA };
	if (cpus || gpus)
		run(place, (struct closure){ function, arg }, __func__);
}

void starpu_execute_on_each_worker_ex(void (*function)(void *), void *arg, uint32_t where, const char *name)
{
	(void)name;
	starpu_execute_on_each_worker(function, arg, where);
}

void starpu_execute_on_specific_workers(void (*function)(void *), void *arg, unsigned count,
					unsigned *workers, const char *name)
{
	(void)name;
	for (unsigned i = 0; i < count; i++)
		run((rill_place){ RILL_ON_WORKER, (int)workers[i] }, (struct closure){ function, arg },
		    __func__);
}
