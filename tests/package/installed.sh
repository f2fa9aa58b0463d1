#!/usr/bin/env bash
# Usage: installed.sh CMAKE COMPILER BUILD_FOLDER BINDIR LIBDIR cpu|opencl
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
# shellcheck source=tests/package/first_program.sh
source "$(dirname "$0")/first_program.sh"
cmake=$1 compiler=$2 build=$3 bindir=$4 libdir=$5 device=$6
forget_keel_settings
hide_gpus
[[ $bindir != /* && $libdir != /* ]] || skip "this build installs to absolute folders"

prefix=$scratch/moved/keel
expect_exit 0 env -u DESTDIR "$cmake" --install "$build" --prefix "$scratch/first"
mkdir "$scratch/moved"
mv "$scratch/first" "$prefix"
cp -r "$source_folder/tests/package/installed" "$scratch/app"
cp "$source_folder/examples/first_program.cpp" "$scratch/app"
cd "$scratch/app"

build_with_pkg_config() {
    local flags
    export PKG_CONFIG_LIBDIR=$prefix/$libdir/pkgconfig PKG_CONFIG_PATH=
    expect_exit 0 pkg-config --cflags --libs keel
    read -ra flags <<<"$out"
    expect_exit 0 "$compiler" -std=c++20 -Wall -Wextra -Werror first_program.cpp "${flags[@]}" \
        -Wl,-rpath,"$(pkg-config --variable=libdir keel)" -o app
}

cpu() {
    behaviour "the package's files name neither the source, the build nor the first prefix"
    expect_exit 1 grep -rIF -e "$source_folder/" -e "$build/" -e "$scratch/first" "$prefix"

    behaviour "the moved keel program uses the moved library, and the best instruction set"
    expect_exit 0 env -u LD_LIBRARY_PATH LD_DEBUG=files "$prefix/$bindir/keel" devices --json
    expect_cpu_level "$(best_level)"
    expect_err "calling init: $prefix/.*libkeel"
    [[ $err != *"$build/"* ]] || fail "something was loaded from the build folder"

    behaviour "find_package works without the development files of Keel's dependencies"
    hidden=(-DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,Eigen3,MPI,PkgConfig,TBB,fmt,nlohmann_json}"=ON")
    expect_exit 0 "$cmake" -S . -B build -G Ninja -DCMAKE_CXX_COMPILER="$compiler" \
        -DCMAKE_PREFIX_PATH="$prefix" "${hidden[@]}"
    expect_exit 0 "$cmake" --build build --verbose
    expect_out "$prefix/$libdir/libkeel"
    ! grep -Eq '(lib|-l)(tbb|fmt|sleef|minizip)' <<<"$out" || fail "a private dependency is linked"
    expect_first_program build/app

    behaviour "pkg-config works with no other package's file"
    build_with_pkg_config
    expect_first_program ./app
}

opencl() {
    use_pocl
    behaviour "the moved library finds the moved plugin and probe helper"
    expect_exit 0 env -u LD_LIBRARY_PATH LD_DEBUG=files LD_DEBUG_OUTPUT="$scratch/loaded" \
        KEEL_DEVICE=opencl "$prefix/$bindir/keel" devices --json
    expect_json '.selected == "opencl:0"'
    expect_exit 0 grep -h -e 'calling init' -e 'initialize program' "$scratch"/loaded.*
    expect_out "calling init: $prefix/.*/keel-opencl\.so"
    expect_out "initialize program: .*keel-probe"
    [[ $out != *"$build/"* ]] || fail "something was loaded from the build folder"

    behaviour "the first program stays on the CPU, and then computes its means on PoCL"
    build_with_pkg_config
    expect_first_program ./app '^\[4\.66666[0-9]* +4\. *\]$'
}

"$device"
