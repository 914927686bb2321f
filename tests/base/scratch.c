#include "scratch.h"

#include "support/test.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static char root[PATH_MAX / 2];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
	(void)status;
	(void)kind;
	(void)position;
	return remove(path);
}

static void remove_root(void)
{
	nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_root(void)
{
	if (!root[0]) {
		const char *folder = getenv("TMPDIR");
		snprintf(root, sizeof root, "%s/rill-test-XXXXXX", folder && *folder ? folder : "/tmp");
		ck_assert_ptr_nonnull(mkdtemp(root));
		ck_assert_int_eq(atexit(remove_root), 0);
	}
	return root;
}

void scratch_write(const char *path, const char *text)
{
	char full[PATH_MAX];
	snprintf(full, sizeof full, "%s%s", scratch_root(), path);
	for (char *slash = strchr(full + strlen(root) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		ck_assert(mkdir(full, 0700) == 0 || errno == EEXIST);
		*slash = '/';
	}
	FILE *file = fopen(full, "w");
	ck_assert_ptr_nonnull(file);
	ck_assert_int_ge(fputs(text, file), 0);
	ck_assert_int_eq(fclose(file), 0);
}

void scratch_set_quota(const char *cpu_max)
{
	scratch_write("/proc/self/mountinfo",
		      "35 24 0:30 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw\n");
	scratch_write("/proc/self/cgroup", "0::/\n");
	scratch_write("/sys/fs/cgroup/cpu.max", cpu_max);
}

void pretend_machine(const char *synthetic)
{
	setenv("HWLOC_SYNTHETIC", synthetic, 1);
	setenv("HWLOC_FSROOT", scratch_root(), 1);
}
