#!/usr/bin/env bash
# Holds the headers against the standard, and the manual against the headers.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
cd "$source_folder/runtime/include/keel"

# Prints the functions of the headers that <keel/keel.hpp> includes, but for those that match $1.
declarations() {
    sed -n 's|^#include <keel/\(.*\)>$|\1|p' keel.hpp | grep -Evx "($1)\.hpp" |
        xargs awk -f "$source_folder/tests/docs/declarations.awk" | sort -u
}

# Prints the rows of tables in the page $1 that have the function $2 in their column $3.
rows_naming() {
    grep -E "^(\|[^|]*){$3}\`$2[\`(]" "$source_folder/docs/$1" ||
        fail "$2 is missing from the tables of docs/$1" >&2
}

behaviour "all 135 main, 25 linalg and 14 fft functions of the standard are declared"
standard=$(grep -v '^#' "$source_folder/tests/docs/standard.txt" | xargs -n 1 | sort -u)
counts=$(for prefix in '[^:]*$' linalg:: fft::; do grep -c "^$prefix" <<<"$standard"; done | xargs)
[[ $counts == "135 25 14" ]] || fail "standard.txt has $counts names"
missing=$(declarations '' | cut -d ' ' -f 1 | sort -u | comm -13 - <(echo "$standard"))
[[ -z $missing ]] || fail "these are not declared: $missing"

behaviour "the reference has every function, in a row that names its options"
while read -r name options; do
    rows=$(rows_naming reference.md "$name" 1)
    # A session's options have a page of their own.
    if [[ $name == list_devices ]]; then continue; fi
    for option in $options; do
        grep -Eq "[{ ]\.${option}[ ,}]" <<<"$rows" || fail "the reference lacks $name's .$option"
    done
done < <(declarations '')

behaviour "the table of what runs where has every function that is about arrays"
while read -r name _; do
    rows_naming native.md "$name" 2 >/dev/null
done < <(declarations 'log|profiler|session|version')
