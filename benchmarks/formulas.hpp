#pragma once

#include <array>
#include <cmath>
#include <cstddef>

// Each chain is written once. T is keel::Array for Keel, a packet for the hand-written loop, and
// double for the reference, so all three do the same operations in the same order.

namespace keel::bench::formulas {

using std::erf;
using std::exp;
using std::fma;
using std::log;
using std::sqrt;
using std::tanh;

inline constexpr double gelu_scale = 0.7978845608028654;
inline constexpr double gelu_cubic = 0.044715;
inline constexpr double rate = 0.02;
inline constexpr double volatility = 0.3;
/// Of the exponential's Taylor polynomial, from the tenth power down.
inline constexpr std::array coefficients{1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
                                         1.0 / 720,     1.0 / 120,    1.0 / 24,    1.0 / 6,
                                         1.0 / 2,       1.0,          1.0};

template <typename T>
T arithmetic(const T& a, const T& b, const T& c, const T& d, const T& e) {
    return a * b + c * d - e;
}

template <typename T>
T gelu(const T& x) {
    return 0.5 * x * (1.0 + tanh(gelu_scale * (x + gelu_cubic * x * x * x)));
}

template <typename T>
T normal_cdf(const T& x) {
    return 0.5 * (1.0 + erf(x * 0.7071067811865476));
}

/// The price of a European call.
template <typename T>
T black_scholes(const T& spot, const T& strike, const T& years) {
    const T spread = volatility * sqrt(years);
    const T d1 = (log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
    const T d2 = d1 - spread;
    return spot * normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d2);
}

template <typename T>
T horner(const T& x) {
    T value = fma(x, coefficients[0], coefficients[1]);
    for (std::size_t k = 2; k < coefficients.size(); ++k) value = fma(value, x, coefficients[k]);
    return value;
}

template <typename T>
T stencil(const T& north, const T& south, const T& west, const T& east, const T& centre) {
    return 0.2 * (north + south + west + east + centre);
}

}  // namespace keel::bench::formulas
