/* rill: a task runtime for CPUs and GPUs.
 *
 * Register data, submit tasks in sequential order, and get the result of the sequential program. These rules
 * hold for every function of every header, unless it says otherwise.
 *
 * Names. rill_VERB() acts on data, on tasks or on the runtime, and rill_THING_VERB() on another object, such
 * as an event. rill_get_THING() fills in a struct, and rill_THING_count() counts. A name that ends in _async
 * is the form that does not block.
 *
 * Blocking. A function waits for tasks only if it says so. One marked "Blocks" gives -EDEADLK in a codelet or
 * callback, while recording, and where its wait could never end. Any call that takes a place in the order,
 * even a hint or one that "returns at once", may be slowed at RILL_MAX_PENDING as rill_submit() is.
 *
 * Threads. Every function may be called from any thread at once, and from codelets and callbacks. No call
 * may race with the one that ends its handle, event or recording.
 *
 * Errors. A function that returns int, and is no count or question, gives 0 on success. Otherwise
 * rill_last_error() names the cause, and the value is the one a failed codelet returned, the system's for a
 * file that cannot be opened, or one of these. Any such function may give -EINVAL, -ENOMEM and -EPERM.
 *   -EINVAL   a bad argument or setting
 *   -ENOMEM   out of host or device memory
 *   -ENODEV   no worker can run the task
 *   -ENODATA  a read of data that has no value
 *   -EDEADLK  the wait could never end, or the caller is a codelet or callback, which must not block
 *   -EIO      a device or a disk reported an error
 *   -ENOSPC   a disk is full
 *   -EPERM    rill is not running in this process, or the call is not this thread's to make
 *   -EBUSY    the object is already in use
 *   -EFAULT   RILL_DEBUG found a codelet's mistake
 *   -EAGAIN   the system refused a thread, or the memory to unregister data even after rill's own reserve
 *   -ECANCELED  the task, or one upstream of it, was cancelled
 *
 * Structs. Zero is the default of every field, so start from `{ 0 }` in C and `{}` in C++. Later releases
 * take new fields from `reserved`, which must be zero. They may add to the end of the structs that only rill
 * makes: rill_call, rill_job, rill_transfer and rill_grant. So no size or offset that a program relies on
 * will change. They may also add to any enum. */
#ifndef RILL_H
#define RILL_H

#include <rill/base.h>
#include <rill/data.h>
#include <rill/inspect.h>
#include <rill/replay.h>
#include <rill/start.h>
#include <rill/task.h>
#include <rill/timing.h>
#include <rill/trace.h>

#endif
