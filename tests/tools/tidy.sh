#!/usr/bin/env bash
# Usage: tidy.sh COMPILER
#
# Runs tools/tidy.sh, with the project's rules, on a tree of one source file and one header.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
compiler=$1
command -v clang-tidy-22 >/dev/null || skip "clang-tidy-22 is not installed"
export KEEL_TIDY_CACHE=$scratch/cache

# Makes a new tree, at a new path, whose source is compiled with the given flags.
enter_clone() {
    cd "$(mktemp -d -p "$scratch")"
    mkdir tools kernels
    cp "$source_folder/.clang-tidy" .
    cp "$source_folder/tools/tidy.sh" tools
    echo 'inline int answer = 0;' >kernels/a.hpp
    printf '#include "kernels/a.hpp"\n#ifdef BAD\ninline int BadName = 0;\n#endif\n' >kernels/a.cpp
    jq -n --arg directory "$scratch" --arg file "$PWD/kernels/a.cpp" \
        --arg command "$compiler -std=c++20 -I$PWD $* -o a.o -c $PWD/kernels/a.cpp" \
        '[$ARGS.named]' >compile_commands.json
}

behaviour "a clean file is checked once, whichever clone it is in"
enter_clone
expect_exit 0 tools/tidy.sh .
expect_err 'kernels/a\.cpp'
enter_clone
expect_exit 0 tools/tidy.sh .
expect_no_err

behaviour "a change to a header is checked, and a finding is never remembered as clean"
echo 'inline int BadName = 0;' >>kernels/a.hpp
for _ in 1 2; do
    expect_exit 1 tools/tidy.sh .
    expect_out 'a\.hpp.*BadName'
done

behaviour "a change to the flags is checked"
enter_clone -DBAD
expect_exit 1 tools/tidy.sh .
expect_out 'a\.cpp.*BadName'

behaviour "a change to the rules is checked"
enter_clone
sed -i 's/VariableCase: lower_case/VariableCase: UPPER_CASE/' .clang-tidy
expect_exit 1 tools/tidy.sh .
expect_out 'answer'

behaviour "files that are compiled together are checked together, by the analyser too"
enter_united_clone() {
    enter_clone
    mkdir -p build/Unity
    echo 'int main() { return 0; }' >kernels/b.cpp
    printf '#include "%s"\n' "$PWD"/kernels/{a,b}.cpp >build/Unity/unit.cxx
    sed -i 's|kernels/a\.cpp|build/Unity/unit.cxx|g' compile_commands.json
}
enter_united_clone
expect_exit 0 tools/tidy.sh .
expect_err ' 2 from kernels/a\.cpp'
enter_united_clone
expect_exit 0 tools/tidy.sh .
expect_no_err
echo 'inline int BadName(int n) { const int none = 0; return n / none; }' >>kernels/b.cpp
expect_exit 1 tools/tidy.sh . kernels/b.cpp
expect_out 'b\.cpp.*identifier-naming'
expect_out 'b\.cpp.*clang-analyzer-core.DivideZero'

behaviour "a source file that no target compiles is an error"
enter_clone
touch kernels/forgotten.cpp
expect_exit 1 tools/tidy.sh .
expect_err 'forgotten\.cpp'
