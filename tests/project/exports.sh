#!/usr/bin/env bash
# The shared libraries export what their headers declare and nothing else, and the core loads no BLAS.
source "$(dirname "$0")/common.sh"

declared_in() {
	code_of "$@" | tr '\n' ' ' | grep -oE '\bRILL_API [^;(#]*\(' | sed -nE 's/.*\b(rill_\w+)\($/\1@@RILL_0/p' | sort
}

# Type A is the version's own name.
exported_by() {
	nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort
}

# expect_exports LIBRARY HEADER...
expect_exports() {
	local library=$1 name=${1##*/}
	declared_in "${@:2}" >"$scratch/declared"
	exported_by "$library" >"$scratch/exported"
	[[ -s $scratch/declared ]] || fail "found no declaration in ${*:2}"
	diff "$scratch/declared" "$scratch/exported" || fail "$name: < is declared only, > is exported only"
	[[ $(readelf --dynamic "$library") == *"soname: [$name."[0-9]* ]] || fail "$name has no versioned soname"
}

core=$top_builddir/.libs/librill.so
expect_exports "$core" "$top_srcdir"/include/rill{,_layout,_sched,_cuda}.h

helper=$(find "$top_builddir" -name librill-cublas.so -path '*/.libs/*' -print -quit)
[[ -z $helper ]] || expect_exports "$helper" "$top_srcdir/include/rill_cublas.h"

loaded=$(ldd "$core")
[[ $loaded != *"not found"* ]] || fail "the core cannot find its libraries: $loaded"
! grep -E 'blas|cusolver|libcuda\.so' <<<"$loaded" || fail "the core loads a BLAS, or needs a GPU driver to start"
if [[ -n $NVCC ]]; then
	[[ $loaded == *libcudart.so* ]] || fail "the core does not use the shared CUDA runtime"
fi
