#!/usr/bin/env bash
# Runs cases of tests/stress. The further arguments are: PROGRAM TEST_SPEC
# shellcheck source=tests/cuda/machine.sh
source "$(dirname "$0")/machine.sh"
application=$6

behaviour "threads share, open and close sessions, break no rule of the driver, and leak nothing"
machine_with gpu=990
KEEL_DEVICE=cuda run_steps 0 "$7"
(($(traced '\+.*') > 100)) || fail "the driver was hardly used"
expect_all_released
