# shellcheck shell=bash
# Sourced by test scripts: runs a command, and checks what it did.

unset "${!RILL_@}" "${!FAKE_CUDA_@}" "${!HWLOC_@}" ENABLE_GPU_DIRECT
export LC_ALL=C
cd "${top_builddir:?}" || exit 1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out
err=$scratch/err
touch "$out" "$err"
last_command=

fail() {
	printf 'FAIL: %s\nafter: %s\n--- standard output\n%s\n--- standard error\n%s\n' \
		"$1" "$last_command" "$(cat "$out")" "$(cat "$err")" >&2
	exit 1
}

skip() {
	echo "SKIP: $1" >&2
	exit 77
}

# run_expecting STATUS [NAME=VALUE]... COMMAND...
run_expecting() {
	local wanted=$1 status=0
	shift
	last_command=$*
	timeout 120 env "$@" >"$out" 2>"$err" || status=$?
	((status == wanted)) || fail "the exit status is $status, not $wanted"
}

# run [NAME=VALUE]... COMMAND...: it succeeds, with nothing on standard error.
run() {
	run_expecting 0 "$@"
	[[ ! -s $err ]] || fail "there is text on standard error"
}

# refused STATUS [NAME=VALUE]... COMMAND...: it fails, with nothing on standard output.
refused() {
	run_expecting "$@"
	[[ ! -s $out ]] || fail "there is text on standard output"
}

# expect_out PATTERN...: each matches a line, once indentation is dropped and runs of spaces are single.
expect_out() {
	local pattern lines
	lines=$(sed 's/^ *//; s/  */ /g' "$out")
	for pattern; do
		grep -Eq -- "$pattern" <<<"$lines" || fail "no line matches: $pattern"
	done
}

# expect_err TEXT...
expect_err() {
	local text
	for text; do
		grep -Fq -- "$text" "$err" || fail "standard error lacks: $text"
	done
}
