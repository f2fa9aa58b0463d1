#!/usr/bin/env bash
# Usage: probe.sh HOST KEEL_PROGRAM MOCK_PLUGIN LIBKEEL
# shellcheck source=tests/plugins/mock.sh
source "$(dirname "$0")/mock.sh"
library=$4

# What the report should say of a fault at each of the mock's steps.
declare -A doing=(
    [load]='keel-mock\.so % while loading the plugin'
    [drivers]='keel-mock\.so % while listing drivers'
    [enumerate]='mock\.driver % while listing devices'
    [open]='mock\.driver % while opening the device'
    [compile]='mock\.driver % while testing the device'
    [launch]='mock\.driver % while testing the device'
    [close]='mock\.driver % while closing the device'
)
declare -A ending=(
    [crash]='crashed with SIGSEGV \(Segmentation fault\)'
    [abort]='crashed with SIGABRT \(Aborted\)'
    [exit]='exited with status 0'
    [hang]='timed out after 3 s'
)

# Expects the action $2 at the step $1 to cost nothing but the device. Further host steps go first.
expect_survival() {
    clear_journal
    expect_exit 0 env MOCK_FAULT="$1:$2" "$host" "${@:3}" compute-without-trace
    expect_broken "${doing[$1]/\%/"${ending[$2]}"}"
    expect_in_journal 0 '^host'
}

behaviour "a plugin that crashes, aborts or exits at any step is broken, and the CPU is used"
for step in "${!doing[@]}"; do
    for action in crash exit abort; do expect_survival "$step" "$action"; done
    expect_err 'after printing "the mock driver gives up"'
done

behaviour "one that hangs at any step has timed out, which has a hint of its own"
expect_timeout() {
    local scratch=$2
    MOCK_JOURNAL=$scratch/journal KEEL_PROBE_TIMEOUT=3 expect_survival "$1" hang
    expect_err 'raise KEEL_PROBE_TIMEOUT'
}
waiting=()
for step in "${!doing[@]}"; do
    expect_timeout "$step" "$(mktemp -d -p "$scratch")" &
    waiting+=($!)
done
for job in "${waiting[@]}"; do wait "$job"; done

behaviour "a failure that the driver returns keeps its cause and its hint"
for step in drivers enumerate open stream allocate compile launch download; do
    expect_exit 0 env MOCK_FAULT="$step:refuse" "$host" compute
    expect_broken 'the mock driver refuses\. Ask it nicely\.'
done

behaviour "keel devices exits 0 beside a crashing driver, unless KEEL_DEVICE needs that"
expect_exit 0 env MOCK_FAULT=open:crash "$keel" devices --json
expect_json '.selected == "cpu:0" and any(.devices[]; .id == "mock:0" and .state == "broken")'
expect_exit 1 env MOCK_FAULT=open:crash KEEL_DEVICE=mock "$keel" devices
expect_err 'mock:0: broken: .*SIGSEGV'

behaviour "a deadline that cannot be read is an error that names the variable"
for seconds in soon 0 -1 inf nan 3s; do
    expect_exit 2 env KEEL_PROBE_TIMEOUT="$seconds" "$keel" devices
    expect_err "KEEL_PROBE_TIMEOUT=\"$seconds\""
done

behaviour "a probe that succeeded is remembered"
clear_journal
expect_exit 0 "$host" compute compute compute
expect_in_journal 1 '^helper enumerate'
expect_in_journal 1 '^helper open'
expect_in_journal 3 '^host open'

behaviour "one that failed is tried again"
for step in load enumerate open; do
    touch "$scratch/once"
    expect_exit 0 env MOCK_FAULT="$step:crash" MOCK_FAULT_ONCE="$scratch/once" \
        "$host" compute compute
    expect_broken SIGSEGV
    expect_out '^computed on mock:0'
done

behaviour "the probe works, and leaves nothing behind, whatever the host does about SIGCHLD"
for step in ignore-sigchld handle-sigchld; do
    # LeakSanitizer waits for a child of its own, which such a host takes from it.
    ASAN_OPTIONS=detect_leaks=0 expect_exit 0 "$host" "$step" compute-without-trace
    expect_out '^computed on mock:0'
    ASAN_OPTIONS=detect_leaks=0 expect_survival open crash "$step"
done

behaviour "it works in a host that has closed its standard streams"
expect_exit 0 "$host" compute-without-streams
expect_out '^computed on mock:0'

behaviour "what a driver prints or forks there neither stalls it nor reaches the host"
for action in chatter daemon; do
    expect_exit 0 env MOCK_FAULT="enumerate:$action" "$host" compute-without-trace
    expect_out '^computed on mock:0'
    expect_not_out 'much to say'
    expect_no_err
done

behaviour "a helper that is missing, cannot be spawned or gives no reply is named in the report"
mkdir "$scratch/lib"
cp -a "${library%.so*}".so* "${library%/*}/keel" "$scratch/lib"
export LD_LIBRARY_PATH=$scratch/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
helper=$scratch/lib/keel/keel-probe
rm "$helper"
expect_exit 0 "$host" compute-without-trace
expect_broken 'helper .*/keel-probe cannot be run: No such file.*probe_in_process'
printf '#!/bin/sh\nexit 0\n' >"$helper"
expect_exit 0 "$host" compute-without-trace
expect_broken 'keel-probe cannot be run: Permission denied'
chmod +x "$helper"
expect_exit 0 "$host" compute-without-trace
expect_broken 'keel-probe cannot be run: it exited with status 0'

behaviour "probe_in_process does without it"
clear_journal
expect_exit 0 "$host" compute-in-process
expect_out '^computed on mock:0'
expect_in_journal 0 '^helper'
expect_no_err
