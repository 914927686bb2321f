/* What the tests of the models share. They feed times, or take them from the fake's virtual clock. */
#ifndef RILL_TESTS_MODELS_RIG_H
#define RILL_TESTS_MODELS_RIG_H

#include "base/scratch.h"
#include "support/tasks.h"

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

enum { FULL = 8 }; /* samples */

/* ---- Times, for a codelet of that name with one vector of that many bytes ---- */

int try_feed(const char *name, rill_kind kind, size_t bytes, uint64_t nanoseconds);
void feed(const char *name, rill_kind kind, size_t bytes, uint64_t nanoseconds, int times);
rill_timing timing_of(const char *name, rill_kind kind, size_t bytes);

#define assert_time(name, kind, bytes, time) ck_assert_uint_eq(timing_of(name, kind, bytes).nanoseconds, time)

/* Within 1%. */
#define assert_near(value, wanted) ck_assert_double_eq_tol((double)(value), wanted, (wanted) / 100.0)

rill_data *temporary(size_t bytes);

/* How many timings rill_list_timings() and rill_list_stored_timings() give. */
int known_count(void);
int stored_count(void);

/* ---- Storage, in a scratch folder that does not exist at first ---- */

const char *store_folder(void);
void start_storing(void);
void start_storing_with_gpus(int count);

/* One whole run, which feeds a full series for the CPU and 1 KiB. */
void run_feeding(const char *name, uint64_t nanoseconds);

/* The time that a run starts with, for the same. */
uint64_t stored_time(const char *name);

int count_files(const char *folder);

/* The path of the one file that matches the pattern. The text lasts until the next call. */
const char *find_file(const char *pattern);
#define times_file() find_file("*-on-fake-*.models")
#define links_file() find_file("*-links.models")

/* The text lasts until the next call. */
const char *read_file(const char *path);
void write_bytes(const char *path, const char *bytes, size_t size);
void write_file(const char *path, const char *text);

/* Ends the capture of standard error, which must hold one line. Returns that. */
const char *the_one_warning(void);

#endif
