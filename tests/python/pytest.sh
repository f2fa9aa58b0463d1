#!/usr/bin/env bash
# Usage: pytest.sh PYTHON PACKAGE_FOLDER cpu|oclgrind ARGUMENTS...
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
forget_keel_settings
export PYTHONPATH=$2 PYTHONDONTWRITEBYTECODE=1 OCLGRIND_LOG=$scratch/log

if [[ $3 == oclgrind ]]; then
    use_oclgrind
    export KEEL_DEVICE=opencl KEEL_TEST_EXAMPLES=4 KEEL_TEST_SAMPLE=1
else
    export KEEL_DEVICE=cpu KEEL_CACHE_DIR=$KEEL_TEST_CACHE/keel POCL_CACHE_DIR=$KEEL_TEST_CACHE/pocl
fi
cd "$source_folder"
"$1" -m pytest --quiet "${@:4}"
[[ ! -s $OCLGRIND_LOG ]] || fail "Oclgrind's log is not empty: $(head -n 40 "$OCLGRIND_LOG")"
