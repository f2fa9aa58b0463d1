# shellcheck shell=bash disable=SC2154
# Fails each driver call of driver_faults.cpp's job in turn. The script that sources this defines
# `use_failure N`, for a machine on which call N fails, and `calls_made`, `expect_clean` and `trace`,
# for the last run.

# Usage: sweep PROGRAM STEP. Only every STEPth call is failed.
sweep() {
    local first last call ending
    local -A endings=([right]=0 [recovered]=0 [lost]=0)
    # The first run fills the kernel cache, which changes the calls.
    for _ in cold warm; do
        use_failure 1000000
        expect_exit 0 "$1"
        expect_out '^right$'
    done
    last=$(calls_made)
    use_failure 1000000
    expect_exit 0 "$1" open
    # Closing makes calls too, so this begins within the job, and ends with its last release.
    first=$(($(calls_made) / 2))
    ((last > first + 100)) || fail "the job made only $((last - first)) calls"

    for ((call = first; call <= last; call += $2)); do
        use_failure $call
        echo -n "$call "
        expect_exit 0 "$1" && ending=${out##*$'\n'}
        ((++endings[$ending]))
        grep -q '^failed ' "$trace" || fail "call $call was never made"
        expect_clean
    done
    echo "of $last: ${endings[right]} right, ${endings[recovered]} recovered, ${endings[lost]} lost"
    ((endings[recovered] + endings[lost] > 0)) || fail "no failure was noticed"
}
