#include "replay/recording.h"

#include "exec/dispatch.h"
#include "replay/instance.h"
#include "replay/vetting.h"
#include "task/admission.h"
#include <stdlib.h>

struct rill_recording {
	pthread_mutex_t lock;
	struct script *script;                /* NULL once rill has stopped */
	LIST_ENTRY(rill_recording) among_all; /* while it has a script */
};

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, rill_recording) all;
	_Atomic uint64_t replays, analyses;
} recordings = { .lock = PTHREAD_MUTEX_INITIALIZER };

int recording_create(struct script *script, rill_recording **recording)
{
	rill_recording *made = calloc(1, sizeof *made);
	if (!made)
		return rill_fail(-ENOMEM, "out of memory for a recording");
	pthread_mutex_init(&made->lock, NULL);
	made->script = script_share(script);
	pthread_mutex_lock(&recordings.lock);
	LIST_INSERT_HEAD(&recordings.all, made, among_all);
	pthread_mutex_unlock(&recordings.lock);
	*recording = made;
	return 0;
}

/* Under the list's lock, which it gives up: an argument's `release` may destroy another recording. */
static void empty_and_unlock(rill_recording *recording)
{
	struct script *script = recording->script;
	if (script)
		LIST_REMOVE(recording, among_all);
	recording->script = NULL;
	pthread_mutex_unlock(&recordings.lock);
	script_drop(script);
}

void recording_destroy(rill_recording *recording)
{
	pthread_mutex_lock(&recordings.lock);
	empty_and_unlock(recording);
	pthread_mutex_destroy(&recording->lock);
	free(recording);
}

void recordings_start(void)
{
	atomic_store(&recordings.replays, 0);
	atomic_store(&recordings.analyses, 0);
}

void recordings_stop(void)
{
	for (pthread_mutex_lock(&recordings.lock); !LIST_EMPTY(&recordings.all);
	     pthread_mutex_lock(&recordings.lock))
		empty_and_unlock(LIST_FIRST(&recordings.all));
	pthread_mutex_unlock(&recordings.lock);
}

void recordings_count(rill_stats *stats)
{
	stats->replays = load_relaxed(&recordings.replays);
	stats->analyses = load_relaxed(&recordings.analyses);
}

/* Locks it, unless it gives an error. */
static int enter(rill_recording *recording)
{
	pthread_mutex_lock(&recording->lock);
	if (recording->script)
		return 0;
	pthread_mutex_unlock(&recording->lock);
	return rill_fail(-EINVAL,
			 "the recording was made before the latest rill_shutdown(): record it again");
}

/* ---- Changes ---- */

/* `*shared` is for the caller to drop under no lock. */
static int own_script(rill_recording *recording, struct script **shared)
{
	if (atomic_load(&recording->script->references) == 1)
		return 0;
	struct script *clone = script_clone(recording->script);
	if (!clone)
		return -ENOMEM;
	*shared = recording->script;
	recording->script = clone;
	return 0;
}

int recording_rebind(rill_recording *recording, const rill_data *recorded, rill_data *data)
{
	struct script *shared = NULL;
	uint32_t slot;
	int status = enter(recording);
	if (status)
		return status;
	if (!(status = script_find_slot(recording->script, recorded, data, &slot)) &&
	    !(status = own_script(recording, &shared)))
		script_bind(recording->script, slot, data);
	pthread_mutex_unlock(&recording->lock);
	script_drop(shared);
	return status;
}

int recording_set_arg(rill_recording *recording, size_t task, const void *arg, size_t size)
{
	struct script *shared = NULL;
	struct keepsake *old = NULL;
	uint32_t step;
	int status = enter(recording);
	if (status)
		return status;
	if (!(status = script_find_task(recording->script, task, size, &step)) &&
	    !(status = own_script(recording, &shared)))
		status = script_set_arg(recording->script, step, arg, &old);
	pthread_mutex_unlock(&recording->lock);
	script_drop(shared);
	keepsake_drop(old);
	return status;
}

/* ---- Replays ---- */

int recording_add_to(rill_recording *recording, struct script *script)
{
	int status = enter(recording);
	if (status)
		return status;
	if (!(status = vet_slots(recording->script)))
		status = script_add_script(script, recording->script);
	pthread_mutex_unlock(&recording->lock);
	return status;
}

int recording_replay(rill_recording *recording, void (*throttle)(uint32_t tasks))
{
	int status = enter(recording);
	if (status)
		return status;
	struct script *script = script_share(recording->script);
	pthread_mutex_unlock(&recording->lock);
	if (!(status = vet_slots(script)) && !(status = vet_steps(script)))
		atomic_fetch_add(&recordings.replays, 1);
	for (uint32_t i = 0; !status && i < script->step_count; i++) {
		throttle(1);
		struct task_list ready = { 0 };
		struct task *task = instance_make(script, &script->steps[i]);
		if ((status = task ? admit(task, &ready) : -ENOMEM) && task)
			instance_discard(task);
		status = dispatch_keeping(status, &ready);
	}
	script_drop(script);
	return status;
}
