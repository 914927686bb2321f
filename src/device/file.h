/* Files that hold data. Any thread may read and write them, at places that no other is writing. */
#ifndef RILL_DEVICE_FILE_H
#define RILL_DEVICE_FILE_H

#include "device/driver.h"
#include <sys/queue.h>
#include <sys/types.h>

/* Counted by reference, so that the tiles of one file share a descriptor. */
struct file {
	int descriptor;
	bool writable;
	dev_t device;
	ino_t inode;
	size_t references;
	LIST_ENTRY(file) among_open;
	char label[160]; /* for messages */
};

/* Where some data starts. */
struct file_place {
	struct file *file;
	uint64_t offset;
};

/* Takes the flags of rill_register_file(). */
int file_open(const char *path, unsigned flags, struct file **file);

/* A file that never has a name, so that it goes with the process however that ends. */
int file_open_nameless(const char *folder, struct file **file);

struct file *file_share(struct file *file);
void file_drop(struct file *file); /* NULL is ignored */

/* Checks that the file has `size` bytes at the place, or with `extend` makes it so. If the file is writable
 * the disk sets them aside, so that a full one is found while nothing can be lost. */
int file_provide(struct file_place place, size_t size, bool extend);

/* Before writes within `size` bytes at the place. With `provided`, the file must still reach that far. */
int file_check_writes(struct file_place place, size_t size, bool provided);

/* Gives the space back to the file system, if that can take it. */
void file_punch(struct file_place place, size_t size);

int file_read(struct file_place place, void *to, size_t size);
int file_write(struct file_place place, const void *from, size_t size);

#endif
