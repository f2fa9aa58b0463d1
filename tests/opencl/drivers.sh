# shellcheck shell=bash
# What the scripts of this folder share. Each takes KEEL_PROGRAM APPLICATION TEST_DRIVER.
# shellcheck source=tests/support/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$source_folder/tests/support/opencl.sh"

# shellcheck disable=SC2034
keel=$1 application=$2 test_driver=$3
forget_keel_settings
ulimit -c 0

use_pocl
# shellcheck disable=SC2034
pocl=$(head -n 1 "$OCL_ICD_VENDORS")
use_oclgrind
# shellcheck disable=SC2034
oclgrind=$OCL_ICD_VENDORS

# Starts again as a machine that has no driver in $vendors, and no kernel in Keel's cache.
new_machine() {
    machine=$(mktemp -d -p "$scratch")
    vendors=$machine/vendors trace=$machine/trace
    mkdir "$vendors"
    export OCL_ICD_VENDORS=$vendors KEEL_CACHE_DIR=$machine/cache
}

# Registers the library $2 as $1.icd.
register() {
    echo "$2" >"$vendors/$1.icd"
}

# Registers a test driver as $1.icd, with the settings that follow: see driver/test_driver.hpp.
add_driver() {
    cp "$test_driver" "$machine/$1.so"
    printf '%s\n' "${@:2}" >"$machine/$1.so.settings"
    register "$1" "$machine/$1.so"
}

# Starts again as a machine whose one driver is a test driver with these settings, and a trace.
machine_with() {
    new_machine
    add_driver test "trace=$trace" "$@"
}

list_devices() {
    expect_exit 0 "$keel" devices --json
    expect_no_err
}

# Expects OpenCL's lines of the report to be these, each as "ID STATE".
expect_lines() {
    local found wanted
    found=$(jq -r '.devices[] | select(.id | startswith("opencl")) | "\(.id) \(.state)"' <<<"$out")
    wanted=$(printf '%s\n' "$@")
    [[ $found == "$wanted" ]] || fail "expected these lines: $wanted"
}

# Expects one of them to have the state $1, a reason that matches $2, and a hint.
expect_reason() {
    jq --exit-status --arg state "$1" --arg pattern "$2" 'any(.devices[];
        (.id | startswith("opencl")) and .state == $state and (.reason | test($pattern; "s")) and
        .hint != "")' <<<"$out" >/dev/null || fail "nothing is $1 with a hint and the reason: $2"
}

# Runs the application's steps on OpenCL, and expects the exit status $1.
on_opencl() {
    expect_exit "$1" env KEEL_DEVICE=opencl "$application" "${@:2}"
}

# Prints how many lines of the trace match $1 as a whole.
traced() {
    grep -Ecx -- "$1" "$trace" || true
}

expect_traced() {
    (($(traced "$2") == $1)) || fail "the driver saw \"$2\" $(traced "$2") times, not $1"
}

kinds=(context queue buffer program kernel event)

expect_no_leak() {
    local kind
    for kind in "${kinds[@]}"; do expect_traced "$(traced "\\+$kind")" "-$kind"; done
}

# Likewise, and there must have been some of each kind.
expect_all_released() {
    local kind
    for kind in "${kinds[@]}"; do
        (($(traced "\\+$kind") > 0)) || fail "the driver made no $kind"
    done
    expect_no_leak
}
