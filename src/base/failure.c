#include "base/failure.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOG_SIZE = 256 };

struct failure {
	_Atomic size_t references;
	_Atomic bool reported;
	int code;
	char message[MESSAGE_SIZE];
};

/* It stands for many failures, and counts as unreported again at each. Its first reference is never dropped.
 */
static struct failure no_memory = { 1, false, -ENOMEM, "a task failed, and no memory was left to say why" };

static struct {
	pthread_mutex_t lock;
	struct failure *entries[LOG_SIZE];
	size_t count;
} failures = { .lock = PTHREAD_MUTEX_INITIALIZER };

struct failure *failure_create(int code, const char *message)
{
	struct failure *failure = malloc(sizeof *failure);
	if (!failure) {
		store_relaxed(&no_memory.reported, false);
		return failure_share(&no_memory);
	}
	atomic_init(&failure->references, 1);
	atomic_init(&failure->reported, false);
	failure->code = code;
	snprintf(failure->message, sizeof failure->message, "%s", message);
	return failure;
}

struct failure *failure_capture(int code)
{
	return failure_create(code, rill_last_error());
}

struct failure *failure_share(struct failure *failure)
{
	if (failure)
		atomic_fetch_add(&failure->references, 1);
	return failure;
}

void failure_drop(struct failure *failure)
{
	if (failure && atomic_fetch_sub(&failure->references, 1) == 1 && failure != &no_memory)
		free(failure);
}

int failure_raise(const struct failure *failure)
{
	return failure ? rill_fail(failure->code, "%s", failure->message) : 0;
}

int failure_report(struct failure *failure)
{
	if (failure)
		store_relaxed(&failure->reported, true);
	return failure_raise(failure);
}

/* Keeps the first entry, and of the others those that nobody has been told of. */
static void prune_log(void)
{
	size_t kept = 1;
	for (size_t i = 1; i < failures.count; i++)
		if (load_relaxed(&failures.entries[i]->reported))
			failure_drop(failures.entries[i]);
		else
			failures.entries[kept++] = failures.entries[i];
	failures.count = kept;
}

void failure_log(struct failure *failure)
{
	if (!failure)
		return;
	pthread_mutex_lock(&failures.lock);
	if (failures.count == LOG_SIZE)
		prune_log();
	bool repeated = failures.count && failures.entries[failures.count - 1] == failure;
	if (!repeated && failures.count < LOG_SIZE)
		failures.entries[failures.count++] = failure_share(failure);
	pthread_mutex_unlock(&failures.lock);
}

/* A cancellation must not hide a fault that came after it. */
static int take_log(bool skip_reported)
{
	int status = 0;
	pthread_mutex_lock(&failures.lock);
	for (size_t i = 0; i < failures.count; i++) {
		struct failure *failure = failures.entries[i];
		bool is_news = !status || (status == -ECANCELED && failure->code != -ECANCELED);
		if (is_news && !(skip_reported && load_relaxed(&failure->reported)))
			status = failure_report(failure);
		failure_drop(failure);
	}
	failures.count = 0;
	pthread_mutex_unlock(&failures.lock);
	return status;
}

int failure_log_take_first(void)
{
	return take_log(false);
}

int failure_log_take_unreported(void)
{
	return take_log(true);
}
