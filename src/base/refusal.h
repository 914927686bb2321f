/* From a call that ends something, -EDEADLK and -EAGAIN say that nothing has ended. */
#ifndef RILL_BASE_REFUSAL_H
#define RILL_BASE_REFUSAL_H

#include <errno.h>

/* For a task's error that such a call returns. The message stays. */
static inline int unlike_a_refusal(int status)
{
	return status == -EDEADLK || status == -EAGAIN ? -EIO : status;
}

#endif
