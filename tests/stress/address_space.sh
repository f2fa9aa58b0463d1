#!/usr/bin/env bash
# Usage: address_space.sh HOARDER
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
forget_keel_settings

# The steps are small at first, where there is no room for a thread's stack or for a module.
for megabytes in {24..64..2} 100 150 200 300 500; do
    behaviour "under ulimit -v of $megabytes MB, memory runs out with the figures, and nothing is lost"
    # shellcheck disable=SC2016
    expect_exit 0 bash -c 'ulimit -v "$1" && exec "$0"' "$1" $((megabytes * 1024))
    expect_out 'out of memory.*cannot allocate [0-9.]+ [KM]iB with [0-9.]+ ([KM]i)?B in use'
done
expect_out '^out of memory after [1-9][0-9]: '
