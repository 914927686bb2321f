#!/bin/bash
# An OpenMP runtime that pins the main thread must not leave rill with one CPU.
set -eu
# shellcheck source=tests/tools/common.sh
. "${top_srcdir:?}/tests/tools/common.sh"

# Standard error is not checked: under ThreadSanitizer, LLVM's runtime prints advice there.
unset OMP_PROC_BIND OMP_PLACES GOMP_CPU_AFFINITY KMP_AFFINITY
run_expecting 0 tests/base/openmp
read -r count cpus <"$out"
((count > 1)) || skip "there is only one CPU"

run_expecting 0 OMP_PROC_BIND=true OMP_PLACES=threads tests/base/openmp
expect_out "^1 $cpus\$"

command -v taskset >/dev/null || skip "there is no taskset"
last=${cpus##*[-,]}
run_expecting 0 OMP_PROC_BIND=true OMP_PLACES=threads taskset -c "$last" tests/base/openmp
expect_out "^1 $last\$"
