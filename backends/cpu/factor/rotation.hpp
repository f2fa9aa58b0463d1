#pragma once

#include "backends/cpu/loops/factor_loops.hpp"

#include <cmath>
#include <cstdint>

namespace keel::cpu::factor {

inline void turn_pairs(Turn turn, double* x, double* y, std::int64_t count) noexcept {
    for (std::int64_t i = 0; i < count; ++i) {
        const double first = turn.cosine * x[i] + turn.sine * y[i];
        y[i] = turn.cosine * y[i] - turn.sine * x[i];
        x[i] = first;
    }
}

/// Takes (x, y), neither of which is huge, to (length, 0).
struct Rotation {
    Rotation(double x, double y) noexcept {
        // Iterations wait for each rotation in turn, and hypot() takes twice as long.
        const double squares = x * x + y * y;
        length = squares > 1e-280 ? std::sqrt(squares) : std::hypot(x, y);
        if (length > 1e-290) turn = {x / length, y / length};
    }

    void apply(double& x, double& y) const noexcept { turn_pairs(turn, &x, &y, 1); }

    /// The turn with less error in its length. Near a power of two, the root above rounds down more
    /// often than up, and a vector that is rotated thousands of times would grow.
    Turn unit_turn() const noexcept {
        const double lack = (1 - turn.cosine * turn.cosine - turn.sine * turn.sine) / 2;
        return {turn.cosine + lack * turn.cosine, turn.sine + lack * turn.sine};
    }

    double length;
    Turn turn;
};

/// The vectors that follow an iteration's rotations.
class Rotatable {
public:
    Rotatable() = default;
    Rotatable(const Rotatable&) = delete;
    Rotatable& operator=(const Rotatable&) = delete;
    virtual ~Rotatable() = default;

    /// Turns each pair of an element of column `i` and one of column `j`.
    virtual void rotate(std::int64_t i, std::int64_t j, Turn turn) = 0;
};

}  // namespace keel::cpu::factor
