#include "support/test.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static int real_stderr = -1;
static int capture = -1;

void capture_stderr(void)
{
	ck_assert_msg(capture < 0, "standard error is already captured");
	fflush(stderr);
	capture = memfd_create("stderr", MFD_CLOEXEC);
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	ck_assert(capture >= 0 && real_stderr >= 0);
	ck_assert_int_eq(fcntl(capture, F_SETFL, O_APPEND), 0);
	ck_assert_int_eq(dup2(capture, STDERR_FILENO), STDERR_FILENO);
}

const char *captured_stderr(void)
{
	static char text[1 << 16];
	ssize_t length = pread(capture, text, sizeof text - 1, 0);
	if (length < 0)
		ck_abort_msg("standard error is not captured");
	text[length] = '\0';
	return text;
}

const char *restore_stderr(void)
{
	fflush(stderr);
	const char *text = captured_stderr();
	ck_assert_int_eq(dup2(real_stderr, STDERR_FILENO), STDERR_FILENO);
	close(real_stderr);
	close(capture);
	capture = real_stderr = -1;
	return text;
}
