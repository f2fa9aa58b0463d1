#pragma once

#include "benchmarks/formulas.hpp"

#include <cmath>
#include <cstdint>

// The programs' constants, as compare/formulas.py has them.

namespace keel::compare {

namespace formulas = bench::formulas;

inline constexpr float layer_norm_epsilon = 1e-5F;
inline constexpr double diffusion = 0.2;
inline constexpr float option_spot = 100;
inline constexpr float option_strike = 105;
inline constexpr double converged = 1e-20;
inline constexpr float softening = 0.01F;
inline constexpr float time_step = 0.01F;

/// The mean and the standard deviation of one step in the logarithm of the share's price.
struct PriceStep {
    explicit PriceStep(std::int64_t steps)
        : drift((formulas::rate - formulas::volatility * formulas::volatility / 2) / steps),
          spread(formulas::volatility / std::sqrt(steps)) {}

    float drift;
    float spread;
};

}  // namespace keel::compare
