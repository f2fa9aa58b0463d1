#!/usr/bin/env bash
# GPUs that fail as they are opened, or later.
# shellcheck source=tests/cuda/machine.sh
source "$(dirname "$0")/machine.sh"

# Expects the first of two GPUs to be broken by the failure $1, with the reason $2.
expect_next_gpu() {
    behaviour "after $1 the next GPU is taken, and nothing leaks"
    machine_with gpu=80 gpu=80 "fail=$1,device=0"
    run_steps 0 compute
    expect_out '^opened cuda:1'
    expect_err "^keel: warning: cuda:0: broken: .*$2"
    machine_with gpu=80 gpu=80 "fail=$1,device=0"
    run_steps 0 in_process compute
    expect_out '^opened cuda:1'
    expect_err "^keel: warning: cuda:0: broken: .*$2"
    expect_all_released
}
expect_next_gpu cuDevicePrimaryCtxRetain,code=46 'DEVICE_UNAVAILABLE \(46\).*nvidia-smi'
expect_next_gpu cuDevicePrimaryCtxRetain,code=2 'OUT_OF_MEMORY \(2\)'
expect_next_gpu cuDeviceGetName,code=999 'cuDeviceGetName failed'
expect_next_gpu cuStreamCreate,code=2,from=3 'creating streams: cuStreamCreate failed'
expect_next_gpu cuMemAlloc_v2,code=2 'allocating scratch: .*OUT_OF_MEMORY'
expect_next_gpu cuMemsetD8Async,code=1 'allocating scratch: cuMemsetD8Async failed'
expect_next_gpu kernel,code=719 'running a test kernel: .*LAUNCH_FAILED'

for code in 46 2; do
    behaviour "a later session tries again a GPU that gave $code"
    for probe in '' in_process; do
        machine_with gpu=80 gpu=80 \
            "fail=cuDevicePrimaryCtxRetain,code=$code,device=0,nth=1,program=${application##*/}"
        run_steps 0 $probe compute close compute
        [[ $(grep '^opened' <<<"$out") == $'opened cuda:1\nopened cuda:0' ]] ||
            fail "expected cuda:1, and then cuda:0"
    done
done

behaviour "an array that the GPU has no room for is out of memory, and the session goes on"
machine_with gpu=80,memory=$((8 << 20))
on_cuda 1 transfer:$((16 << 20)) compute
expect_out '^transfer:[0-9]+: out of memory: .*16.* MiB.*the device has 8.* MiB'
expect_out '^compute: ok'
expect_all_released

# The first kernel is the session's test, the second is kept, and the third fails.
for failure in 'kernel 700 ILLEGAL_ADDRESS' 'kernel 719 LAUNCH_FAILED' \
    'cuLaunchKernel 214 ECC_UNCORRECTABLE'; do
    read -r call code name <<<"$failure"
    behaviour "$name in mid-run loses the device and its arrays, and a new session goes elsewhere"
    machine_with gpu=80 gpu=80 "fail=$call,code=$code,device=0,nth=3,program=${application##*/}"
    run_steps 1 keep read compute read matmul:NN close compute
    expect_out '^read: ok'
    cause=$(grep -Eo "device lost \\(cuda:0\\): [A-Za-z_0-9]+ failed with CUDA_ERROR_$name" \
        <<<"$out" | head -n 1) || fail "the device is not said to be lost"
    for step in compute read matmul:NN; do
        [[ $(grep "^$step: device lost" <<<"$out") == *"$cause"* ]] ||
            fail "$step did not fail with the first cause"
    done
    [[ $err == *"cuda:0: broken: "*"$cause"* ]] || fail "the new session does not give the cause"
    expect_out '^opened cuda:1'
    expect_out '^compute: ok'
    expect_all_released
done

behaviour "a launch that is refused for no lasting reason fails alone"
machine_with fail=cuLaunchKernel,code=701,nth=2
on_cuda 1 compute compute
expect_out '^compute: device error: .*LAUNCH_OUT_OF_RESOURCES'
expect_out '^compute: ok'
expect_all_released
