#!/bin/bash
# Settings are read and shown the same way in a locale that has a decimal comma.
set -eu
# shellcheck source=tests/tools/common.sh
. "${top_srcdir:?}/tests/tools/common.sh"

# localedef complains of the missing categories, so its status says nothing.
printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' >"$scratch/source"
localedef -c -i "$scratch/source" "$scratch/comma" 2>/dev/null || true
comma=(LOCPATH="$scratch" LC_ALL= LANG=C LC_NUMERIC=comma)
[[ $(env "${comma[@]}" locale decimal_point) == , ]] || skip "no locale can be made here"

run "${comma[@]}" RILL_DEVICE_LIMIT=1.5MiB RILL_STALL_AFTER=2,5s tests/tools/rill-info-fake
expect_out '^RILL_DEVICE_LIMIT 1\.5 MiB ' '^RILL_STALL_AFTER 2\.5 s '
