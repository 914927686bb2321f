#include "base/park.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PARKER_AWAKE, PARKER_WOKEN, PARKER_ASLEEP };
enum { GATE_SHUT, GATE_SHUT_WITH_SLEEPERS, GATE_OPEN };

void spin_for(uint64_t duration)
{
	uint64_t end = clock_now() + duration;
	do {
		for (int i = 0; i < 4; i++)
			cpu_relax();
	} while (clock_now() < end);
}

void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t timeout)
{
	struct timespec limit = { (time_t)(timeout / SECOND), (long)(timeout % SECOND) };
	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout == FOREVER ? NULL : &limit, NULL, 0);
}

void futex_wake_all(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void sharpen_timeouts(void)
{
	prctl(PR_SET_TIMERSLACK, (unsigned long)MICROSECOND, 0UL, 0UL, 0UL);
}

bool parker_sleep(struct parker *parker, uint64_t timeout)
{
	uint32_t awake = PARKER_AWAKE;
	if (atomic_compare_exchange_strong(&parker->state, &awake, PARKER_ASLEEP))
		futex_wait(&parker->state, PARKER_ASLEEP, timeout);
	return atomic_exchange(&parker->state, PARKER_AWAKE) == PARKER_WOKEN;
}

void parker_wake(struct parker *parker)
{
	if (atomic_exchange(&parker->state, PARKER_WOKEN) == PARKER_ASLEEP)
		futex_wake_all(&parker->state);
}

bool parker_is_asleep(const struct parker *parker)
{
	return atomic_load(&parker->state) == PARKER_ASLEEP;
}

void gate_open(struct gate *gate)
{
	if (atomic_exchange(&gate->state, GATE_OPEN) == GATE_SHUT_WITH_SLEEPERS)
		futex_wake_all(&gate->state);
}

bool gate_is_open(const struct gate *gate)
{
	return load_acquire(&gate->state) == GATE_OPEN;
}

bool gate_wait(struct gate *gate, uint64_t timeout)
{
	uint32_t shut = GATE_SHUT;
	atomic_compare_exchange_strong(&gate->state, &shut, GATE_SHUT_WITH_SLEEPERS);
	futex_wait(&gate->state, GATE_SHUT_WITH_SLEEPERS, timeout);
	return gate_is_open(gate);
}
