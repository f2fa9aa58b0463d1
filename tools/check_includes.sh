#!/usr/bin/env bash
# Usage: tools/check_includes.sh [SOURCE_FOLDER]
#
# Checks that the library's includes point one way, and prints each one that does not.
set -euo pipefail
cd "${1:-$(dirname "${BASH_SOURCE[0]}")/..}"

# A layer may include itself and any of a lower rank.
declare -A rank=(
    [base]=0 [kernels]=1 [device]=2 [dispatch]=3 [session]=4 [array]=5 [ops]=6 [io]=7 [cli]=7
    [interop]=7 [gradients]=8 [nn]=9 [umbrella]=10 [distributed]=11
)
declare -A public_headers=(
    [base]="export version status half dtype shape scalar log host_view"
    [kernels]="kernel"
    [device]="device_info stats native_stream backend"
    [session]="session report profiler"
    [array]="array index evaluation"
    [ops]="host_data creation elementwise operators reduction manipulation matmul random
        dtype_info indexing searching sorting cumulative statistics fft linalg"
    [io]="io"
    [interop]="dlpack buffers native eigen"
    [gradients]="gradients"
    [nn]="nn"
    [umbrella]="keel"
    [distributed]="distributed"
)
backend_registry=runtime/session/backends.cpp
tbb_door=backends/cpu/helper_threads.cpp

declare -A public_layer
for name in "${!public_headers[@]}"; do
    for header in ${public_headers[$name]}; do
        public_layer[runtime/include/keel/$header.hpp]=$name
    done
done

# Prints a key of `rank`, backends/NAME, or nothing.
layer_of() {
    if [[ $1 == runtime/include/* ]]; then
        echo "${public_layer[$1]:-}"
    elif [[ $1 =~ ^(backends/[^/]+|kernels)/ ]]; then
        echo "${BASH_REMATCH[1]}"
    elif [[ $1 =~ ^runtime/([^/]+)/ && -v rank[${BASH_REMATCH[1]}] ]]; then
        echo "${BASH_REMATCH[1]}"
    fi
}

# Prints nothing if the file $1, in layer $2, may include the project's file $3; else the reason.
judge_own_header() {
    local file=$1 from=$2 header=$3 to
    to=$(layer_of "$header")
    if [[ -z $to ]]; then
        echo "it belongs to no layer"
    elif [[ $file == runtime/include/* && $header != runtime/include/* ]]; then
        echo "a public header may include no inner one"
    elif [[ $to == backends/* ]]; then
        [[ $from == "$to" || $file == "$backend_registry" ]] ||
            echo "only $backend_registry may include a backend"
    elif [[ $from == backends/* ]]; then
        ((rank[$to] <= rank[device])) || echo "a backend sees only device, kernels and base"
    elif ((rank[$to] > rank[$from])); then
        echo "$to is above $from"
    fi
}

# The same for what stands between the quotes or angle brackets of an #include.
judge() {
    local file=$1 from=$2 name=$3 folder
    for folder in "${file%/*}/" runtime/include/ runtime/ ""; do
        if [[ -f $folder$name ]]; then
            local header=$folder$name
            if [[ $name == *./* ]]; then header=$(realpath --relative-to=. "$header"); fi
            judge_own_header "$file" "$from" "$header"
            return
        fi
    done
    if [[ $name == keel/* ]]; then
        echo "there is no such public header"
    elif [[ $name == mpi.h ]]; then
        [[ $from == distributed ]] || echo "only distributed may include MPI"
    elif [[ $file == runtime/include/keel/eigen.hpp && $name == Eigen/* ]]; then
        return
    elif [[ $file == runtime/include/* && ! $name =~ ^[a-z_]+$ ]]; then
        echo "a public header may include only Keel's and the standard library's"
    elif [[ $name =~ ^(oneapi/)?tbb[/.] && $file != "$tbb_door" ]]; then
        echo "only $tbb_door may include oneTBB"
    fi
}

check_file() {
    local file=$1 layer lines line reason number=0
    local directive='^[[:space:]]*#[[:space:]]*include[[:space:]]*["<]([^">]+)'
    layer=$(layer_of "$file")
    if [[ -z $layer ]]; then
        echo "$file: belongs to no layer; give it one in tools/check_includes.sh"
        return
    fi
    mapfile -t lines <"$file"
    for line in "${lines[@]}"; do
        number=$((number + 1))
        [[ $line == *include* && $line =~ $directive ]] || continue
        local name=${BASH_REMATCH[1]}
        reason=$(judge "$file" "$layer" "$name")
        [[ -z $reason ]] || echo "$file:$number: includes $name: $reason"
    done
}

findings=$(find runtime kernels backends -type f -regextype posix-extended \
    -regex '.*\.(h|hpp|inc|c|cpp|cu|cuh)' | sort | while IFS= read -r file; do
    check_file "$file"
done)
if [[ -n $findings ]]; then
    echo "$findings"
    exit 1
fi
