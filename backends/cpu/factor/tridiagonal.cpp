#include "backends/cpu/factor/iterations.hpp"
#include "backends/cpu/factor/stretch.hpp"

#include <cmath>

namespace keel::cpu::factor {
namespace {

class TridiagonalStretch : Stretch {
public:
    using Stretch::split_beside;
    using Stretch::Stretch;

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
};

}  // namespace

bool diagonalise_tridiagonal(std::span<double> diagonal, std::span<double> beside,
                             Rotatable& vectors) {
    // About two are needed for each value.
    std::int64_t sweeps_left = 60 * std::ssize(diagonal);
    for (std::int64_t last = std::ssize(beside); last > 0;) {
        if (beside[last - 1] == 0) {
            --last;
        } else if (TridiagonalStretch stretch(diagonal, beside, last); !stretch.split_beside()) {
            if (--sweeps_left < 0) return false;
            stretch.sweep(vectors);
        }
    }
    return true;
}

}  // namespace keel::cpu::factor
