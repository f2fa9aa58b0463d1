#include "backends/cpu/factor/iterations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace keel::cpu::factor {
namespace {

// The rows from `first` to `last`, both included, which no zero beside the diagonal separates.
class TridiagonalStretch {
public:
    TridiagonalStretch(std::span<double> diagonal, std::span<double> beside,
                       std::int64_t last) noexcept
        : d_(diagonal), e_(beside), first_(last), last_(last), size_(std::abs(diagonal[last])) {
        while (first_ > 0 && e_[first_ - 1] != 0) {
            --first_;
            const double row = std::max(std::abs(d_[first_]), std::abs(e_[first_]));
            size_ = std::max(size_, row);
        }
    }

    // Cuts the stretch wherever that changes it by no more than rounding does.
    bool split() noexcept {
        const double negligible = std::max(size_ * std::numeric_limits<double>::epsilon(), 1e-150);
        bool is_split = false;
        for (std::int64_t k = first_; k < last_; ++k) {
            if (std::abs(e_[k]) > negligible) continue;
            e_[k] = 0;
            is_split = true;
        }
        return is_split;
    }

    // One QR step, in which a bulge is chased down the diagonal.
    void sweep(Rotatable& vectors) {
        double upper = d_[first_];
        double side = e_[first_];
        double kept = upper - shift();
        double bulge = side;
        for (std::int64_t k = first_; k < last_; ++k) {
            const Rotation rotation(kept, bulge);
            const auto [cosine, sine] = rotation.turn;
            if (k > first_) e_[k - 1] = rotation.length;
            const double moved = sine * (d_[k + 1] - upper) + cosine * (2 * side);
            d_[k] = upper + sine * moved;
            upper = d_[k + 1] - sine * moved;
            kept = cosine * moved - side;
            if (k + 1 < last_) {
                bulge = sine * e_[k + 1];
                side = cosine * e_[k + 1];
            }
            vectors.rotate(k, k + 1, rotation.unit_turn());
        }
        d_[last_] = upper;
        e_[last_ - 1] = kept;
    }

private:
    // Wilkinson's: the eigenvalue of the last 2 × 2 that is nearer to its last element.
    double shift() const noexcept {
        const double side = e_[last_ - 1];
        const double gap = (d_[last_ - 1] - d_[last_]) / 2;
        return d_[last_] - side * (side / (gap + std::copysign(std::hypot(gap, side), gap)));
    }

    std::span<double> d_;
    std::span<double> e_;
    std::int64_t first_;
    std::int64_t last_;
    double size_;
};

}  // namespace

bool diagonalise_tridiagonal(std::span<double> diagonal, std::span<double> beside,
                             Rotatable& vectors) {
    // About two are needed for each value.
    std::int64_t sweeps_left = 60 * std::ssize(diagonal);
    for (std::int64_t last = std::ssize(beside); last > 0;) {
        if (beside[last - 1] == 0) {
            --last;
        } else if (TridiagonalStretch stretch(diagonal, beside, last); !stretch.split()) {
            if (--sweeps_left < 0) return false;
            stretch.sweep(vectors);
        }
    }
    return true;
}

}  // namespace keel::cpu::factor
