#!/usr/bin/env bash
# Usage: cuda.sh MPIEXEC APPLICATION TEST_DRIVER TOOLKIT MAJOR SUITE
# shellcheck source=tests/cuda/machine.sh
source "$(dirname "$0")/../cuda/machine.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"
rank=("$application" world report sum)

# Runs a job, which must complete with these devices.
expect_job() {
    local devices
    read -ra devices <<<"$1"
    expect_run 0 job "${@:2}"
    expect_devices "${devices[@]}"
    expect_count "${#devices[@]}" ": sum $((${#devices[@]} * (${#devices[@]} + 1) / 2))$" "$out"
}

behaviour "two ranks take one of two GPUs each, and a third shares"
untraced_machine gpu=90 gpu=90
expect_job "cuda:0 cuda:1" -n 2 "${rank[@]}"
expect_no_err
expect_job "cuda:0 cuda:1 cuda:0" -n 3 "${rank[@]}"

behaviour "the default session, and a smaller group's, are on the rank's own GPU too"
expect_run 0 job -n 2 "$application" world default
expect_out '^rank 0: default cuda:0'
expect_out '^rank 1: default cuda:1'
expect_run 0 job -n 2 "$application" world alone default
expect_out '^rank 1: default cuda:1'

behaviour "a rank that is kept to the CPU takes no GPU's turn"
expect_job "cuda:0 cpu:0 cuda:1" -n 1 "${rank[@]}" : -n 1 env KEEL_DEVICE=cpu "${rank[@]}" : \
    -n 1 "${rank[@]}"

behaviour "ranks to which a scheduler shows different GPUs each take the first that they see"
untraced_machine gpu=90 gpu=90 gpu=90 gpu=90
expect_job "cuda:0 cuda:0" -n 1 env CUDA_VISIBLE_DEVICES=0,1 "${rank[@]}" : \
    -n 1 env CUDA_VISIBLE_DEVICES=2,3 "${rank[@]}"

behaviour "when one of two GPUs fails to initialise, its rank takes the other, and reports it"
for broken in 0 1; do
    untraced_machine gpu=90 gpu=90 "fail=cuDevicePrimaryCtxRetain,code=46,device=$broken"
    expect_job "cuda:$((1 - broken)) cuda:$((1 - broken))" -n 2 "${rank[@]}"
    expect_count 1 "^  broken: cuda:$broken: .*DEVICE_UNAVAILABLE" "$out"
    expect_count 1 "^keel: warning: cuda:$broken: broken" "$err"
done

behaviour "when the only GPU that a rank sees fails, it takes the CPU"
untraced_machine gpu=90 gpu=90
expect_job "cuda:0 cpu:0" -n 1 env CUDA_VISIBLE_DEVICES=0 "${rank[@]}" : \
    -n 1 env CUDA_VISIBLE_DEVICES=1 \
    "KEEL_TEST_CUDA=$KEEL_TEST_CUDA fail=cuDevicePrimaryCtxRetain,code=46" "${rank[@]}"

behaviour "arrays on two GPUs go through every function"
untraced_machine gpu=990 gpu=990
KEEL_DEVICE=cuda KEEL_TEST_RANKS=2 expect_run 0 job -n 2 "$6" "[quick]" --order decl
expect_count 2 'All tests passed' "$out"
