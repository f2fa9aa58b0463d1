#!/usr/bin/env bash
# Usage: suite.sh MPIEXEC PROGRAM TEST_SPEC alone|tcp|opencl|RANKS
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"
suite=("$2" "$3" --order decl --warn NoAssertions)

case $4 in
    alone) ranks=1 command=("${suite[@]}") ;;
    tcp) ranks=2 command=(job -n 2 env "OMPI_MCA_btl=self,tcp" "${suite[@]}") ;;
    opencl)
        use_oclgrind
        ranks=2 command=(job -n 1 env KEEL_DEVICE=opencl "${suite[@]}" : -n 1 "${suite[@]}")
        ;;
    *) ranks=$4 command=(job -n "$4" "${suite[@]}") ;;
esac
export KEEL_TEST_RANKS=$ranks
expect_exit 0 "${command[@]}"
expect_count "$ranks" 'All tests passed' "$out"
expect_no_err
