#!/usr/bin/env bash
# An installed rill serves C and C++ programs through pkg-config alone, and uninstalls without a trace.
source "$(dirname "$0")/common.sh"

staged=$scratch/staged
bin=$staged${bindir:?} lib=$staged${libdir:?} include=$staged${includedir:?} pc=$staged${pkgconfigdir:?}
here=$top_srcdir/tests/project

make_staged() {
	MAKEFLAGS='' $MAKE -s -C "$top_builddir" DESTDIR="$staged" "$@"
}

ask_pkg_config() {
	PKG_CONFIG_PATH=$pc $PKG_CONFIG --define-variable=libdir="$lib" --define-variable=includedir="$include" "$@"
}

# build_user PACKAGE SOURCE COMPILER...
build_user() {
	local flags
	read -ra flags <<<"$SANITIZER_FLAGS $(ask_pkg_config --cflags --libs "$1")"
	"${@:3}" -Wall -Wextra -Werror "$here/$2" -o "$scratch/user" "${flags[@]}" || fail "cannot build $2"
}

run_installed() {
	LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}

expect_output() {
	local output
	output=$(run_installed "${@:2}") || fail "${*:2} failed"
	[[ $output == "$1" ]] || fail "${*:2} printed '$output', not '$1'"
}

read -ra cc <<<"$CC -std=c11 -pedantic"
read -ra cxx <<<"$CXX -std=c++17 -pedantic"

make_staged install
for file in "$include"/rill{,_sched}.h "$lib"/librill.so{,.0} "$bin"/rill-{info,check,bench}; do
	[[ -e $file ]] || fail "$file is not installed"
done
! find "$staged" -iname '*fake*' | grep . || fail "the fake CUDA runtime is installed"
expect_output "$PACKAGE_VERSION" ask_pkg_config --modversion rill
expect_output "rill-info $PACKAGE_VERSION" "$bin/rill-info" --version

build_user rill user.c "${cc[@]}"
expect_output "rill $PACKAGE_VERSION: 3 6 9" "$scratch/user"
build_user rill user.cpp "${cxx[@]}"
expect_output "rill $PACKAGE_VERSION: 55" "$scratch/user"

# Each header stands alone in both languages.
read -ra include_flags <<<"$(ask_pkg_config --cflags rill)"
for header in "$include"/*.h; do
	"${cc[@]}" "${include_flags[@]}" -fsyntax-only -x c "$header" || fail "$header is not C11"
	"${cxx[@]}" "${include_flags[@]}" -fsyntax-only -x c++ "$header" || fail "$header is not C++17"
done

[[ ! -e $pc/rill-cublas.pc ]] || build_user rill-cublas user_cublas.c "${cc[@]}"

make_staged uninstall
! find "$staged" ! -type d | grep . || fail "uninstalling left files behind"
