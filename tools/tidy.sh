#!/usr/bin/env bash
# Usage: tools/tidy.sh BUILD_FOLDER [FILE.cpp...]
#
# Runs clang-tidy on each way that the build compiles each file, by default all of them. A clean
# result is remembered under a hash of all that decides it, in KEEL_TIDY_CACHE or the user's cache.
set -euo pipefail

export root cache tidy=clang-tidy-22 tidy_version
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${KEEL_TIDY_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/keel-tidy}
tidy_version=$($tidy --version | grep -i version && sha256sum <"$(command -v $tidy)")

# Hashes the tool, its settings, the flags, and the file with every header that it reads. The
# clone's own path is left out, so that clones share results.
fingerprint() {
    local compiler=$1 file=$2 flags=("${@:3}") rule text
    rule=$("$compiler" "${flags[@]}" -M -MT target "$file") || return
    rule=${rule#target:}
    text=$(
        printf '%s\n' "$tidy_version" "${flags[@]}" &&
            $tidy --dump-config "$file" -- | grep -v '^User:' &&
            xargs sha256sum "$root/tools/tidy.sh" <<<"${rule//\\$'\n'/}"
    ) || return
    sha256sum <<<"${text//"$root"/}" | cut -d ' ' -f 1
}

# Takes a file and its compile command, as shell words. CMake's paths are all absolute.
tidy_entry() {
    local words file compiler flags=() options=() key output
    eval "words=($1)"
    file=${words[0]} compiler=${words[1]}
    set -- "${words[@]:2}"
    # Version 19 takes its header filter from the working directory's rules, not from the file's.
    cd "$root"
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

    key=$(fingerprint "$compiler" "$file" "${flags[@]}") || return 1
    if [[ ! -e $cache/$key ]]; then
        echo "$tidy ${file#"$root"/}" >&2
        if ! output=$($tidy --quiet "${options[@]}" "$file" -- "${flags[@]}" \
            -Wno-unknown-warning-option 2>&1); then
            echo "$output"
            return 1
        fi
    fi
    touch "$cache/$key"
}
export -f fingerprint tidy_entry

database=${1:?usage: tools/tidy.sh BUILD_FOLDER [FILE.cpp...]}/compile_commands.json
if (($# > 1)); then
    mapfile -t files < <(realpath "${@:2}")
else
    mapfile -t files < <(find "$root" -name '*.cpp' -print -o \( -path "$root/build*" -o \
        -path "$root/.*" \) -prune)
fi

unbuilt=$(jq -r '($ARGS.positional - map(.file))[]' "$database" --args "${files[@]}")
if [[ -n $unbuilt ]]; then
    printf 'tidy.sh: no target compiles these, so they cannot be checked:\n%s\n' "$unbuilt" >&2
    exit 1
fi

mkdir -p "$cache"
find "$cache" -type f -regextype posix-extended -regex '.*/[0-9a-f]{64}' -mtime +30 -delete
# shellcheck disable=SC2016
jq -r '.[] | select(.file | IN($ARGS.positional[])) | @sh "\(.file) " + .command' \
    "$database" --args "${files[@]}" |
    xargs --delimiter='\n' --max-args=1 --max-procs="${KEEL_TIDY_JOBS:-$(nproc)}" \
        bash -euo pipefail -c 'tidy_entry "$1"' tidy_entry || exit 1
