#!/usr/bin/env bash
# Usage: lifetime.sh MPIEXEC APPLICATION LIBKEEL
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"
application=$2 job_seconds=120

behaviour "libkeel does not link MPI"
expect_exit 0 ldd "$3"
expect_count 0 'libmpi' "$out"

behaviour "without a launcher the group is of one, and no other program is needed"
expect_exit 0 env -i "$application" world sum
expect_out '^rank 0: sum 1$'
expect_no_err

behaviour "Keel initialises MPI once, and finalises it at exit and no sooner"
expect_exit 0 job -n 2 "$application" world sum drop world sum drop finalised
expect_count 4 ': sum 3$' "$out"
expect_count 2 'finalised 0$' "$out"
expect_no_err

behaviour "the application's own MPI is neither initialised again nor finalised"
expect_exit 0 job -n 2 "$application" init world sum drop finalised finalise
expect_count 2 'finalised 0$' "$out"
expect_no_err

behaviour "the application may finalise MPI while a group lives, whoever initialised it"
for start in init ""; do
    expect_exit 0 job -n 2 "$application" $start world sum finalise try sum try world
    expect_count 2 'all_reduce: MPI has been finalised' "$out"
    expect_count 2 'Group: MPI has been finalised' "$out"
    expect_no_err
done

behaviour "a communicator before MPI_Init is an error"
expect_exit 1 "$application" duplicate
expect_err 'MPI has not been initialised.*Group::world'

behaviour "a forked child that exits leaves the job alone"
expect_exit 0 job -n 2 "$application" world fork sum
expect_count 2 ': sum 3$' "$out"

behaviour "when a rank ends early, the others' collective says so"
for ending in "" exit finalise; do
    expect_exit 0 job -n 2 "$application" world try sum try sum : -n 1 "$application" world $ending
    expect_count 4 'all_reduce: rank 2 has left the group' "$out"
    expect_no_err
done

behaviour "when a rank fails while another waits for its array or for a new group, the job ends"
expect_failed_job -n 1 "$application" world receive : -n 1 "$application" world fail
expect_out 'rank 1: failed on purpose'
expect_failed_job -n 1 "$application" world drop world : -n 1 "$application" world fail
expect_out 'rank 1: failed on purpose'

behaviour "a rank that cannot have the device that it demands fails all, with its reason"
expect_exit 0 job -n 1 "$application" try world : \
    -n 1 env KEEL_DEVICE=nothing "$application" try world
expect_count 2 'Group: on rank 1: KEEL_DEVICE="nothing" cannot be met' "$out"

behaviour "an array that nobody receives is a warning, not a hang"
expect_exit 0 job -n 1 "$application" world : -n 1 "$application" world send
expect_count 1 'keel: warning: a group has ended, and 1 of its arrays was never received' "$err"

behaviour "the launcher of another MPI is an error, not so many jobs of one"
# Each MPI reads its own launcher's variable, and gives up if that stands alone.
foreign=OMPI_COMM_WORLD_SIZE
if "$mpiexec" --version | grep -Eq 'Open ?(MPI|RTE)'; then foreign=PMI_SIZE; fi
expect_exit 1 env "$foreign=4" "$application" world
expect_err "$foreign says that 4 processes were started, but MPI finds this one alone"
