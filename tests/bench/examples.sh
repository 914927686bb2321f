#!/bin/bash
# The examples give the results that they promise.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${BASH_SOURCE[0]%/*}/expect.bash"

run doc/examples/first
expect 0 '^10 20 30 40$'
RILL_NCPU=many run doc/examples/first
expect 1 '^first: .*RILL_NCPU'

for side in 1 2 24; do
	run doc/examples/cg $side
	expect 0 '^right: the replayed solution is the submitted one'
done
for arguments in 0 12x '8 8' 99999999999999999999; do
	# shellcheck disable=SC2086
	run doc/examples/cg $arguments
	expect 2 '^usage: cg'
done

for arguments in 0 12x '100 -1' '100 10 1' 99999999999999999999; do
	# shellcheck disable=SC2086
	run doc/examples/cholesky $arguments
	expect 2 '^usage: cholesky'
done

run doc/examples/cholesky 500 64
[[ $output != *'no GPU to use, and no OpenBLAS'* ]] || exit 77
expect 0 'order 500 in tiles of 64 .* GFLOP/s, residual [0-9.]+e-1[4-7]$'
run doc/examples/cholesky 1000 1
expect 1 '1000 tiles a side'
run doc/examples/cholesky 1048576 4096
expect 1 'takes [0-9]+ MiB'
