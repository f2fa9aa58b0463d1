#!/usr/bin/env bash
# Usage: fork_and_exit.sh HOST KEEL_PROGRAM MOCK_PLUGIN mock|pocl plain|sanitized
#
# The mock aborts if it is called in a forked child or after its exit handlers, or if those find
# work pending. PoCL hangs or crashes instead.
# shellcheck source=tests/plugins/mock.sh
source "$(dirname "$0")/mock.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"

export KEEL_DEVICE=mock
busy_forks=40
exit_on_idle_thread='launch exit-on-thread'
if [[ $4 == pocl ]]; then
    use_pocl
    KEEL_DEVICE=opencl
    busy_forks=1
    # Its linker leaks.
    ASAN_OPTIONS+=:detect_leaks=0
    # It builds kernels on threads of its own: see "Fork and exit" in docs/devices.md.
    exit_on_idle_thread='launch synchronize exit-on-thread'
fi
device=$KEEL_DEVICE:0
forked='this process was forked after a device driver was loaded'

expect_clean_run() {
    expect_exit 0 timeout 300 "$host" "$@"
    expect_no_err
}

behaviour "a process exits cleanly with a global array, and with work pending, from any thread"
for steps in launch keep 'launch exit' launch-on-thread "$exit_on_idle_thread" \
    'keep launch-and-exit-on-thread'; do
    # A driver that has its kernels on disk would have nothing left to do.
    rm -rf "$scratch"/cache/{keel,pocl/*}
    # shellcheck disable=SC2086
    expect_clean_run $steps
    expect_not_out failed
done

if [[ $4 == mock ]]; then
    behaviour "and from an idle thread, when earlier sessions have compiled the same kernels"
    for sessions in 1 2 3; do
        # shellcheck disable=SC2046
        expect_clean_run $(printf 'compute %.0s' $(seq $sessions)) keep keep exit-on-thread
        expect_not_out failed
    done
fi

behaviour "and while another thread is computing"
for _ in 1 2 3; do
    expect_clean_run keep busy-thread
    expect_not_out failed
done

behaviour "an exit handler that reads an array gets an error"
expect_clean_run keep read-at-exit
expect_out "^read failed: .*$device cannot be used: the process is exiting"

behaviour "listing devices loads no driver, and a child forked afterwards can use the device"
expect_clean_run list show-maps fork compute
expect_out "^$device +selected"
expect_not_out 'keel-mock\.so|libOpenCL|libpocl'
(($(grep -c "^computed on $device" <<<"$out") == 2)) || fail "parent and child did not both compute"

# The arguments are the parent's steps.
expect_child_refused() {
    expect_clean_run "$@" fork read create synchronize drop compute-on-cpu
    for step in read create synchronize; do
        expect_out "^$step failed: .*$device cannot be used: $forked.*Use the CPU"
    done
    expect_out '^computed on cpu:0'
    expect_out "^computed on $device"
}

behaviour "after a device was opened, a child gets errors and the CPU, and the parent is unharmed"
expect_child_refused keep

# A sanitizer's own locks and leak check do not survive such a fork.
if [[ $5 == plain ]]; then
    behaviour "no lock that another thread held at the fork stops the child"
    for ((run = 0; run < busy_forks; ++run)); do expect_child_refused keep busy-thread; done
fi

behaviour "a child that exits with the parent's arrays releases nothing"
expect_clean_run keep fork
expect_out "^computed on $device"

behaviour "a new session in the child falls back along its list, and says why"
expect_exit 0 env KEEL_DEVICE="$KEEL_DEVICE,cpu" timeout 300 "$host" compute fork compute
expect_out '^computed on cpu:0'
expect_err "$KEEL_DEVICE: broken: $forked"
