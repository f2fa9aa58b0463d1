#!/usr/bin/env bash
# Usage: exit.sh LEAVER
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
forget_keel_settings

behaviour "a process exits with work pending, and with threads still computing"
for _ in {1..20}; do
    expect_exit 0 timeout 60 "$1"
    expect_no_err
done
