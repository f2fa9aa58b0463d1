#!/usr/bin/env bash
# Fails each call of a small job. The further arguments are: JOB_PROGRAM CODE STEP
# shellcheck source=tests/cuda/machine.sh
source "$(dirname "$0")/machine.sh"
# shellcheck source=tests/stress/sweep.sh
source "$source_folder/tests/stress/sweep.sh"
application=$6 code=$7
export KEEL_DEVICE=cuda,cpu

use_failure() {
    machine_with gpu=990 "fail=any,code=$code,nth=$1"
}

calls_made() {
    traced 'cu[A-Za-z_0-9]+'
}

expect_clean() {
    expect_no_violation
    expect_all_released
}

behaviour "whichever call fails with $code, the job ends right or the device is lost, with no leak"
sweep "$application" "$8"
