# shellcheck shell=bash
# Gives a test one OpenCL driver, and caches of its own. Source it after checks.sh.

# Skips the test for lack of $1, except in CI, where that would hide a whole backend.
lacking() {
    [[ -z ${KEEL_CI:-} ]] || fail "$1, and KEEL_CI is set"
    skip "$1"
}

# Prints the path of PoCL's .icd file, or nothing.
find_pocl() {
    grep -ls libpocl /etc/OpenCL/vendors/*.icd | head -n 1 || true
}

# Prints the path of Oclgrind's ICD library, which its package does not register, or nothing.
find_oclgrind() {
    local library
    for library in /usr{,/local}/lib{,64}{,/oclgrind}/liboclgrind-rt-icd.so; do
        if [[ -f $library ]]; then
            echo "$library"
            return
        fi
    done
}

# Makes $1 the only driver: an .icd file, a folder of them or a library. Compiled kernels go under
# KEEL_TEST_CACHE, which outlasts the test, or else into the test's temporary folder.
use_driver() {
    # shellcheck disable=SC2154
    local cache=${KEEL_TEST_CACHE:-$scratch/cache}
    unset OCL_ICD_FILENAMES OPENCL_VENDOR_PATH POCL_DEVICES
    mkdir -p "$cache/pocl"
    export OCL_ICD_VENDORS=$1 KEEL_CACHE_DIR=$cache/keel POCL_CACHE_DIR=$cache/pocl
    export CUDA_VISIBLE_DEVICES=''
}

use_pocl() {
    local driver
    driver=$(find_pocl)
    [[ -n $driver ]] || lacking "PoCL is not installed"
    use_driver "$driver"
    # Its compiler does not free all that it allocates. The test driver counts what Keel releases.
    echo leak:libpocl >"$scratch/leaks"
    export LSAN_OPTIONS=suppressions=$scratch/leaks:print_suppressions=0
    # It also replaces a thread's signal stack, which AddressSanitizer would try to unmap.
    export ASAN_OPTIONS=use_sigaltstack=0
}

use_oclgrind() {
    local driver
    driver=$(find_oclgrind)
    [[ -n $driver ]] || lacking "Oclgrind is not installed"
    use_driver "$driver"
    # Its threads share tables that the first one builds, in code that ThreadSanitizer cannot see.
    echo race:oclgrind::WorkItemBuiltins >"$scratch/races"
    export TSAN_OPTIONS=suppressions=$scratch/races
}
