// Prices a European call by simulating paths of the share price, and checks the result against the
// Black-Scholes formula.

#include <keel/keel.hpp>

#include <cmath>
#include <exception>
#include <iostream>
#include <numbers>

namespace {

constexpr double spot = 100;
constexpr double strike = 105;
constexpr double rate = 0.03;
constexpr double volatility = 0.25;
constexpr double years = 2;

constexpr int paths = 500'000;
constexpr int steps = 24;

// Each path's discounted payoff. The random numbers are drawn inside the kernels that use them.
keel::Array simulate(keel::random::Key key) {
    const double dt = years / steps;
    const double drift = (rate - volatility * volatility / 2) * dt;
    keel::Array price = keel::full({paths}, spot, keel::float32);
    for (const keel::random::Key step : keel::random::split(key, steps)) {
        const keel::Array shock = keel::random::normal(step, {paths}, keel::float32);
        price *= keel::exp(drift + volatility * std::sqrt(dt) * shock);
    }
    return std::exp(-rate * years) * keel::maximum(price - strike, 0);
}

double black_scholes() {
    const auto normal_cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    const double spread = volatility * std::sqrt(years);
    const double d = (std::log(spot / strike) + rate * years) / spread + spread / 2;
    return spot * normal_cdf(d) - strike * std::exp(-rate * years) * normal_cdf(d - spread);
}

}  // namespace

int main() {
    try {
        const keel::Array payoffs = simulate(2024);
        const auto price = keel::mean(payoffs).item<double>();
        const double standard_error =
            keel::std(payoffs, {}, {.correction = 1}).item<double>() / std::sqrt(paths);
        std::cout << "Monte Carlo: " << price << " ± " << standard_error << '\n'
                  << "Black-Scholes: " << black_scholes() << '\n';
        if (std::abs(price - black_scholes()) < 4 * standard_error) return 0;
        std::cerr << "option_pricing: the two are over four standard errors apart\n";
    } catch (const std::exception& error) {
        std::cerr << "option_pricing: " << error.what() << '\n';
    }
    return 1;
}
