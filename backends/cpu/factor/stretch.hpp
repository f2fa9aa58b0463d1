#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace keel::cpu::factor {

/// The rows of a band, up to and including `last`, which no zero beside the diagonal separates.
class Stretch {
public:
    Stretch(std::span<double> diagonal, std::span<double> beside, std::int64_t last) noexcept
        : d_(diagonal), e_(beside), first_(last), last_(last), size_(std::abs(diagonal[last])) {
        while (first_ > 0 && e_[first_ - 1] != 0) {
            --first_;
            const double row = std::max(std::abs(d_[first_]), std::abs(e_[first_]));
            size_ = std::max(size_, row);
        }
    }

protected:
    /// The most by which rounding may change an element anyway.
    double negligible() const noexcept {
        return std::max(size_ * std::numeric_limits<double>::epsilon(), 1e-150);
    }

    /// Cuts the stretch at each negligible element beside the diagonal, and tells if there was one.
    bool split_beside() noexcept {
        const double limit = negligible();
        bool is_split = false;
        for (std::int64_t k = first_; k < last_; ++k) {
            if (std::abs(e_[k]) > limit) continue;
            e_[k] = 0;
            is_split = true;
        }
        return is_split;
    }

    std::span<double> d_;
    std::span<double> e_;
    std::int64_t first_;
    std::int64_t last_;
    double size_;
};

}  // namespace keel::cpu::factor
