#include "conformance/reference/scans.hpp"

#include <cstddef>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

template <typename T>
T combined(Running total, T a, T b) {
    return total == Running::Sum ? a + b : a * b;
}

/// The order that `scan_radix` states: each result is all earlier runs, and then its own run.
template <typename T>
std::vector<T> scanned(Running total, const std::vector<T>& row, bool inclusive) {
    constexpr std::size_t radix = 16;
    const T nothing = total == Running::Sum ? -T(0) : T(1);
    std::vector<T> result(row.size());
    std::vector<T> runs((row.size() + radix - 1) / radix, nothing);
    for (std::size_t i = 0; i < row.size(); ++i) {
        const T earlier = runs[i / radix];
        runs[i / radix] = combined(total, earlier, row[i]);
        result[i] = inclusive ? runs[i / radix] : earlier;
    }
    if (runs.size() <= 1) return result;
    const std::vector<T> before = scanned(total, runs, false);
    for (std::size_t i = 0; i < row.size(); ++i) {
        result[i] = combined(total, before[i / radix], result[i]);
    }
    return result;
}

/// Scans the real parts and the imaginary ones in T, and rounds them to the dtype.
template <typename T>
Lane scanned_parts(Running total, Lane lane, DType dtype) {
    std::vector<T> real(lane.size());
    std::vector<T> imaginary(lane.size());
    for (std::size_t i = 0; i < lane.size(); ++i) {
        real[i] = static_cast<T>(lane[i].real());
        imaginary[i] = static_cast<T>(lane[i].imag());
    }
    real = scanned(total, real, true);
    imaginary = scanned(total, imaginary, true);
    for (std::size_t i = 0; i < lane.size(); ++i) {
        lane[i] = {convert(real[i], float64, dtype), imaginary[i]};
    }
    return lane;
}

}  // namespace

Lane running(Running total, Lane lane, DType dtype) {
    if (is_complex(dtype) && total == Running::Product) return scanned(total, lane, true);
    if (part_dtype(dtype) == float64) return scanned_parts<double>(total, std::move(lane), dtype);
    if (is_inexact(dtype)) return scanned_parts<float>(total, std::move(lane), dtype);
    std::uint64_t bits = total == Running::Sum ? 0 : 1;
    for (Entry& entry : lane) {
        bits = combined(total, bits, to_bits(entry.real()));
        entry = from_bits(bits, dtype);
    }
    return lane;
}

}  // namespace keel::reference
