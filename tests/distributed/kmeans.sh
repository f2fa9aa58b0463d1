#!/usr/bin/env bash
# Usage: kmeans.sh MPIEXEC KMEANS DISTRIBUTED_KMEANS cpu|opencl
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"
single=$2 sharded=$3 first_device=$4
if [[ $first_device == opencl ]]; then use_pocl; fi

# Runs both programs with these arguments, the second on 1, 2 and 4 ranks.
expect_same_clusters() {
    local sizes inertia ranks command devices
    expect_exit 0 "$single" "$@"
    sizes=$(grep '^sizes:' <<<"$out")
    inertia=$(sed -n 's/^inertia: //p' <<<"$out")
    for ranks in 1 2 4; do
        command=(-n 1 env "KEEL_DEVICE=$first_device" "$sharded" "$@")
        devices=("$first_device:0")
        if ((ranks > 1)); then command+=(: -n $((ranks - 1)) "$sharded" "$@"); fi
        while ((${#devices[@]} < ranks)); do devices+=(cpu:0); done
        expect_exit 0 job "${command[@]}"
        expect_devices "${devices[@]}"
        expect_out "^$sizes$"
        expect_near "$(sed -n 's/^inertia: //p' <<<"$out")" "$inertia" \
            "$(LC_ALL=C awk -v x="$inertia" 'BEGIN { print x * 1e-6 }')"
        expect_no_err
    done
}

behaviour "shards of generated points give one process's clusters, with rank 0 on $first_device"
expect_same_clusters

behaviour "a file that rank 0 cannot open ends every rank with a reason"
expect_failed_job -n 2 "$sharded" "$scratch/missing.npy"
expect_out 'missing\.npy'
expect_out 'broadcast: rank 0 has left the group'

[[ -n ${KEEL_TEST_DATA:-} ]] || skip "KEEL_TEST_DATA is not set"
behaviour "so do shards of 4,000 Fashion-MNIST images"
expect_same_clusters "$KEEL_TEST_DATA/kmeans/fashion-mnist-4000.npy"
expect_out '^sizes: 514 373 358 438 416 276 538 165 466 456$'
