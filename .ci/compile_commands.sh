#!/usr/bin/env bash
# Run in a build folder configured with CC=clang CXX=clang++. Prints the compilation database of the library, the
# tools and the tests, without building them.
set -euo pipefail

# Prints "SOURCE COMMAND" for each distinct compilation, the command as the shell would get it.
compilations() {
	# shellcheck disable=SC2016 # the backquotes are Automake's search for the source
	make -n V=1 check TESTS= | sed -nE -e 's/^.* --mode=compile //' -e 's/`test -f [^`]* echo .([^`]*).`/\1/' \
		-e 's/^(clang.*) -c -o [^ ]+ ([^ ]+)$/\2 \1 \2/p' | sort -u
}

# clang-tidy checks a file once for each entry. A file that several programs compile needs a second one only
# where their flags select other code.
drop_repeats() {
	local all repeated source command key
	local -A seen
	all=$(cat)
	repeated=$(cut -d ' ' -f 1 <<<"$all" | uniq -d)
	while read -r source command; do
		key=$source
		[[ $repeated != *"$source"* ]] || key+=$(sh -c "$command -E -P" | cksum)
		[[ -n ${seen[$key]:-} ]] || echo "$source $command"
		seen[$key]=yes
	done <<<"$all"
}

as_json() {
	sed -E -e 's/["\\]/\\&/g' -e 's/\t/ /g' \
		-e "s|^([^ ]+) (.*)|{ \"directory\": \"$PWD\", \"file\": \"\1\", \"command\": \"\2\" }|" \
		-e '1s/^/[\n/' -e '$!s/$/,/' -e '$s/$/\n]/'
}

compilations | drop_repeats | as_json
