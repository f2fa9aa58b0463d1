#!/usr/bin/env bash
# Usage: tools/fuzz.sh BUILD_FOLDER SECONDS [PARSER...]
#
# Fuzzes each parser for that long, under a cap on memory. What has been learnt, each log, and any
# input that fails stay in BUILD_FOLDER/corpus.
set -euo pipefail
export build=${1:?usage: tools/fuzz.sh BUILD_FOLDER SECONDS [PARSER...]} seconds=$2
parsers=("${@:3}")
((${#parsers[@]} > 0)) || parsers=(npy npz safetensors csv einsum devices)

fuzz() {
    local corpus=$build/corpus/$1
    mkdir -p "$corpus"
    if ! KEEL_FUZZ_PARSER=$1 ASAN_OPTIONS=quarantine_size_mb=64 "$build/lib/keel_fuzz" \
        -max_total_time="$seconds" -max_len=4096 -timeout=20 -rss_limit_mb=1024 \
        -malloc_limit_mb=128 -artifact_prefix="$corpus-" "$corpus" >"$corpus.log" 2>&1; then
        echo "$1: FAILED"
        grep -Ev '^(#[0-9]+\s|\s+NEW_FUNC)' "$corpus.log" | tail -n 60
        return 1
    fi
    echo "$1: $(tail -n 1 "$corpus.log")"
}
export -f fuzz

# shellcheck disable=SC2016
printf '%s\n' "${parsers[@]}" |
    xargs --max-args=1 --max-procs="${KEEL_FUZZ_JOBS:-$(nproc)}" bash -c 'fuzz "$1"' fuzz || exit 1
