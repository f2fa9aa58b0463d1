#!/usr/bin/env bash
# Usage: tools/tidy.sh BUILD_FOLDER [FILE.cpp...]
#
# Runs clang-tidy on each way that the build compiles each file, by default all of them. Files that
# are compiled together are checked together. A clean result is remembered under a hash of all that
# decides it, in KEEL_TIDY_CACHE or the user's cache.
set -euo pipefail

export root cache work tidy=clang-tidy-22 tidy_version
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${KEEL_TIDY_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/keel-tidy}
tidy_version=$($tidy --version | grep -i version && sha256sum <"$(command -v $tidy)")

# Prints the files that a unit of the build is made of, which is often just itself.
members_of() {
    if [[ $1 == */Unity/* ]]; then sed -n 's/^#include "\(.*\)"$/\1/p' "$1"; else echo "$1"; fi
}

# Hashes the tool, its settings, the flags, and every file that the unit reads. The clone's own path
# is left out, so that clones share results.
fingerprint() {
    local settings=$1 compiler=$2 unit=$3 flags=("${@:4}") rule text
    rule=$("$compiler" "${flags[@]}" -M -MT target "$unit") || return
    rule=${rule#target:}
    if [[ $unit == */Unity/* ]]; then rule=${rule/"$unit"/}; fi
    text=$(
        printf '%s\n' "$tidy_version" "${flags[@]}" && grep -v '^User:' "$settings" &&
            xargs sha256sum "$root/tools/tidy.sh" <<<"${rule//\\$'\n'/}"
    ) || return
    sha256sum <<<"${text//"$root"/}" | cut -d ' ' -f 1
}

# Takes a unit and its compile command, as shell words. CMake's paths are all absolute.
tidy_entry() {
    local words unit compiler members flags=() options=() folder key output
    eval "words=($1)"
    unit=${words[0]} compiler=${words[1]}
    set -- "${words[@]:2}"
    while (($# > 0)); do
        case $1 in
            -o | -c) shift ;;
            -Werror) ;;
            *) flags+=("$1") ;;
        esac
        shift
    done
    # The analyser is most of the cost, and it sees the same loops in their baseline build.
    if [[ ${flags[*]} == *-mavx* ]]; then options+=('--checks=-clang-analyzer-*'); fi

    mapfile -t members < <(members_of "$unit")
    folder=$(mktemp -d -p "$work")
    # It refuses some of the options that it prints itself.
    $tidy --dump-config "${members[0]}" -- | grep -v HungarianPrefix >"$folder/settings"
    key=$(fingerprint "$folder/settings" "$compiler" "$unit" "${flags[@]}") || return 1
    if [[ ! -e $cache/$key ]]; then
        if [[ $unit == */Unity/* ]]; then
            # Only under this name does the analyser look into the files that a unit includes.
            unit=$folder/UnifiedSource.cpp
            printf '#include "%s"  // NOLINT(bugprone-suspicious-include)\n' "${members[@]}" >"$unit"
        fi
        if ! output=$($tidy --quiet --config-file="$folder/settings" "${options[@]}" "$unit" -- \
            "${flags[@]}" -Wno-unknown-warning-option 2>&1); then
            echo "$output"
            return 1
        fi
        echo "$tidy: $SECONDS s for ${#members[@]} from ${members[0]#"$root"/}" >&2
    fi
    touch "$cache/$key"
}
export -f members_of fingerprint tidy_entry

database=${1:?usage: tools/tidy.sh BUILD_FOLDER [FILE.cpp...]}/compile_commands.json
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if (($# > 1)); then
    realpath "${@:2}"
else
    find "$root" -name '*.cpp' -print -o \( -path "$root/build*" -o -path "$root/.*" \) -prune
fi >"$work/wanted"

units=()
: >"$work/built"
while read -r unit; do
    if members_of "$unit" | grep -Fxf "$work/wanted" >>"$work/built"; then units+=("$unit"); fi
done < <(jq -r 'map(.file) | unique[]' "$database")
if unbuilt=$(grep -vFxf "$work/built" "$work/wanted"); then
    printf 'tidy.sh: no target compiles these, so they cannot be checked:\n%s\n' "$unbuilt" >&2
    exit 1
fi

mkdir -p "$cache"
find "$cache" -type f -regextype posix-extended -regex '.*/[0-9a-f]{64}' -mtime +30 -delete
# shellcheck disable=SC2016
jq -r '.[] | select(.file | IN($ARGS.positional[])) | @sh "\(.file) " + .command' \
    "$database" --args "${units[@]}" |
    xargs --delimiter='\n' --max-args=1 --max-procs="${KEEL_TIDY_JOBS:-$(nproc)}" \
        bash -euo pipefail -c 'tidy_entry "$1"' tidy_entry || exit 1
