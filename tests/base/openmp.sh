#!/bin/bash
# An OpenMP runtime that pins the main thread must not leave rill with one CPU.
set -eu
# shellcheck source=tests/tools/common.sh
. "${top_srcdir:?}/tests/tools/common.sh"

unset OMP_PROC_BIND OMP_PLACES GOMP_CPU_AFFINITY KMP_AFFINITY
run tests/base/openmp
read -r count cpus <"$out"
((count > 1)) || skip "there is only one CPU"

run OMP_PROC_BIND=true OMP_PLACES=threads tests/base/openmp
expect_out "^1 $cpus\$"

command -v taskset >/dev/null || skip "there is no taskset"
last=${cpus##*[-,]}
run OMP_PROC_BIND=true OMP_PLACES=threads taskset -c "$last" tests/base/openmp
expect_out "^1 $last\$"
