#include "backends/cpu/fft/roots.hpp"

#include <bit>
#include <cmath>
#include <cstdlib>
#include <numbers>

namespace keel::cpu::fft {

Roots::Roots(std::int64_t order)
    : order_(order),
      shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order / 2)) / 2)) {
    const long double step = std::numbers::pi_v<long double> / 2 / static_cast<long double>(order);
    const std::int64_t gap = std::int64_t{1} << shift_;
    for (std::int64_t steps = 0; steps <= order / 2; steps += gap) {
        const long double cosine = std::cos(step * steps);
        const long double sine = std::sin(step * steps);
        const Complex<double> rounded{static_cast<double>(cosine), static_cast<double>(sine)};
        anchors_.push_back({rounded,
                            {static_cast<double>(cosine - rounded.real),
                             static_cast<double>(sine - rounded.imag)}});
    }
    for (std::int64_t steps = 0; steps < gap; ++steps) {
        offsets_.push_back({static_cast<double>(std::cos(step * steps) - 1),
                            static_cast<double>(std::sin(step * steps))});
    }
}

Complex<double> Roots::in_double(std::int64_t power) const noexcept {
    const std::int64_t quarters = (8 * power + order_) / (2 * order_);
    const std::int64_t rest = 4 * power - quarters * order_;
    const std::int64_t steps = std::abs(rest);
    const auto& [anchor, lost] = anchors_[steps >> shift_];
    const Complex<double>& offset = offsets_[steps & (std::ssize(offsets_) - 1)];
    // What is added to the anchor is small, so only the last rounding counts.
    const double cosine =
        anchor.real + (lost.real + (anchor.real * offset.real - anchor.imag * offset.imag));
    const double height =
        anchor.imag + (lost.imag + (anchor.imag * offset.real + anchor.real * offset.imag));
    const double sine = rest < 0 ? -height : height;
    switch (quarters % 4) {
        case 0: return {cosine, -sine};
        case 1: return {-sine, -cosine};
        case 2: return {-cosine, sine};
        default: return {sine, cosine};
    }
}

}  // namespace keel::cpu::fft
