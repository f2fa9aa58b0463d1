# shellcheck shell=bash
# Starts jobs on this machine. Source it after checks.sh, in a script that takes MPIEXEC first.
# shellcheck source=tools/mpi.sh disable=SC2154
source "$source_folder/tools/mpi.sh"
keep_mpi_on_this_machine
forget_keel_settings
hide_gpus
mpiexec=$1

# A job that hangs ends with status 124.
job() {
    timeout --kill-after=10 "${job_seconds:-900}" "$mpiexec" --bind-to none "$@" </dev/null
}

# Expects $1 lines of the text $3 to match $2.
expect_count() {
    local found
    found=$(grep -Ec -- "$2" <<<"$3" || true)
    ((found == $1)) || fail "$found lines, not $1, match: $2"
}

# Expects the report on stdout to show these devices, rank by rank.
expect_devices() {
    local found
    found=$(awk '$1 == "rank" && $2 ~ /^[0-9]+$/ { print $4 }' <<<"$out" | xargs)
    [[ $found == "$*" ]] || fail "expected the devices $*"
}

# Runs a job that should fail and not hang. The launchers differ in their exit status.
expect_failed_job() {
    status=0
    out=$(job "$@" 2>&1) || status=$?
    ((status != 0 && status != 124 && status != 137)) || fail "expected the job to fail: $*"
}
