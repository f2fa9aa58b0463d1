#!/usr/bin/env bash
# Usage: cores.sh MPIEXEC APPLICATION
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"
application=$2

expect_threads() {
    [[ $(sed -En 's/^rank .*, ([0-9]+) threads?$/\1/p' <<<"$out" | xargs) == "$*" ]] ||
        fail "expected these threads: $*"
}

# The first two cores that this test may use.
mapfile -t cores < <(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status | tr , '\n' |
    while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done)
((${#cores[@]} >= 2)) || skip "this needs two cores"
rank=(taskset -c "${cores[0]},${cores[1]}" "$application" world report)
expect_exit 0 "${rank[@]}"
[[ $out == *", 2 threads" ]] || skip "this needs a quota of two cores"

behaviour "ranks that may run on the same cores divide them, and each has at least one"
expect_exit 0 job -n 2 "${rank[@]}"
expect_threads 1 1
expect_exit 0 job -n 2 "${rank[@]}" default
expect_count 2 'default cpu:0 1$' "$out"
expect_exit 0 job -n 3 "${rank[@]}"
expect_threads 1 1 1

behaviour "a rank alone on its cores keeps them all"
expect_exit 0 job -n 1 "${rank[@]}"
expect_threads 2
if ((${#cores[@]} >= 3)); then
    expect_exit 0 job -n 1 "${rank[@]}" : -n 1 taskset -c "${cores[2]}" "$application" world
    expect_threads 2 1
fi

behaviour "KEEL_THREADS wins"
expect_exit 0 job -n 1 "${rank[@]}" : -n 1 env KEEL_THREADS=2 "${rank[@]}"
expect_threads 1 2
