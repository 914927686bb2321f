/* Allocation on the host and on devices. */
#ifndef RILL_STARPU_STDLIB_H
#define RILL_STARPU_STDLIB_H

#include <starpu_util.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STARPU_MALLOC_PINNED (1ULL << 1)
#define STARPU_MALLOC_COUNT (1ULL << 2) /* counts towards STARPU_LIMIT_CPU_MEM */
#define STARPU_MALLOC_NORECLAIM (1ULL << 3)
#define STARPU_MEMORY_WAIT (1ULL << 4)     /* at the limit, waits for other threads to free memory */
#define STARPU_MEMORY_OVERFLOW (1ULL << 5) /* goes past the limit */
#define STARPU_MALLOC_SIMULATION_FOLDED (1ULL << 6)
#define STARPU_MALLOC_SIMULATION_UNIQUE (1ULL << 7)

/* Pinned where there is a device. */
int starpu_malloc(void **ptr, size_t size);
int starpu_free(void *ptr);
int starpu_free_noflag(void *ptr, size_t size);
#define starpu_data_malloc_pinned_if_possible starpu_malloc
#define starpu_data_free_pinned_if_possible starpu_free

/* Free with the same size and flags. */
int starpu_malloc_flags(void **ptr, size_t size, int flags);
int starpu_free_flags(void *ptr, size_t size, int flags);

/* Raises the alignment of host allocations to this power of two. */
void starpu_malloc_set_align(size_t alignment);

/* These give 0 on failure. */
uintptr_t starpu_malloc_on_node(unsigned node, size_t size);
uintptr_t starpu_malloc_on_node_flags(unsigned node, size_t size, int flags);
void starpu_free_on_node(unsigned node, uintptr_t address, size_t size);
void starpu_free_on_node_flags(unsigned node, uintptr_t address, size_t size, int flags);
void starpu_malloc_on_node_set_default_flags(unsigned node, int flags);

int starpu_memory_pin(void *address, size_t size);
int starpu_memory_unpin(void *address, size_t size);

/* The first two give -1 for a node without a limit. */
starpu_ssize_t starpu_memory_get_total(unsigned node);
starpu_ssize_t starpu_memory_get_available(unsigned node);
size_t starpu_memory_get_used(unsigned node);
starpu_ssize_t starpu_memory_get_total_all_nodes(void);
starpu_ssize_t starpu_memory_get_available_all_nodes(void);
size_t starpu_memory_get_used_all_nodes(void);

/* These count memory that the program allocates by other means. */
int starpu_memory_allocate(unsigned node, size_t size, int flags);
void starpu_memory_deallocate(unsigned node, size_t size);
void starpu_memory_wait_available(unsigned node, size_t size);

void starpu_sleep(float seconds);
void starpu_usleep(float microseconds);

#ifdef __cplusplus
}
#endif

#endif
