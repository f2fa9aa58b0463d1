# shellcheck shell=bash
# What the tests that are scripts share. Each stops at its first failure.
set -euo pipefail

# shellcheck disable=SC2034
source_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

status=0 out='' err=''

fail() {
    printf 'FAILED: %s\n-- exit status: %s\n-- stdout:\n%s\n-- stderr:\n%s\n' \
        "$1" "$status" "$out" "$err"
    exit 1
}

skip() {
    echo "skipped: $1"
    exit 77
}

# Names the behaviour that the next lines test.
behaviour() {
    echo "- $1"
}

# For tests whose expectations are those of a user who has set nothing.
forget_keel_settings() {
    unset KEEL_DEVICE KEEL_THREADS KEEL_CPU_ISA KEEL_LOG KEEL_PLUGIN_PATH KEEL_PROBE_TIMEOUT
    unset KEEL_PROFILE
}

# For tests that must give the same results on a machine with a GPU.
hide_gpus() {
    mkdir -p "$scratch/no-drivers"
    unset OCL_ICD_FILENAMES
    export OCL_ICD_VENDORS=$scratch/no-drivers CUDA_VISIBLE_DEVICES=''
}

# Runs a command that should exit with status $1, and keeps its output in `out` and `err`.
expect_exit() {
    status=0
    out=$("${@:2}" 2>"$scratch/stderr") || status=$?
    err=$(<"$scratch/stderr")
    ((status == $1)) || fail "expected exit status $1 from: ${*:2}"
}

expect_out() {
    grep -Eq -- "$1" <<<"$out" || fail "no line of stdout matches: $1"
}

expect_err() {
    grep -Eq -- "$1" <<<"$err" || fail "no line of stderr matches: $1"
}

expect_no_err() {
    [[ -z $err ]] || fail "expected nothing on stderr"
}

# Expects stdout to be one JSON value, of which the jq expression is true.
expect_json() {
    jq --slurp --exit-status "length == 1 and (.[0] | $1)" <<<"$out" >/dev/null ||
        fail "not true of the JSON: $1"
}

# Expects the number $1 to be within $3 of $2.
expect_near() {
    [[ $1 =~ ^-?[0-9][0-9.e+-]*$ ]] || fail "\"$1\" is not a number"
    LC_ALL=C awk -v x="$1" -v y="$2" -v d="$3" 'BEGIN { exit !(x - y <= d && y - x <= d) }' ||
        fail "$1 is not within $3 of $2"
}

# The values of KEEL_CPU_ISA that this build and machine run, lowest first, by the kernel's account.
supported_levels() {
    local flags
    flags=" $(grep -m 1 '^flags' /proc/cpuinfo || true) "
    echo baseline
    [[ ${KEEL_TEST_CPU_MODULES:-1} == 1 ]] || return 0
    [[ $flags == *" avx2 "* && $flags == *" fma "* ]] || return 0
    echo avx2
    for feature in f bw dq vl; do [[ $flags == *" avx512$feature "* ]] || return 0; done
    echo avx512
}

best_level() {
    supported_levels | tail -n 1
}

# Expects the JSON report on stdout to show the CPU chosen, with this instruction set.
expect_cpu_level() {
    expect_json ".selected == \"cpu:0\" and
        ([.devices[] | select(.id == \"cpu:0\").isa] == [\"$1\"])"
}
