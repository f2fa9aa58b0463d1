#!/usr/bin/env bash
# Usage: train.sh MPIEXEC TRAIN DISTRIBUTED_TRAIN
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/distributed/launcher.sh
source "$(dirname "$0")/launcher.sh"

# 258 images of 4 x 4, so the last batch has nothing for two of four ranks. No byte is 0.
for set in train t10k; do
    {
        printf '\0\0\x08\x03\0\0\x01\x02\0\0\0\x04\0\0\0\x04'
        LC_ALL=C awk 'BEGIN { for (i = 0; i < 258 * 16; ++i) {
            noise = (noise * 75 + 74) % 65537
            printf "%c", 1 + noise % 60 + (i % 16 == int(i / 16) % 9 ? 190 : 0) } }'
    } | gzip >"$scratch/$set-images-idx3-ubyte.gz"
    {
        printf '\0\0\x08\x01\0\0\x01\x02'
        LC_ALL=C awk 'BEGIN { for (i = 0; i < 258; ++i) printf "%c", 1 + i % 9 }'
    } | gzip >"$scratch/$set-labels-idx1-ubyte.gz"
done
flags=(--data "$scratch" --epochs 3 --seed 5)

loss_in() {
    sed -En "s/^epoch $1: loss ([0-9.]+),.*/\1/p" <<<"$out"
}

expect_exit 0 "$2" "${flags[@]}"
losses=("$(loss_in 1)" "$(loss_in 2)" "$(loss_in 3)")
for ranks in 1 2 4; do
    behaviour "$ranks ranks have the losses of the program for one process"
    expect_exit 0 job -n "$ranks" "$3" "${flags[@]}"
    for epoch in 1 2 3; do expect_near "$(loss_in "$epoch")" "${losses[epoch - 1]}" 1e-5; done
done
