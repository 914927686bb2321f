/* A run of plain steps whose dependencies have been worked out, and which enters the order all at once.
 *
 * Its tasks are made and joined to each other while no other thread can see them, so that takes no atomic
 * operation. Only its *contacts* touch a handle's order: the accesses up to the first write, and those from
 * the last write on.
 *
 * Steps that update the same data with the same CPU codelet, with no other access in between, could never
 * overlap. They are one task, which repeats: see exec/repeat.h. */
#ifndef RILL_REPLAY_WAVE_H
#define RILL_REPLAY_WAVE_H

#include "replay/aliasing.h"
#include "task/order.h"

/* None of a wave's tasks starts before the last is made. */
enum { MOST_WAVE_TASKS = 256, MOST_WAVE_STEPS = 1024 };

struct wave_task {
	uint32_t step, repeats; /* its first step, and how many more */
	uint32_t first_successor, successor_count;
	int32_t predecessors; /* within the wave */
	bool is_head;         /* it may wait for tasks outside the wave, or waits for none */
	bool merges;          /* it names a handle twice */
};

struct wave_contact {
	uint32_t task, use;
	bool enters, leaves; /* it follows the accesses before the wave; those after the wave follow it */
};

struct wave {
	uint32_t first_step, step_count;
	uint32_t task_count, contact_count, slot_count;
	size_t link_count; /* the most that it needs: see order_reserve() */
	struct wave_task *tasks;
	uint16_t *successors;
	uint16_t *next_repeat; /* for each step; both count from `first_step` */
	struct wave_contact *contacts;
	struct step_use *slots; /* one for each handle, with RILL_R if the wave needs it to have a value */
};

/* Whether the step can be in a wave. */
bool step_is_plain(const struct script *script, const struct aliasing *aliasing, const struct step *step);

/* Makes a wave of as many steps as it can from `first`, which is plain, up to `end`. */
int wave_plan(struct wave **wave, const struct script *script, const struct aliasing *aliasing,
	      uint32_t first, uint32_t end);
void wave_destroy(struct wave *wave);

/* Puts it in the order, and appends the tasks that are ready. Nothing is submitted after an error, nor if
 * `*admitted` is false: some handle then needs admission's care, task by task. */
int wave_admit(const struct wave *wave, const struct script *script, struct task_list *ready, bool *admitted);

#endif
