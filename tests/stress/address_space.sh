#!/usr/bin/env bash
# Usage: address_space.sh HOARDER
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
forget_keel_settings

hoarder=$1

# Usage: run_within MEGABYTES [ARGUMENT]
run_within() {
    # shellcheck disable=SC2016
    expect_exit 0 bash -c 'ulimit -v "$1" && exec "$0" "${@:2}"' "$hoarder" $(($1 * 1024)) "${@:2}"
}

# The steps are small at first, where there is no room for a thread's stack or for a module.
for megabytes in {24..64..2} 100 150 200 300 500; do
    behaviour "under ulimit -v of $megabytes MB, memory runs out with the figures, and nothing is lost"
    run_within "$megabytes"
    expect_out 'out of memory.*cannot allocate [0-9.]+ [KM]iB with [0-9.]+ ([KM]i)?B in use'
done
expect_out '^out of memory after [1-9][0-9]: '

behaviour "a table that does not fit is an error with its path and the figures"
run_within 100 <(yes 1,2,3,4)
expect_out '^out of memory.*load_table: "/dev/fd/[0-9]+".* 1.0 MiB with [0-9.]+ MiB in use for [0-9]+ rows'

behaviour "a line that does not fit is an error with the path"
run_within 100 <(yes 1, | tr -d '\n')
expect_out '^out of memory.*load_table: "/dev/fd/[0-9]+"'
