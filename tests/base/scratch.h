/* A folder that stands in for the root of the file system, with the /proc and /sys that a test writes. */
#ifndef RILL_TESTS_SCRATCH_H
#define RILL_TESTS_SCRATCH_H

/* Created at first use, and removed when the test's process exits. */
const char *scratch_root(void);

/* `path` starts with a slash. Its folders are created, and an earlier file is replaced. */
void scratch_write(const char *path, const char *text);

/* Puts the process in a version 2 control group with this cpu.max. */
void scratch_set_quota(const char *cpu_max);

/* Points hwloc's variables at a made-up machine, whose files are in the scratch folder. */
void pretend_machine(const char *synthetic);

#endif
