/* Folders as memory nodes. */
#ifndef RILL_STARPU_DISK_H
#define RILL_STARPU_DISK_H

#include <starpu_config.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* rill does its own reading and writing, so these three are alike, and a program cannot define another. */
struct starpu_disk_ops;
extern struct starpu_disk_ops starpu_disk_stdio_ops;
extern struct starpu_disk_ops starpu_disk_unistd_ops;
extern struct starpu_disk_ops starpu_disk_unistd_o_direct_ops;

#define STARPU_DISK_SIZE_MIN (16 << 20)

/* `folder` is a path. One that has to be made is removed at shutdown, if empty. `size` is the most bytes to
 * spill there, or negative for no limit. Returns the new node, or -ENOENT if the folder cannot be written. */
int starpu_disk_register(struct starpu_disk_ops *ops, void *folder, starpu_ssize_t size);

/* Opens a file of at least `size` bytes in the node's folder, or gives NULL. Register data with the result as
 * its pointer and the node as its home, and unregister it before closing. */
void *starpu_disk_open(unsigned node, void *name, size_t size);
void starpu_disk_close(unsigned node, void *address, size_t size);

/* The node of STARPU_DISK_SWAP, or -1. */
extern int starpu_disk_swap_node;

#ifdef __cplusplus
}
#endif

#endif
