#!/usr/bin/env bash
# Usage: own_kernel.sh EXAMPLE
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
forget_keel_settings

for driver in pocl oclgrind; do
    behaviour "an application's own kernel runs in order with Keel's, on $driver"
    "use_$driver"
    expect_exit 0 "$1"
    expect_out '^27 takes 111 steps$'
    expect_out '^871 takes the most: 178$'
    expect_no_err
done
