#!/bin/bash
# Settings reach a program from its environment, and a mistake in one is named.
set -eu
# shellcheck source=tests/tools/common.sh
. "${top_srcdir:?}/tests/tools/common.sh"

info=tests/tools/rill-info-fake

run RILL_NCPU=' 0 ' RILL_SCHED=$'EAGER\r' RILL_DEVICE_LIMIT='"0.25 GiB"' RILL_BIND=TRUE RILL_MAX_PENDING= $info
expect_out '^RILL_NCPU 0 environment' '^RILL_SCHED eager environment' '^RILL_DEVICE_LIMIT 256 MiB environment' \
	'^RILL_BIND on environment' '^RILL_MAX_PENDING 16384 default'

refused 1 RILL_NCPU=four $info
expect_err 'rill-info: RILL_NCPU is "four", but must be a whole number from 0 to 1024'
refused 1 ENABLE_GPU_DIRECT=maybe $info
expect_err 'rill-info: ENABLE_GPU_DIRECT is "maybe"'
refused 1 RILL_NCPU=0 RILL_NCUDA=0 $info
expect_err RILL_NCPU
refused 1 HWLOC_SYNTHETIC=big $info
expect_err 'HWLOC_SYNTHETIC is "big"'

run_expecting 0 RILL_SHED=eager $info
expect_out '^RILL_SCHED eft default'
[[ $(<"$err") == 'rill: ignoring RILL_SHED, which is not a setting; the nearest is RILL_SCHED' ]] ||
	fail "that is not the one warning expected"
