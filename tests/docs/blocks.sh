#!/usr/bin/env bash
# Usage: blocks.sh PROGRAM
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
forget_keel_settings
hide_gpus

behaviour "the manual's code runs, and prints what the pages show"
cd "$scratch"
expect_exit 0 "$1"
expect_no_err

behaviour "no block of it is left out"
cd "$source_folder"
while IFS=: read -r page line _; do
    expect_out "^$page:$line: passed$"
done < <(grep -Hnie '``` *c\(pp\|++\)' --exclude=distributed.md README.md docs/*.md)
