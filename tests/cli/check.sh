#!/usr/bin/env bash
# Usage: check.sh KEEL_PROGRAM cpu|faults PLUGIN|pocl|oclgrind|clover MESA|rusticl MESA
#
# MESA is the folder into which ./dev has unpacked Mesa's OpenCL drivers.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
keel=$1
forget_keel_settings
hide_gpus

# Expects the device $1 to pass every group, with a count of fallbacks that matches $2.
expect_pass() {
    expect_exit 0 "$keel" check --device "$1"
    (($(grep -Ec '^  [a-z ]+ ok ' <<<"$out") == 13)) || fail "expected 13 groups to pass"
    expect_out "^$1:0 passed: [1-9][0-9]+ launches, $2 fallbacks$"
    echo "$out"
}

cpu() {
    for level in $(supported_levels); do
        behaviour "the CPU passes with $level"
        KEEL_CPU_ISA=$level expect_pass cpu 0
        expect_no_err
    done

    behaviour "without --device it checks the chosen device, and --device wins over KEEL_DEVICE"
    expect_exit 0 "$keel" check
    expect_out '^cpu:0 passed'
    expect_exit 1 env KEEL_DEVICE=opencl "$keel" check
    expect_exit 0 env KEEL_DEVICE=opencl "$keel" check --device cpu

    behaviour "a device that cannot be had exits 1 with the reason, and no other is checked"
    for device in cuda opencl cpu:7 nonesuch; do
        expect_exit 1 "$keel" check --device $device
        expect_err $device
        [[ -z $out ]] || fail "expected nothing on stdout"
    done

    behaviour "bad usage exits 2, and is named"
    expect_exit 2 "$keel" check --device cuda:x
    expect_err 'cuda:x'
    expect_exit 2 "$keel" check --device
    expect_err --device
    expect_exit 2 "$keel" check --quickly
    expect_err --quickly
    expect_exit 2 env KEEL_THREADS=many "$keel" check
    expect_err KEEL_THREADS
}

# Expects the fault $1 to fail the group $2 with the message $3.
expect_fault() {
    behaviour "a device that ${1//_/ } fails \"$2\""
    expect_exit 1 env KEEL_TEST_FAULT="$1" "$keel" check --device faulty
    expect_out "^  $2 +FAILED +$3"
    expect_out '^faulty:0 FAILED [0-9]+ of 13 groups: [0-9]+ launches, [0-9]+ fallbacks$'
}

faults() {
    export KEEL_PLUGIN_PATH=${1%/*}
    behaviour "the test plugin passes when it has no fault"
    expect_pass faulty '[1-9][0-9]*'

    expect_fault aligns_offsets layouts 'x\[1:\] - x\[3:\], at odd offsets, .* at element 0$'
    expect_fault last_bit layouts '.* as float32 of shape \(8192,\), at element 8191$'
    expect_fault reads_from_the_start transfers 'x\[3:500\]'
    expect_fault fails floats '.*the device fell off the bus'
    expect_fault skips_shifts integers 'a << b'
    expect_fault skips_casts casts 'a cast from float32'
    expect_fault skips_strided_writes 'slice writes' 'x\[1:-1, 2::3\]'
    expect_fault skips_erf maths 'atan\(a\)'
    expect_out '^ +expected: .*, within '
    expect_fault skips_random random uniform
    expect_fault skips_reduce reductions 'sum along axis 1'
    expect_fault skips_gemm matmul 'matmul of \(2, 37, 35\)'

    expect_fault contracts floats 'a \* b \+ c, as float32'
    expect_out '^ +expected: 0$'
    behaviour "the groups after a failure still run"
    expect_out '^  matmul +ok '
    expect_out 'FAILED 1 of 13'

    expect_fault flushes floats 'a \+ b, as float32'
    behaviour "a failure shows the inputs, and the expected and the found value"
    expect_out '^ +inputs: +0, 1\.46936794e-39$' # 2^-129
    expect_out '^ +expected: 1\.46936794e-39$'
    expect_out '^ +found: +0$'

    behaviour "a device may flush subnormal numbers if it says so"
    KEEL_TEST_FAULT=flushes_and_says_so expect_pass faulty '[1-9][0-9]*'
    expect_out 'flushes subnormal'
}

pocl() {
    use_pocl
    behaviour "PoCL passes, and leaves nothing to the CPU"
    expect_pass opencl 0
    expect_no_err
}

oclgrind() {
    use_oclgrind
    behaviour "Oclgrind passes, and finds no race and no overrun"
    OCLGRIND_DATA_RACES=1 OCLGRIND_LOG=$scratch/log expect_pass opencl 0
    [[ ! -s $scratch/log ]] || fail "Oclgrind's log is not empty: $(head -n 20 "$scratch/log")"
}

# Makes the library $2 of the unpacked Mesa $1 the only driver.
use_mesa() {
    local library
    library=$(compgen -G "$1/usr/lib/*/$2") || lacking "$2 is not unpacked; ./dev test --full does it"
    use_driver "$library"
    export GALLIUM_PIPE_SEARCH_DIR=${library%/*}/gallium-pipe MESA_SHADER_CACHE_DISABLE=true
}

clover() {
    use_mesa "$1" libMesaOpenCL.so.1
    behaviour "Clover, which has OpenCL 1.1, passes, and leaves its faulty float64 to the CPU"
    LP_CL=1 expect_pass opencl '[1-9]'
    expect_out 'has no float64'
    expect_out '^Checking opencl:0 \(llvmpipe'
}

rusticl() {
    use_mesa "$1" libRusticlOpenCL.so.1
    behaviour "Rusticl passes, and leaves float64 to the CPU"
    RUSTICL_ENABLE=llvmpipe expect_pass opencl '[1-9]'
    expect_out '^Checking opencl:0 \(llvmpipe'
    expect_out 'has no float64'
}

"${@:2}"
