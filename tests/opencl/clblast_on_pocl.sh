#!/usr/bin/env bash
# Products through CLBlast that are too large for Oclgrind. PoCL takes minutes to build its kernels.
# shellcheck source=tests/opencl/drivers.sh
source "$(dirname "$0")/drivers.sh"

# CLBlast's kernels for products are called Xgemm and Xgemm…, and the first of each is a check.

behaviour "beside a driver that crashes when loaded, PoCL computes, and CLBlast multiplies"
new_machine
add_driver crashing loading=segfault
register pocl "$pocl"
list_devices
expect_lines "opencl broken" "opencl:0 usable"
expect_reason broken "$vendors/crashing.icd crashed with SIGSEGV"
KEEL_LOG=debug on_opencl 0 strict matmul:float32:70
expect_err "checks CLBlast's direct float32 product"
[[ $err != *"generated matmul"* ]] || fail "CLBlast was not used"

behaviour "a large product's temporary buffer comes from the session's allocator"
machine_with "real=$pocl"
on_opencl 0 strict matmul:float32:901 stats
expect_no_err
expect_traced 2 'launch Xgemm'
expect_traced "$(awk '$1 == "device_allocations" { print $2 }' <<<"$out")" '\+buffer'

behaviour "so the memory limit holds for it, and then the generated kernel multiplies"
# Room for the operands and the result, of 3.25 MiB each, and for the cast of one.
KEEL_LOG=info on_opencl 0 strict limit:$((18 << 20)) matmul:float32:901
expect_err "opencl:0 uses its generated matmul for .* the session's memory limit is 18"

behaviour "opening, multiplying and closing 100 times leaks nothing, and finds no stale program"
machine_with "real=$pocl"
rounds=()
for _ in {1..100}; do rounds+=(matmul:float32:70 close); done
on_opencl 0 strict "${rounds[@]}"
expect_no_err
expect_traced 100 '\+context'
expect_traced 200 'launch Xgemm.*'
expect_all_released
# CLBlast would release what it holds at exit, so the books must balance before each new context.
awk '/^\+context/ && held != 0 { exit 1 } /^\+/ { ++held } /^-/ { --held }' "$trace" ||
    fail "a closed session left references behind"
