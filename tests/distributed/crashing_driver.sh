#!/usr/bin/env bash
# Usage: crashing_driver.sh MPIEXEC APPLICATION OPENCL_TEST_DRIVER
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"
application=$2
ulimit -c 0
mkdir "$scratch/vendors"
cp "$3" "$scratch/crashing.so"
echo loading=segfault >"$scratch/crashing.so.settings"
echo "$scratch/crashing.so" >"$scratch/vendors/crashing.icd"
# The rank is as a user would start it, with nothing that keeps hwloc from the driver.
rank=(env -u HWLOC_COMPONENTS "OCL_ICD_VENDORS=$scratch/vendors" "$application" world report sum)

behaviour "a driver that crashes when it is loaded does not take MPI_Init with it"
expect_exit 0 "${rank[@]}"
expect_devices cpu:0

behaviour "nor a job, whose report has the reason under that rank"
expect_exit 0 job -n 1 "$application" world report sum : -n 1 "${rank[@]}"
expect_devices cpu:0 cpu:0
expect_count 2 ': sum 3$' "$out"
[[ $out =~ rank\ 1[^$'\n']*$'\n'\ +broken:\ opencl:\ [^$'\n']*SIGSEGV ]] ||
    fail "there is no reason"
