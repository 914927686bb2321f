#!/bin/bash
# rill-bench-mpi and the Cholesky example across ranks give right results.
# shellcheck source-path=SCRIPTDIR
. "${BASH_SOURCE[0]%/*}/../mpi/common.sh"
. "${BASH_SOURCE[0]%/*}/expect.bash"

bench=tools/bench/rill-bench-mpi
run on_ranks 3 RILL_NCPU=1 $bench all 5 --details
figures us mpi.chain.{8,4096,1048576}.{bare,task,extra} mpi.busy
figures ns mpi.skip
figures s mpi.{chain.8.task,chain.4096.bare,skip,messages.rill}.round0
[[ -z $(cut -f 1 <<<"$output" | grep ^mpi | sort | uniq -d) ]] || fail "two figures have one name"
figures M/s mpi.messages.{bare,rill}
figures values mpi.messages.batch

run $bench ring
expect 2 'expected chain, busy, skip, messages or all'
run $bench chain 0
expect 2 'COUNT: expected a whole number'
run $bench skip --homes
expect 2 'for chain only'

run on_ranks 3 RILL_NCPU=1 doc/examples/ranks
expect 0 '^right: rank 0 has the sum'

# OpenBLAS would still be starting its threads at the exit, which looks like a leak.
run env OPENBLAS_NUM_THREADS=1 doc/examples/cholesky_mpi 100 0
expect 2 '^usage: cholesky_mpi'

# Of 8 tiles a side on 2 x 2 ranks, 7 on the diagonal and 7 in the last row go to one other rank, and 21 go to two.
# Those of the last row are narrow enough to travel in batches.
run on_ranks 4 RILL_NCPU=1 doc/examples/cholesky_mpi 460 64
[[ $output != *'no GPU to use, and no OpenBLAS'* ]] || exit 77
expect 0 'order 460 in tiles of 64 .* 2 x 2 ranks: .* GFLOP/s, residual [0-9.]+e-1[4-7], 56 tiles sent of 56 needed$'
