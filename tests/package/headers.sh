#!/usr/bin/env bash
# Usage: headers.sh COMPILER
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
compiler=$1
cd "$source_folder/runtime/include"

for header in keel/*.hpp; do
    # Each of these is for the users of another library, and nothing else includes it.
    if [[ $header == keel/eigen.hpp || $header == keel/distributed.hpp ]]; then continue; fi
    behaviour "<$header> compiles alone, without a warning, and reads no third party's header"
    echo "#include <$header>" >"$scratch/alone.cpp"
    expect_exit 0 "$compiler" -std=c++20 -I. -Wall -Wextra -Wpedantic -Wshadow -Wconversion \
        -Werror -fsyntax-only -H "$scratch/alone.cpp"
    expect_err "^\. \./$header$"
    ! grep -Ei '/(eigen3?|tbb|fmt|nlohmann|minizip|xbyak|CLI|CL)/|/(sleef|cuda|mpi)[^/]*$' \
        <<<"$err" || fail "it includes the above"
done
