#!/usr/bin/env bash
# Runs tools/check_includes.sh on a small tree, adding one include at a time.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

# Makes a tree with a header in each layer, in which the file $1 includes $2.
plant() {
    rm -rf "$scratch/tree"
    local file
    for file in runtime/{base,device,dispatch,session,array,ops,io,cli}/x.hpp kernels/x.hpp \
        runtime/include/keel/{status,stats,session,array,keel}.hpp \
        backends/{cpu,cuda}/x.hpp "$1"; do
        mkdir -p "$scratch/tree/${file%/*}"
        touch "$scratch/tree/$file"
    done
    printf '#pragma once\n#include %s\n' "$2" >"$scratch/tree/$1"
}

allows() {
    plant "$1" "$2"
    expect_exit 0 "$source_folder/tools/check_includes.sh" "$scratch/tree"
}

refuses() {
    plant "$1" "$2"
    expect_exit 1 "$source_folder/tools/check_includes.sh" "$scratch/tree"
    expect_out "^$1:.*$3"
}

behaviour "a layer may include the one below it, and not the one above"
layers=(runtime/base kernels runtime/{device,dispatch,session,array,ops,io})
for ((i = 1; i < ${#layers[@]}; ++i)); do
    lower=${layers[i - 1]} upper=${layers[i]}
    allows "$upper/a.cpp" "\"${lower#runtime/}/x.hpp\""
    refuses "$lower/a.cpp" "\"${upper#runtime/}/x.hpp\"" "2: .*${upper#runtime/} is above"
done

behaviour "another spelling of the path hides nothing"
refuses runtime/base/a.cpp '"../ops/x.hpp"' "ops is above base"
refuses runtime/base/a.cpp '<runtime/ops/x.hpp>' "ops is above base"

behaviour "public headers belong to layers"
allows runtime/device/a.cpp '<keel/stats.hpp>'
refuses runtime/dispatch/a.cpp '<keel/session.hpp>' "session is above dispatch"
refuses runtime/include/keel/status.hpp '<keel/array.hpp>' "array is above base"
refuses runtime/cli/a.cpp '<keel/keel.hpp>' "umbrella is above cli"

behaviour "a public header includes only public and standard ones"
allows runtime/include/keel/array.hpp '<string_view>'
refuses runtime/include/keel/array.hpp '"base/x.hpp"' "no inner one"
refuses runtime/include/keel/array.hpp '<Eigen/Core>' "only Keel's and the standard library's"

behaviour "a new public header or folder must be given a layer"
refuses runtime/include/keel/unheard_of.hpp '<vector>' "belongs to no layer"
refuses runtime/sorting/a.cpp '<vector>' "belongs to no layer"

behaviour "a backend sees itself, device, kernels and base"
allows backends/cpu/loops/a.cpp '"backends/cpu/x.hpp"'
allows backends/cpu/a.cpp '"device/x.hpp"'
refuses backends/cpu/a.cpp '"dispatch/x.hpp"' "a backend sees only"
refuses backends/cpu/a.cpp '<keel/array.hpp>' "a backend sees only"
refuses backends/cuda/a.cpp '"backends/cpu/x.hpp"' "may include a backend"

behaviour "one file names the backends, and one file names oneTBB"
allows runtime/session/backends.cpp '"backends/cpu/x.hpp"'
refuses runtime/session/a.cpp '"backends/cpu/x.hpp"' "may include a backend"
allows backends/cpu/helper_threads.cpp '<oneapi/tbb/task_arena.h>'
refuses backends/cpu/a.cpp '<tbb/task_arena.h>' "may include oneTBB"

behaviour "libkeel knows neither MPI nor the library that is built on it"
allows runtime/distributed/a.cpp '<mpi.h>'
refuses runtime/session/a.cpp '<mpi.h>' "may include MPI"
refuses runtime/include/keel/keel.hpp '<mpi.h>' "may include MPI"
