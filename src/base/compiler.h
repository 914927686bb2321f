/* Everything that depends on the compiler or the processor. */
#ifndef RILL_BASE_COMPILER_H
#define RILL_BASE_COMPILER_H

#include <stdatomic.h>
#include <stddef.h>

#define CACHE_LINE 64

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The initial-exec model makes an access one instruction, also in a shared library. It draws on a small
 * reserve when the library is loaded by dlopen(), so it is for a few words only. */
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define container_of(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)

/* Adds to a counter that one thread writes and any thread reads, with no locked instruction. */
#define counter_add(counter, amount) store_release(counter, load_relaxed(counter) + (amount))

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

static inline void prefetch_to_read(const void *address)
{
	__builtin_prefetch(address, 0);
}

static inline void prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
	/* Without -mprfchw the builtin fetches the line shared, and the write then pays a second trip. */
	__asm__("prefetchw (%0)" : : "r"(address));
#else
	__builtin_prefetch(address, 1);
#endif
}

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ADDRESS_SANITIZER 1
#endif
#endif

#ifdef UNDER_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define poison_memory(address, size) __asan_poison_memory_region(address, size)
#define unpoison_memory(address, size) __asan_unpoison_memory_region(address, size)
#else
#define poison_memory(address, size) ((void)(address), (void)(size))
#define unpoison_memory(address, size) ((void)(address), (void)(size))
#endif

#endif
