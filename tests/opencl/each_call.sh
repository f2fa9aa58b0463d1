#!/usr/bin/env bash
# Fails each call of a small job. The further arguments are: JOB_PROGRAM CODE STEP
# shellcheck source=tests/opencl/drivers.sh
source "$(dirname "$0")/drivers.sh"
# shellcheck source=tests/stress/sweep.sh
source "$source_folder/tests/stress/sweep.sh"
program=$4 code=$5 step=$6
export KEEL_DEVICE=opencl,cpu OCLGRIND_MAX_WGSIZE=16 OCLGRIND_NUM_THREADS=1 OCLGRIND_LOG=$scratch/log

use_failure() {
    # One machine, so that its kernels are built once.
    add_driver test "real=$oclgrind" "trace=$trace" "failing_call=$1" "failing_code=$code"
    : >"$trace"
}

calls_made() {
    traced call
}

expect_clean() {
    [[ ! -s $OCLGRIND_LOG ]] || fail "Oclgrind's log is not empty: $(head -n 40 "$OCLGRIND_LOG")"
    if [[ $out == *'opened opencl'* ]]; then expect_all_released; else expect_no_leak; fi
}

behaviour "whichever call fails with $code, the job ends right or the device is lost, with no leak"
new_machine
sweep "$program" "$step"

open_without_kernels() {
    rm -rf "$KEEL_CACHE_DIR"
    use_failure "$1"
    expect_exit 0 "$program" open
    expect_out '^opened '
    expect_clean
}

behaviour "whichever call fails as a device opens, builds a kernel and saves it, nothing leaks"
open_without_kernels 1000000
last=$(calls_made)
for ((call = 1; call <= last; call += step == 1 ? 1 : 5)); do
    open_without_kernels $call
    grep -q '^failed ' "$trace" || fail "call $call was never made"
done
echo "of $last calls"
