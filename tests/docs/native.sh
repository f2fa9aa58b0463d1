#!/usr/bin/env bash
# Usage: native.sh PROGRAM cpu|opencl
#        native.sh PROGRAM cuda TEST_DRIVER TOOLKIT MAJOR
#
# Compares what calls.cpp reports with that device's column in docs/native.md.
program=$1 device=$2
if [[ $device == cuda ]]; then
    # shellcheck source=tests/cuda/machine.sh
    source "$(dirname "$0")/../cuda/machine.sh" '' '' "${@:3}"
    untraced_machine gpu=990
else
    # shellcheck source=tests/support/checks.sh
    source "$(dirname "$0")/../support/checks.sh"
    # shellcheck source=tests/support/opencl.sh
    source "$source_folder/tests/support/opencl.sh"
    forget_keel_settings
fi
if [[ $device == opencl ]]; then
    use_oclgrind
    # Its time goes with the number of threads.
    export OCLGRIND_MAX_WGSIZE=16 OCLGRIND_NUM_THREADS=1
fi

behaviour "each entry of the table is called, and falls back on $device just where its column says"
cd "$scratch"
expect_exit 0 env KEEL_DEVICE="$device" "$program"
if [[ $device == cuda ]]; then expect_no_violation; fi

# An entry is a whole call, or else a function's name.
differences=$(awk -v device="$device" '
    FNR == NR {
        count = split($0, cells, / *\| */)
        if (cells[2] == "Family") {
            for (i = 1; i <= count; ++i) if (tolower(cells[i]) == device) column = i
        }
        if (column == 0 || count <= column) next
        gsub(/\*/, "", cells[column])
        count = split(cells[3], pieces, "`")
        for (i = 2; i < count; i += 2) promised[pieces[i]] = cells[column]
        next
    }
    {
        entry = call = substr($0, length($1) + 2)
        if (!(entry in promised)) gsub(/^keel::|\(.*/, "", entry)
        called[entry] = 1
        if (!(entry in promised)) print call ": not in the table"
        else if (promised[entry] != $1) print call ": " $1 ", and the table says " promised[entry]
    }
    END { for (entry in promised) if (!(entry in called)) print entry ": never called" }
' "$source_folder/docs/native.md" - <<<"$out")
out=''
[[ -z $differences ]] || fail "$differences"
