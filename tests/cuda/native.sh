#!/usr/bin/env bash
# The further argument is the program that native_test.cpp makes.
# shellcheck source=tests/cuda/machine.sh
source "$(dirname "$0")/machine.sh"

behaviour "an application's own CUDA code works beside Keel's, and breaks no rule of the driver"
untraced_machine
expect_run 0 "$6" --warn NoAssertions
