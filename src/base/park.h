/* The ways a thread waits: spinning, and sleeping on a futex. */
#ifndef RILL_BASE_PARK_H
#define RILL_BASE_PARK_H

#include "base/clock.h"
#include "base/compiler.h"
#include <sched.h>
#include <stdbool.h>

/* One turn of a loop that waits for another thread's short step; `turns` starts at 0. That thread may
 * have lost its core, so a long wait gives up ours. */
static inline void spin_turn(unsigned *turns)
{
	if (++*turns < 128)
		cpu_relax();
	else
		sched_yield();
}

/* Keeps off shared cache lines for a while, without leaving the core. */
void spin_for(uint64_t duration);

/* Sleeps while `*word` is `expected`, for at most `timeout`. May return early for no reason. */
void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t timeout);
void futex_wake_all(_Atomic uint32_t *word);

/* Lets this thread's timed sleeps end on time; by default they overrun by 50 µs. */
void sharpen_timeouts(void);

/* Where one thread sleeps. A wake that comes first makes the next sleep return at once. */
struct parker {
	_Atomic uint32_t state;
};

/* Owner only. Returns whether it was woken. */
bool parker_sleep(struct parker *parker, uint64_t timeout);
void parker_wake(struct parker *parker);
bool parker_is_asleep(const struct parker *parker);

/* Opens once, for any number of threads. All zeros is shut. */
struct gate {
	_Atomic uint32_t state;
};

void gate_open(struct gate *gate);
bool gate_is_open(const struct gate *gate);

/* Returns whether the gate is open. */
bool gate_wait(struct gate *gate, uint64_t timeout);

#endif
