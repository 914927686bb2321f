#include "operations.h"

#include "generate.h"
#include "model.h"
#include "run.h"

const struct operation operations[OP_COUNT] = {
	[OP_TASK] = { "task", 120, MUST_NOT_BLOCK, generate_task, model_task, run_task, audit_task },
	[OP_TASK_WITH_BODY] = { "task that submits", 3, MAY_BLOCK, generate_task_with_body, model_task,
				run_task_with_body, audit_task },
	[OP_WAIT_TASK] = { "wait for task", 3, MAY_BLOCK, generate_wait_task, NULL, run_wait_task, NULL },
	[OP_WAIT_DATA] = { "wait for data", 3, MAY_BLOCK, generate_wait_data, model_wait_data, run_wait_data,
			   NULL },
	[OP_WAIT_ALL] = { "wait for all", 2, ALONE, generate_wait_all, model_wait_all, run_wait_all, NULL },
	[OP_ACQUIRE] = { "acquire", 5, MAY_BLOCK, generate_acquire, model_acquire, run_acquire, NULL },
	[OP_ACQUIRE_ASYNC] = { "acquire by callback", 6, MUST_NOT_BLOCK, generate_acquire_async,
			       model_acquire, run_acquire_async, audit_acquire_async },
	[OP_REGISTER] = { "register", 16, MUST_NOT_BLOCK, generate_register, model_register, run_register,
			  NULL },
	[OP_UNREGISTER] = { "unregister", 3, MAY_BLOCK, generate_unregister, model_unregister, run_unregister,
			    NULL },
	[OP_UNREGISTER_ASYNC] = { "unregister later", 3, MUST_NOT_BLOCK, generate_unregister_async,
				  model_unregister_async, run_unregister_async, NULL },
	[OP_INSPECT] = { "inspect home", 0, MAY_BLOCK, NULL, model_inspect, run_inspect, NULL },
	[OP_THREADS] = { "threads", 2, ALONE, generate_threads, NULL, run_threads, NULL },
	[OP_LANE] = { "thread", 0, ALONE, NULL, NULL, run_body, NULL },
};
