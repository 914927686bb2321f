/* Thread calls that end the program if they fail. */
#ifndef RILL_STARPU_THREAD_UTIL_H
#define RILL_STARPU_THREAD_UTIL_H

#include <starpu_thread.h>

/* Returns `status` if it is 0 or `allowed`. */
static __inline__ int _starpu_thread_check(int status, int allowed, const char *call, const char *file,
					   int line)
{
	if (status != 0 && status != allowed) {
		fprintf(stderr, "%s:%d: %s: %s\n", file, line, call, strerror(status));
		abort();
	}
	return status;
}

#define STARPU_THREAD_TRY_(call, allowed) _starpu_thread_check(call, allowed, #call, __FILE__, __LINE__)
#define STARPU_THREAD_MUST_(call) ((void)STARPU_THREAD_TRY_(call, 0))

#define STARPU_PTHREAD_CREATE(...) STARPU_THREAD_MUST_(pthread_create(__VA_ARGS__))
#define STARPU_PTHREAD_JOIN(...) STARPU_THREAD_MUST_(pthread_join(__VA_ARGS__))

#define STARPU_PTHREAD_MUTEX_INIT(...) STARPU_THREAD_MUST_(pthread_mutex_init(__VA_ARGS__))
#define STARPU_PTHREAD_MUTEX_DESTROY(...) STARPU_THREAD_MUST_(pthread_mutex_destroy(__VA_ARGS__))
#define STARPU_PTHREAD_MUTEX_LOCK(...) STARPU_THREAD_MUST_(pthread_mutex_lock(__VA_ARGS__))
#define STARPU_PTHREAD_MUTEX_UNLOCK(...) STARPU_THREAD_MUST_(pthread_mutex_unlock(__VA_ARGS__))
#define STARPU_PTHREAD_MUTEX_TRYLOCK(...) STARPU_THREAD_TRY_(pthread_mutex_trylock(__VA_ARGS__), EBUSY)
#define STARPU_PTHREAD_MUTEX_INIT0 STARPU_PTHREAD_MUTEX_INIT

#define STARPU_PTHREAD_COND_INIT(...) STARPU_THREAD_MUST_(pthread_cond_init(__VA_ARGS__))
#define STARPU_PTHREAD_COND_DESTROY(...) STARPU_THREAD_MUST_(pthread_cond_destroy(__VA_ARGS__))
#define STARPU_PTHREAD_COND_SIGNAL(...) STARPU_THREAD_MUST_(pthread_cond_signal(__VA_ARGS__))
#define STARPU_PTHREAD_COND_BROADCAST(...) STARPU_THREAD_MUST_(pthread_cond_broadcast(__VA_ARGS__))
#define STARPU_PTHREAD_COND_WAIT(...) STARPU_THREAD_MUST_(pthread_cond_wait(__VA_ARGS__))
#define STARPU_PTHREAD_COND_TIMEDWAIT(...) STARPU_THREAD_TRY_(pthread_cond_timedwait(__VA_ARGS__), ETIMEDOUT)
#define STARPU_PTHREAD_COND_INIT0 STARPU_PTHREAD_COND_INIT

#define STARPU_PTHREAD_RWLOCK_INIT(...) STARPU_THREAD_MUST_(pthread_rwlock_init(__VA_ARGS__))
#define STARPU_PTHREAD_RWLOCK_DESTROY(...) STARPU_THREAD_MUST_(pthread_rwlock_destroy(__VA_ARGS__))
#define STARPU_PTHREAD_RWLOCK_RDLOCK(...) STARPU_THREAD_MUST_(pthread_rwlock_rdlock(__VA_ARGS__))
#define STARPU_PTHREAD_RWLOCK_WRLOCK(...) STARPU_THREAD_MUST_(pthread_rwlock_wrlock(__VA_ARGS__))
#define STARPU_PTHREAD_RWLOCK_UNLOCK(...) STARPU_THREAD_MUST_(pthread_rwlock_unlock(__VA_ARGS__))
#define STARPU_PTHREAD_RWLOCK_TRYRDLOCK(...) STARPU_THREAD_TRY_(pthread_rwlock_tryrdlock(__VA_ARGS__), EBUSY)
#define STARPU_PTHREAD_RWLOCK_TRYWRLOCK(...) STARPU_THREAD_TRY_(pthread_rwlock_trywrlock(__VA_ARGS__), EBUSY)
#define STARPU_PTHREAD_RWLOCK_INIT0 STARPU_PTHREAD_RWLOCK_INIT

#define STARPU_PTHREAD_BARRIER_INIT(...) STARPU_THREAD_MUST_(pthread_barrier_init(__VA_ARGS__))
#define STARPU_PTHREAD_BARRIER_DESTROY(...) STARPU_THREAD_MUST_(pthread_barrier_destroy(__VA_ARGS__))
#define STARPU_PTHREAD_BARRIER_WAIT(barrier)                                                                 \
	((void)STARPU_THREAD_TRY_(pthread_barrier_wait(barrier), PTHREAD_BARRIER_SERIAL_THREAD))

#define STARPU_PTHREAD_KEY_CREATE(...) STARPU_THREAD_MUST_(pthread_key_create(__VA_ARGS__))
#define STARPU_PTHREAD_KEY_DELETE(...) STARPU_THREAD_MUST_(pthread_key_delete(__VA_ARGS__))
#define STARPU_PTHREAD_SETSPECIFIC(...) STARPU_THREAD_MUST_(pthread_setspecific(__VA_ARGS__))
#define STARPU_PTHREAD_GETSPECIFIC pthread_getspecific

#endif
