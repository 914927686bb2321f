/* The entry points for data. Those that take a place in the sequential order submit a control task. */
#include "exec/control.h"
#include "exec/dispatch.h"
#include "runtime/diagnosis.h"
#include "runtime/runtime.h"
#include "runtime/throttle.h"
#include "runtime/wait.h"
#include "task/event.h"
#include "task/hold.h"
#include "task/order.h"

struct request {
	const char *function;
	enum task_kind kind;
	rill_data *data;
	rill_access access;
	rill_acquire_callback callback;
	void *callback_arg;
};

static int enter_with(const rill_data *data)
{
	int status = submitter_enter();
	return status || handle_is_live(data) ? status : handle_refuse(data);
}

static int in_function(int status, const char *function)
{
	return status ? error_add_context(status, "%s()", function) : 0;
}

int rill_register(rill_data **data, rill_layout layout)
{
	int status = submitter_enter();
	if (status || !data)
		return status ? status : null_argument(__func__, "data");
	*data = NULL;
	return in_function(handle_create(this_submitter, &layout, data), __func__);
}

int rill_set_name(rill_data *data, const char *name)
{
	int status = enter_with(data);
	if (status || !name)
		return status ? in_function(status, __func__) : null_argument(__func__, "name");
	return data_set_name(&data->data, name);
}

/* `*submitted` may be gone at once, unless it is blocked or holds its data. */
static int submit_request(const struct request *request, rill_event *done, struct task **submitted)
{
	bool acquires = request->kind == TASK_ACQUIRE;
	struct task *task = task_create(
		this_submitter, request->kind,
		(struct task_size){ .uses = 1, .arg = acquires ? sizeof(struct hold) : 0, .extras = done });
	if (!task)
		return -ENOMEM;
	task->uses[0] = (struct use){ .handle = request->data, .access = request->access };
	if (done)
		task->extras->done = done;
	if (acquires)
		*(struct hold *)task->arg = (struct hold){ .task = task,
							   .callback = request->callback,
							   .callback_arg = request->callback_arg };
	*submitted = task;
	int status = submit_in_order(task);
	if (status)
		task_free(task);
	return status;
}

static int check_request(const struct request *request)
{
	int status = enter_with(request->data);
	return status || is_access(request->access) ? status : bad_access(request->access);
}

static int request_later(const struct request *request)
{
	struct task *task;
	int status = check_request(request);
	if (!status) {
		throttle();
		status = submit_request(request, NULL, &task);
	}
	return in_function(status, request->function);
}

static int request_and_wait(const struct request *request, struct task **task)
{
	rill_event *done = NULL;
	int status = enter_blocking(request->function);
	if (status)
		return status;
	if ((status = check_request(request)) || (status = event_create(&done)))
		return in_function(status, request->function);
	event_take(done);
	if ((status = in_function(submit_request(request, done, task), request->function))) {
		event_put_back(done);
	} else if ((status = wait_for_event(request->function, done))) {
		abandon(*task);
		if (request->kind == TASK_UNREGISTER)
			handle_reprieve(request->data);
	} else {
		status = failure_report(done->failure);
	}
	event_drop(done);
	return status;
}

int rill_wait_data(rill_data *data)
{
	struct task *task;
	return request_and_wait(&(struct request){ __func__, TASK_WAIT, data, RILL_RW, NULL, NULL }, &task);
}

int rill_unregister(rill_data *data)
{
	struct task *task;
	return request_and_wait(&(struct request){ __func__, TASK_UNREGISTER, data, RILL_RW, NULL, NULL },
				&task);
}

int rill_unregister_async(rill_data *data)
{
	int status = request_later(&(struct request){ __func__, TASK_UNREGISTER, data, RILL_RW, NULL, NULL });
	if (!status)
		throttle_temporaries();
	return status;
}

int rill_acquire(rill_data *data, rill_access access, rill_view *view)
{
	struct task *task = NULL;
	int status = request_and_wait(&(struct request){ __func__, TASK_ACQUIRE, data, access, NULL, NULL },
				      &task);
	if (status || !task)
		return status;
	hold_begin(task->arg, this_submitter);
	if (view)
		*view = data->data.host_view;
	return 0;
}

int rill_acquire_async(rill_data *data, rill_access access, rill_acquire_callback callback, void *arg)
{
	if (!callback)
		return null_argument(__func__, "callback");
	return request_later(&(struct request){ __func__, TASK_ACQUIRE, data, access, callback, arg });
}

int rill_release(rill_data *data)
{
	struct task *task = NULL;
	int status = submitter_enter();
	if (status || (status = hold_end(data, &task)))
		return in_function(status, __func__);
	struct task_list ready = { 0 };
	control_pass_on(task, &ready);
	dispatch(&ready);
	return 0;
}

int rill_hand_off(rill_data *data)
{
	int status = submitter_enter();
	return in_function(status ? status : hold_hand_off(data), __func__);
}

static void release_and_unregister(void *object, void *unused)
{
	(void)unused;
	rill_data *data = object;
	if (!handle_is_live(data))
		return;
	while (!LIST_EMPTY(&data->holds))
		rill_release(data);
	struct task *task;
	if (submit_request(&(struct request){ .kind = TASK_UNREGISTER, .data = data, .access = RILL_RW },
			   NULL, &task)) {
		struct failure *failure = failure_capture(-ENOMEM);
		failure_log(failure);
		failure_drop(failure);
	}
}

void unregister_all(void)
{
	for (struct submitter *record = submitter_first(); record; record = record->next)
		holds_hand_off_all(record);
	for (struct submitter *record = submitter_first(); record; record = record->next)
		pool_visit(&record->handles, release_and_unregister, NULL);
}
