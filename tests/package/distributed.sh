#!/usr/bin/env bash
# Usage: distributed.sh MPIEXEC CMAKE COMPILER MPICXX BUILD_FOLDER BINDIR LIBDIR
#
# Builds the program of docs/distributed.md against an installed Keel.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/../distributed/launcher.sh"
cmake=$2 compiler=$3 mpicxx=$4 build=$5 libdir=$7
[[ $6 != /* && $libdir != /* ]] || skip "this build installs to absolute folders"

prefix=$scratch/moved
expect_exit 0 env -u DESTDIR "$cmake" --install "$build" --prefix "$scratch/first"
mv "$scratch/first" "$prefix"
cp -r "$source_folder/tests/package/distributed" "$scratch/app"
cd "$scratch/app"

# Prints the page's first block in the language $1.
block() {
    awk -v start="\`\`\`$1" '$0 == start { inside = 1; next } inside && /^```/ { exit } inside' \
        "$source_folder/docs/distributed.md"
}
block cpp >app.cpp
expect_the_pages_output() {
    expect_exit 0 job -n 2 "$1"
    expect_devices cpu:0 cpu:0
    [[ $(grep -v '^rank' <<<"$out") == "$(block text | grep -v '^rank')" ]] ||
        fail "the page shows another output"
}

configure=("$cmake" -S . -G Ninja "-DCMAKE_CXX_COMPILER=$compiler" "-DCMAKE_PREFIX_PATH=$prefix")
behaviour "find_package gives the component, with the MPI that it was built with"
expect_exit 0 "${configure[@]}" -B build
expect_exit 0 "$cmake" --build build
expect_the_pages_output build/app

behaviour "without MPI, it says what the component lacks"
expect_exit 1 "${configure[@]}" -B lacking -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
expect_err 'distributed is missing: it needs MPI'

behaviour "pkg-config works with mpicxx"
export PKG_CONFIG_LIBDIR=$prefix/$libdir/pkgconfig PKG_CONFIG_PATH=
expect_exit 0 pkg-config --cflags --libs keel-distributed
read -ra flags <<<"$out"
expect_exit 0 "$mpicxx" -std=c++20 app.cpp "${flags[@]}" -Wl,-rpath,"$prefix/$libdir" -o app
expect_the_pages_output ./app
