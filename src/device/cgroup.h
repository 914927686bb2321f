/* A container's CPU quota, from Linux control groups of version 1 or 2. */
#ifndef RILL_DEVICE_CGROUP_H
#define RILL_DEVICE_CGROUP_H

#include <limits.h>

enum { NO_CPU_QUOTA = INT_MAX };

/* The tightest quota on this process's group and the groups above it, in CPUs, rounded up. A file that is
 * missing or malformed sets no quota. `root` goes before every path: "" for this machine. */
int cgroup_cpu_quota(const char *root);

#endif
