#include "device/file.h"

#include "base/error.h"
#include "base/text.h"
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { SHOWN_PATH = 120 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, file) open_files;

/* The end of a long path says more than its start. */
static void set_label(struct file *file, const char *kind, const char *path)
{
	size_t length = strlen(path), skipped = length > SHOWN_PATH ? length - SHOWN_PATH : 0;
	snprintf(file->label, sizeof file->label, "%s\"%s%s\"", kind, skipped ? "..." : "", path + skipped);
}

static struct file *find_open(const struct file *like)
{
	struct file *file = LIST_FIRST(&open_files);
	while (file && (file->device != like->device || file->inode != like->inode ||
			file->writable != like->writable))
		file = LIST_NEXT(file, among_open);
	return file;
}

/* If the program has closed a standard stream, what it prints there must not land among its data. */
static int avoid_standard_streams(struct file *file)
{
	int low = file->descriptor;
	if (low > STDERR_FILENO)
		return 0;
	file->descriptor = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int status = file->descriptor < 0
			     ? rill_fail(-errno, "cannot open %s: %s", file->label, strerror(errno))
			     : 0;
	close(low);
	return status;
}

/* Takes over the descriptor. */
static int adopt(struct file opened, struct file **file)
{
	struct stat facts;
	int status = avoid_standard_streams(&opened);
	if (status)
		return status;
	if (fstat(opened.descriptor, &facts) || !S_ISREG(facts.st_mode)) {
		close(opened.descriptor);
		return rill_fail(-EINVAL, "%s is not a regular file", opened.label);
	}
	opened.device = facts.st_dev;
	opened.inode = facts.st_ino;
	pthread_mutex_lock(&lock);
	struct file *known = find_open(&opened);
	*file = known ? known : malloc(sizeof **file);
	if (*file && !known) {
		**file = opened;
		LIST_INSERT_HEAD(&open_files, *file, among_open);
	} else {
		close(opened.descriptor);
	}
	if (*file)
		(*file)->references++;
	pthread_mutex_unlock(&lock);
	return *file ? 0 : rill_fail(-ENOMEM, "out of memory for %s", opened.label);
}

int file_open(const char *path, unsigned flags, struct file **file)
{
	struct file opened = { .writable = !(flags & RILL_FILE_READ_ONLY) };
	set_label(&opened, "", path);
	/* Without O_NONBLOCK, a named pipe would hang the call. */
	int mode = (opened.writable ? O_RDWR : O_RDONLY) | (flags & RILL_FILE_CREATE ? O_CREAT : 0);
	opened.descriptor = open(path, mode | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
	if (opened.descriptor >= 0)
		return adopt(opened, file);
	int error = errno;
	bool is_readable = opened.writable && error != EISDIR && !access(path, R_OK);
	return rill_fail(-error, "cannot open %s%s: %s%s", opened.label, is_readable ? " for writing" : "",
			 strerror(error), is_readable ? "; RILL_FILE_READ_ONLY would only read it" : "");
}

/* For file systems without O_TMPFILE. */
static int create_and_unlink(const char *folder)
{
	char path[FOLDER_SIZE + sizeof "/rill-XXXXXX"];
	snprintf(path, sizeof path, "%s/rill-XXXXXX", folder);
	int descriptor = mkostemp(path, O_CLOEXEC);
	if (descriptor >= 0)
		unlink(path);
	return descriptor;
}

int file_open_nameless(const char *folder, struct file **file)
{
	struct file opened = { .writable = true };
	set_label(&opened, "the spill file in ", folder);
	opened.descriptor = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	if (opened.descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR))
		opened.descriptor = create_and_unlink(folder);
	if (opened.descriptor < 0)
		return rill_fail(-EINVAL, "cannot make %s: %s", opened.label, strerror(errno));
	return adopt(opened, file);
}

struct file *file_share(struct file *file)
{
	pthread_mutex_lock(&lock);
	file->references++;
	pthread_mutex_unlock(&lock);
	return file;
}

void file_drop(struct file *file)
{
	if (!file)
		return;
	pthread_mutex_lock(&lock);
	bool was_last = !--file->references;
	if (was_last)
		LIST_REMOVE(file, among_open);
	pthread_mutex_unlock(&lock);
	if (was_last) {
		close(file->descriptor);
		free(file);
	}
}

