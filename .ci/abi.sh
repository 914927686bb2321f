#!/usr/bin/env bash
# Holds the public interface to the baselines in .ci/abi.
#
#   abi.sh [BUILD-FOLDER]   fails on any difference in the headers, or in what that folder's libraries export
#   abi.sh --accept         records additions, and refuses whatever would break a program
#   abi.sh --reset          records anything: only while the baselines hold nothing that was released
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Only rill makes these, and never in an array, so they may grow at the end.
growing_structs='rill_call rill_job rill_transfer rill_grant'

die() {
	echo "abi: $*" >&2
	exit 2
}

complain() {
	echo "abi: $*" >&2
	status=1
}

headers_of() {
	case $1 in
	librill) find "$root/include" -name '*.h' ! -path "$root/include/starpu/*" ! -name rill_mpi.h ! -name rill_cublas.h ;;
	*) echo "$root/include/rill_${1#librill-}.h" ;;
	esac | sort
}

# is_same [ABIDIFF-OPTION]... OLD NEW: abidiff counts a new name as harmless, but it breaks a program's source.
is_same() {
	local result=0
	abidiff --no-default-suppression --harmless "$@" || result=$?
	((!(result & 3))) || die "abidiff failed"
	return $result
}

# is_compatible BASELINE DESCRIPTION
is_compatible() {
	awk -v growing="$growing_structs" -f "$root/.ci/abi/old_view.awk" "$1" "$1" >"$scratch/old" &&
		awk -v growing="$growing_structs" -f "$root/.ci/abi/old_view.awk" "$1" "$2" >"$scratch/new" &&
		is_same --no-added-syms "$scratch/old" "$scratch/new"
}

# check_exports LIBRARY-FILE BASELINE
check_exports() {
	sed -nE "s/.*<elf-symbol name='(\w+)' version='([^']+)'.* type='func-type'.*/\1@@\2/p" "$2" | sort >"$scratch/promised"
	[[ $(readelf --dynamic "$1") == *libOpenCL* ]] || sed -i '/^rill_opencl_/d' "$scratch/promised"
	# Type A is the version's own name.
	nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort | diff "$scratch/promised" - ||
		complain "$1: < is in the baseline only, > is exported only"
}

mode=check build=
case $#:${1-} in
0:) ;;
1:--accept | 1:--reset) mode=${1#--} ;;
1:[!-]*) build=$1 ;;
*) die "usage: .ci/abi.sh [BUILD-FOLDER | --accept | --reset]" ;;
esac
[[ -z $build || -e $build/.libs/librill.so ]] || die "there is no built librill in $build"
command -v abidiff >/dev/null || die "this needs libabigail: install abigail-tools"

status=0
for library in librill librill-mpi librill-cublas; do
	baseline=$root/.ci/abi/$library.abi current=$scratch/$library.abi
	mapfile -t headers < <(headers_of $library)
	[[ -e $baseline || -e ${headers[0]} ]] || continue
	bash "$root/.ci/abi/probe.sh" "$current" "${headers[@]}" ||
		die "cannot build the probe of $library. If it lacks a vendor's type, add that to .ci/abi/vendors.h"

	if [[ $mode != reset ]] && ! is_compatible "$baseline" "$current"; then
		complain "the change above breaks programs that use $library"
	elif [[ $mode != check ]]; then
		cp "$current" "$baseline"
	elif ! is_same "$baseline" "$current"; then
		complain "$library has gained the above. To promise it for good, run .ci/abi.sh --accept"
	fi

	if [[ -n $build && -e $build/.libs/$library.so ]]; then
		check_exports "$build/.libs/$library.so" "$baseline"
	elif [[ -n $build ]]; then
		echo "abi: $library was not built, so only its header was compared"
	fi
done
exit $status
