#pragma once

#include "backends/cpu/factor/matrix.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

// Scaling by powers of two, which is exact, to keep squares and products within range.

namespace keel::cpu::factor {

inline double scaled(double x, int exponent) noexcept {
    // Where the power is a normal number, multiplying by it gives the same much sooner.
    constexpr int bias = 1023;
    if (exponent <= -bias || exponent > bias) return std::ldexp(x, exponent);
    return x * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + bias) << 52);
}
inline Complex scaled(Complex x, int exponent) noexcept {
    return {scaled(x.real(), exponent), scaled(x.imag(), exponent)};
}

template <typename T>
bool is_finite(T x) noexcept {
    return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

template <typename T>
double greatest_part(T x) noexcept {
    return std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
}

/// Brings the greatest part into [1, 2), and returns the exponent that undoes it. If an element
/// is not finite, it changes and returns nothing.
template <typename T>
std::optional<int> normalise(std::span<T> elements) noexcept {
    double greatest = 0;
    for (const T x : elements) {
        if (!is_finite(x)) return std::nullopt;
        greatest = std::max(greatest, greatest_part(x));
    }
    const int exponent = greatest == 0 ? 0 : std::ilogb(greatest);
    for (T& x : elements) x = scaled(x, -exponent);
    return exponent;
}

}  // namespace keel::cpu::factor
