#include "device/cgroup.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mounted hierarchy that can hold CPU quotas. The strings lie in a line of /proc/self/mountinfo. */
struct mount {
	const char *top; /* the group that appears at `folder` */
	const char *folder;
	bool is_v2;
};

static int smaller(int first, int second)
{
	return first < second ? first : second;
}

static FILE *open_in(const char *folder, const char *name)
{
	char path[PATH_MAX];
	int length = snprintf(path, sizeof path, "%s/%s", folder, name);
	return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* ---- One group's quota ---- */

/* Reads up to `count` numbers from a file's first line. A word such as "max" reads as 0. */
static void read_numbers(const char *folder, const char *name, long long *numbers, int count)
{
	FILE *file = open_in(folder, name);
	if (!file)
		return;
	char line[64];
	char *next = fgets(line, sizeof line, file);
	for (int i = 0; next && i < count; i++)
		numbers[i] = strtoll(next, &next, 10);
	fclose(file);
}

static int own_quota(const char *folder, bool is_v2)
{
	long long numbers[2] = { 0, 0 };
	if (is_v2) {
		read_numbers(folder, "cpu.max", numbers, 2);
	} else {
		read_numbers(folder, "cpu.cfs_quota_us", &numbers[0], 1);
		read_numbers(folder, "cpu.cfs_period_us", &numbers[1], 1);
	}
	long long runtime = numbers[0];
	long long period = numbers[1];
	if (runtime <= 0 || period <= 0)
		return NO_CPU_QUOTA;
	long long cpus = (runtime - 1) / period + 1;
	return cpus < NO_CPU_QUOTA ? (int)cpus : NO_CPU_QUOTA;
}

/* ---- From a group up to the top of a mount ---- */

/* The part of `group` below `top`, or NULL if it lies elsewhere. */
static const char *path_below(const char *top, const char *group)
{
	size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
	if (strncmp(group, top, length) != 0 || (group[length] != '/' && group[length] != '\0'))
		return NULL;
	const char *rest = group + length;
	/* A group outside this process's cgroup namespace is shown as "/../NAME". */
	return strcmp(rest, "/..") == 0 || strncmp(rest, "/../", strlen("/../")) == 0 ? NULL : rest;
}

static int inherited_quota(const char *root, const struct mount *mount, const char *group)
{
	const char *below = path_below(mount->top, group);
	char folder[PATH_MAX];
	if (!below ||
	    snprintf(folder, sizeof folder, "%s%s%s", root, mount->folder, below) >= (int)sizeof folder)
		return NO_CPU_QUOTA;
	char *tail = folder + strlen(root) + strlen(mount->folder);
	int quota = own_quota(folder, mount->is_v2);
	for (char *slash = strrchr(tail, '/'); slash; slash = strrchr(tail, '/')) {
		*slash = '\0';
		quota = smaller(quota, own_quota(folder, mount->is_v2));
	}
	return quota;
}

/* ---- The lists in /proc ---- */

/* `list` is such as "rw,cpu,cpuacct", and is used up. */
static bool lists_cpu(char *list)
{
	while (list)
		if (strcmp(strsep(&list, ","), "cpu") == 0)
			return true;
	return false;
}

/* A line is "ID:CONTROLLERS:GROUP", with no controllers in version 2. NULL if it is another hierarchy's. */
static const char *parse_membership(char *line, bool is_v2)
{
	line[strcspn(line, "\n")] = '\0';
	strsep(&line, ":");
	char *controllers = strsep(&line, ":");
	return line && (is_v2 ? !*controllers : lists_cpu(controllers)) ? line : NULL;
}

static int quota_in_mount(const char *root, const struct mount *mount)
{
	FILE *file = open_in(root, "proc/self/cgroup");
	if (!file)
		return NO_CPU_QUOTA;
	char *line = NULL;
	size_t size = 0;
	const char *group = NULL;
	while (!group && getline(&line, &size, file) > 0)
		group = parse_membership(line, mount->is_v2);
	int quota = group ? inherited_quota(root, mount, group) : NO_CPU_QUOTA;
	free(line);
	fclose(file);
	return quota;
}

/* The kernel writes a space or a backslash in a path as three octal digits, such as \040. */
static char *unescape(char *path)
{
	char *out = path;
	for (const char *in = path; *in; out++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0'));
			in += 4;
		} else {
			*out = *in++;
		}
	}
	*out = '\0';
	return path;
}

/* A line is "ID PARENT DEVICE TOP FOLDER OPTIONS [TAG]... - TYPE SOURCE CONTROLLERS". */
static bool parse_mount(char *line, struct mount *mount)
{
	char *rest = strstr(line, " - ");
	if (!rest)
		return false;
	*rest = '\0';
	rest += strlen(" - ");
	for (int skipped = 0; skipped < 3; skipped++)
		strsep(&line, " ");
	char *top = strsep(&line, " ");
	char *folder = strsep(&line, " ");
	if (!top || !folder)
		return false;
	const char *type = strsep(&rest, " ");
	strsep(&rest, " ");
	*mount = (struct mount){ unescape(top), unescape(folder), strcmp(type, "cgroup2") == 0 };
	return mount->is_v2 || (strcmp(type, "cgroup") == 0 && lists_cpu(strsep(&rest, "\n")));
}

int cgroup_cpu_quota(const char *root)
{
	FILE *file = open_in(root, "proc/self/mountinfo");
	if (!file)
		return NO_CPU_QUOTA;
	char *line = NULL;
	size_t size = 0;
	int quota = NO_CPU_QUOTA;
	struct mount mount;
	while (getline(&line, &size, file) > 0)
		if (parse_mount(line, &mount))
			quota = smaller(quota, quota_in_mount(root, &mount));
	free(line);
	fclose(file);
	return quota;
}
