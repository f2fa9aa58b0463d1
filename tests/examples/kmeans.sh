#!/usr/bin/env bash
# Usage: kmeans.sh KMEANS_PROGRAM generated|formats|scipy_archive|fashion_mnist|generated_on_pocl|fashion_mnist_on_pocl
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
kmeans=$1
forget_keel_settings
hide_gpus

generated() {
    behaviour "without a file, it finds the ten clusters that it generated"
    expect_exit 0 "$kmeans"
    expect_out 'selected'
    # The inertia is a sum of 3,200,000 squared unit normals, whose standard deviation is 2,530.
    expect_near "$(sed -n 's/^inertia: //p' <<<"$out")" 3.2e6 1e4
    expect_out '^sizes:( 10000){10}$'
    expect_no_err

    behaviour "the result does not depend on the number of threads"
    local result
    result=$(grep -E '^(inertia|sizes):' <<<"$out")
    expect_exit 0 env KEEL_THREADS=1 "$kmeans"
    [[ $(grep -E '^(inertia|sizes):' <<<"$out") == "$result" ]] || fail "expected $result"

    behaviour "a file that is missing, or is not what it is called, is an error that names it"
    expect_exit 1 "$kmeans" "$scratch/missing.npy"
    expect_err 'missing\.npy'
    echo "1, 2, 3" >"$scratch/text.npy"
    expect_exit 1 "$kmeans" "$scratch/text.npy"
    expect_err 'text\.npy'
}

# Twenty points in ten pairs, each at a distance of 1 from its pair's mean.
formats() {
    local points=({10..100..10} {12..102..10}) data
    expect_ten_pairs() {
        expect_exit 0 "$kmeans" "$@"
        expect_near "$(sed -n 's/^inertia: //p' <<<"$out")" 20 1e-3
        expect_out '^sizes:( 2){10}$'
    }

    behaviour "it takes a table of text"
    { echo "x,y" && printf '%s,0\n' "${points[@]}"; } >"$scratch/points.csv"
    expect_ten_pairs "$scratch/points.csv"
    echo "1,nan" >>"$scratch/points.csv"
    expect_exit 1 "$kmeans" "$scratch/points.csv"
    expect_err 'points\.csv.*NaN'

    behaviour "of an archive it takes the largest member, and says so, or the one that is named"
    data=$(printf '\\x%02x' {1..10} "${points[@]}")
    printf '\xf8\0\0\0\0\0\0\0%-248s%b' '{
        "few": {"dtype": "U8", "shape": [10], "data_offsets": [0, 10]},
        "many": {"dtype": "U8", "shape": [20, 1, 1], "data_offsets": [10, 30]}}' "$data" \
        >"$scratch/points.safetensors"
    expect_ten_pairs "$scratch/points.safetensors"
    expect_out 'using the member "many"'
    expect_exit 0 "$kmeans" "$scratch/points.safetensors" few
    expect_out '^sizes:( 1){10}$'
    expect_exit 1 "$kmeans" "$scratch/points.safetensors" other
    expect_err 'no member "other".*"few", "many"'
}

scipy_archive() {
    [[ -n ${KEEL_TEST_DATA:-} ]] || skip "KEEL_TEST_DATA is not set"
    behaviour "members of a .npz that Keel cannot hold are passed over"
    expect_exit 0 "$kmeans" "$KEEL_TEST_DATA/numpy-files/fftpack-test.npz"
    expect_out '^256 points of 1 features'
    expect_err '__header__.*strings'
}

fashion_mnist() {
    [[ -n ${KEEL_TEST_DATA:-} ]] || skip "KEEL_TEST_DATA is not set"
    for level in $(supported_levels); do
        behaviour "4,000 Fashion-MNIST images give NumPy's inertia and sizes, with $level"
        expect_exit 0 env KEEL_CPU_ISA="$level" "$kmeans" \
            "$KEEL_TEST_DATA/kmeans/fashion-mnist-4000.npy"
        expect_out 'selected'
        expect_near "$(sed -n 's/^inertia: //p' <<<"$out")" 8.362049e9 1e3
        expect_out '^sizes: 514 373 358 438 416 276 538 165 466 456$'
        expect_no_err
    done
}

# Runs the program on each device, with these arguments.
expect_same_on_pocl() {
    use_pocl
    local sizes inertia
    expect_exit 0 env KEEL_DEVICE=cpu "$kmeans" "$@"
    sizes=$(grep '^sizes:' <<<"$out")
    inertia=$(sed -n 's/^inertia: //p' <<<"$out")
    expect_exit 0 env KEEL_DEVICE=opencl "$kmeans" "$@"
    expect_out 'opencl:0.*selected'
    expect_out "^$sizes$"
    # The centres come from matmul, whose order of additions is the device's own.
    expect_near "$(sed -n 's/^inertia: //p' <<<"$out")" "$inertia" \
        "$(LC_ALL=C awk -v x="$inertia" 'BEGIN { print x * 1e-6 }')"
    expect_out '^[1-9][0-9]+ kernels ran, 0 of them by fallback to the CPU$'
    expect_no_err
}

generated_on_pocl() {
    behaviour "PoCL finds the CPU's clusters in the generated points, with no fallback"
    expect_same_on_pocl
}

fashion_mnist_on_pocl() {
    [[ -n ${KEEL_TEST_DATA:-} ]] || skip "KEEL_TEST_DATA is not set"
    behaviour "PoCL finds the CPU's clusters in 4,000 Fashion-MNIST images, with no fallback"
    expect_same_on_pocl "$KEEL_TEST_DATA/kmeans/fashion-mnist-4000.npy"
}

"$2"
