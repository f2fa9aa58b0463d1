#!/usr/bin/env bash
# Usage: archives.sh CMAKE COMPILER BUILD_FOLDER VERSION
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/package/first_program.sh
source "$(dirname "$0")/first_program.sh"
cmake=$1 compiler=$2 build=$3 version=$4
forget_keel_settings
hide_gpus
command -v dpkg-shlibdeps >/dev/null || skip "dpkg-dev is not installed"
cd "$scratch"
expect_exit 0 "${cmake%/*}/cpack" --config "$build/CPackConfig.cmake" -B made

# Builds and runs the first program against the tree $1.
expect_usable() {
    local app=$1.app
    cp -r "$source_folder/tests/package/installed" "$app"
    cp "$source_folder/examples/first_program.cpp" "$app"
    expect_exit 0 "$cmake" -S "$app" -B "$app/build" -G Ninja -DCMAKE_CXX_COMPILER="$compiler" \
        -DCMAKE_PREFIX_PATH="$1"
    expect_exit 0 "$cmake" --build "$app/build" --verbose
    expect_out "$1/lib.*/libkeel"
    expect_first_program "$app/build/app"
    expect_exit 0 env -u LD_LIBRARY_PATH "$1/bin/keel" --version
    expect_out "^keel $version$"
}

behaviour "the first program runs against the tarball"
tar --extract --file made/keel-"$version"-*.tar.gz
expect_usable "$scratch"/keel-"$version"-*

behaviour "and against the .deb"
dpkg-deb --extract made/keel_"$version"_*.deb deb
expect_usable "$scratch/deb/usr"

behaviour "the .deb depends on Keel's libraries, and on no GPU driver and no MPI"
expect_exit 0 dpkg-deb --field made/keel_"$version"_*.deb Depends
for library in tbb sleef fmt minizip; do expect_out "lib$library"; done
! grep -Eiq 'mpi|cuda|nvidia|opencl|clblast' <<<"$out" || fail "it depends on too much"
