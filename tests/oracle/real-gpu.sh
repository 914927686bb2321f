#!/usr/bin/env bash
# The oracle on this machine's GPU, shown as four devices.
# shellcheck source=tests/oracle/common.sh
. "$(dirname "$0")/common.sh"

check=tools/check/rill-check

machine=$($check --programs 1 --steps 1 eager 2>&1 || true)
if grep -q 'devices: 0$' <<<"$machine"; then
	echo "no GPU"
	exit 77
fi
passes 11 RILL_CUDA_SPLIT=4 $check --programs 60