static int refuse(const char *action, struct file_place place, size_t size, int error, const char *reason)
{
	bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
	return rill_fail(is_full ? -ENOSPC : -EIO, "cannot %s %s at byte %" PRIu64 " of %s: %s", action,
			 size_text(size).text, place.offset, place.file->label,
			 reason ? reason : strerror(error));
}

/* The system would answer with SIGXFSZ, which ends the process. */
static int check_size_limit(struct file_place place, size_t size)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY ||
	    place.offset + size <= limit.rlim_cur)
		return 0;
	char reason[96];
	snprintf(reason, sizeof reason, "the process's limit on file size is %s",
		 size_text(limit.rlim_cur).text);
	return refuse("write", place, size, EFBIG, reason);
}

/* A fallocate() that fails keeps what it got, and so would leave the disk full for everyone. */
static int check_free_space(struct file_place place, size_t size, const struct stat *facts)
{
	uint64_t length = (uint64_t)facts->st_size, allocated = (uint64_t)facts->st_blocks * S_BLKSIZE;
	uint64_t within = length > place.offset ? length - place.offset : 0;
	uint64_t most_there = within < allocated ? within : allocated;
	struct statvfs disk;
	if (size <= most_there || fstatvfs(place.file->descriptor, &disk) || !disk.f_blocks ||
	    size - most_there <= disk.f_bavail * disk.f_frsize)
		return 0;
	char reason[64];
	snprintf(reason, sizeof reason, "the disk has %s free",
		 size_text(disk.f_bavail * disk.f_frsize).text);
	return refuse("set aside", place, size, ENOSPC, reason);
}

/* Unlike ftruncate(), it never undoes what another thread or process has added meanwhile. */
static int lengthen(struct file_place place, size_t size)
{
	place.offset += size - 1;
	return file_write(place, "", 1);
}

int file_provide(struct file_place place, size_t size, bool extend)
{
	const struct file *file = place.file;
	struct stat facts;
	if (fstat(file->descriptor, &facts))
		return refuse("find", place, size, errno, NULL);
	bool is_short = (uint64_t)facts.st_size < place.offset + size;
	if (size && is_short && !extend)
		return rill_fail(
			-EINVAL, "%s has %jd bytes, and the data needs %" PRIu64 ": %zu from byte %" PRIu64,
			file->label, (intmax_t)facts.st_size, place.offset + size, size, place.offset);
	if (!size || !file->writable)
		return 0;
	int status = check_size_limit(place, size);
	if (status || (status = check_free_space(place, size, &facts)) ||
	    !fallocate(file->descriptor, 0, (off_t)place.offset, (off_t)size))
		return status;
	if (errno != EOPNOTSUPP && errno != ENOSYS && errno != EINTR)
		return refuse("set aside", place, size, errno, NULL);
	return is_short ? lengthen(place, size) : 0;
}

int file_check_writes(struct file_place place, size_t size, bool provided)
{
	struct stat facts;
	/* A write would lengthen it again, and other data in it would then read as zeros. */
	if (provided && !fstat(place.file->descriptor, &facts) &&
	    (uint64_t)facts.st_size < place.offset + size)
		return refuse("write", place, size, EIO, "the file has been cut short");
	return check_size_limit(place, size);
}

void file_punch(struct file_place place, size_t size)
{
	fallocate(place.file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)place.offset,
		  (off_t)size);
}

int file_read(struct file_place place, void *to, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = pread(place.file->descriptor, (char *)to + done, size - done,
				      (off_t)(place.offset + done));
		if (count > 0)
			done += (size_t)count;
		else if (!count || errno != EINTR)
			return refuse("read", place, size, count ? errno : EIO,
				      count ? NULL : "the file has been cut short");
	}
	return 0;
}

int file_write(struct file_place place, const void *from, size_t size)
{
	int status = 0;
	for (size_t done = 0; !status && done < size;) {
		ssize_t count = pwrite(place.file->descriptor, (const char *)from + done, size - done,
				       (off_t)(place.offset + done));
		if (count > 0)
			done += (size_t)count;
		else if (!count || errno != EINTR)
			status = refuse("write", place, size, count ? errno : ENOSPC, NULL);
	}
	return status;
}
