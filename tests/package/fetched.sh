#!/usr/bin/env bash
# Usage: fetched.sh CMAKE COMPILER configure|build
#
# The parent project sets no build type, and compiles with -ffast-math. It leaves out all that is
# optional, and compiles each file apart, which shows that none leans on its neighbour's includes.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/package/first_program.sh
source "$(dirname "$0")/first_program.sh"
cmake=$1 compiler=$2 extent=$3
forget_keel_settings
hide_gpus
unset CMAKE_BUILD_TYPE CXXFLAGS "${!GIT_@}"

# A repository of its own, so that what is tested is the working tree, committed or not.
mkdir "$scratch/keel"
cp -r "$source_folder"/{CMakeLists.txt,backends,benchmarks,cmake,examples,kernels,runtime,tests} \
    "$scratch/keel"
git=(env GIT_CONFIG_GLOBAL=/dev/null git -C "$scratch/keel" -c user.name=test -c user.email=)
"${git[@]}" init --quiet --initial-branch=main
"${git[@]}" add .
"${git[@]}" commit --quiet --message=Keel

cp -r "$source_folder/tests/package/fetched" "$scratch/app"
cp "$source_folder/examples/first_program.cpp" "$scratch/app"
cd "$scratch/app"
expect_exit 0 "$cmake" -S . -B build -G Ninja -DCMAKE_CXX_COMPILER="$compiler" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DURL="file://$scratch/keel" -DKEEL_UNITY_BATCH=1 \
    -DKEEL_BUILD_{CUDA,OPENCL,DISTRIBUTED}=OFF
expect_no_err

behaviour "the parent's build type stays unset"
expect_exit 0 grep -x 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt

expect_exit 0 cat build/compile_commands.json
behaviour "the parent's program gets none of Keel's flags"
expect_json '[.[] | select(.file | endswith("app/first_program.cpp")).command |
    test(" -(O|W|D|m|ffp|fno|fvis)|eigen")] == [false]'

behaviour "Keel's tests, benchmarks and examples are left out"
expect_json 'all(.file | test("keel-src/(tests|benchmarks|examples)/") | not)'

behaviour "the library is optimised, with exact arithmetic, and its warnings are not errors"
expect_json '[.[] | select(.file | test("keel-src/(backends|kernels|runtime/(?!cli))")).command] |
    length > 0 and all(test(" -O3 ") and (test("-Werror") | not) and
        test("-ffast-math.* -fno-fast-math.* -ffp-contract=off"))'

[[ $extent == build ]] || exit 0
behaviour "building only the parent's program also builds the CPU modules"
expect_exit 0 "$cmake" --build build --target app
expect_first_program build/app
