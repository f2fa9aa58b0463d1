#pragma once

#include "backends/cpu/loops/fft_loops.hpp"

#include <cstdint>
#include <vector>

namespace keel::cpu::fft {

/// The roots of unity of one order, each within about half an ULP of double, from tables that grow
/// as the order's square root. Quarter turns are exact.
class Roots {
public:
    explicit Roots(std::int64_t order);

    /// exp(-2πi · power / order), for a power from 0 to the order.
    template <typename T>
    Complex<T> at(std::int64_t power) const noexcept {
        const Complex<double> root = in_double(power);
        return {static_cast<T>(root.real), static_cast<T>(root.imag)};
    }

private:
    struct Anchor {
        Complex<double> rounded;
        Complex<double> rest;
    };

    Complex<double> in_double(std::int64_t power) const noexcept;

    // Angles count in steps of a quarter turn over the order, and go up to an eighth of a turn.
    std::int64_t order_;
    int shift_;
    std::vector<Anchor> anchors_;           // exp(i · angle), every 2^shift_ steps
    std::vector<Complex<double>> offsets_;  // exp(i · angle) - 1, for the steps in between
};

}  // namespace keel::cpu::fft
