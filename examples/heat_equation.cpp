// Lets a square plate with cold edges cool, by explicit finite differences, and checks the result
// against the analytic solution: sin(πx) sin(πy) keeps its shape, and decays as exp(-2π²t).

#include <keel/keel.hpp>

#include <cmath>
#include <exception>
#include <iostream>
#include <numbers>

namespace {

using std::numbers::pi;

constexpr int points = 129;
constexpr int steps = 4000;
constexpr double dx = 1.0 / (points - 1);
constexpr double dt = 0.2 * dx * dx;  // Beyond a quarter of dx², the scheme is unstable.

keel::Array cool(keel::Array u) {
    const keel::Slice inner = keel::slice(1, -1);
    const keel::Slice before = keel::slice({}, -2);
    const keel::Slice after = keel::slice(2, {});
    for (int step = 0; step < steps; ++step) {
        const keel::Array neighbours =
            u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
        u.at(inner, inner) += dt / (dx * dx) * (neighbours - 4 * u(inner, inner));
    }
    return u;
}

}  // namespace

int main() {
    try {
        const keel::Array wave = keel::sin(pi * keel::linspace(0.0, 1.0, points));
        const keel::Array start = keel::linalg::outer(wave, wave);
        const keel::Array end = cool(start);

        const double decay = std::exp(-2 * pi * pi * steps * dt);
        const auto error = keel::max(keel::abs(end - decay * start)).item<double>();
        std::cout << "centre: " << end(points / 2, points / 2).item<double>() << '\n'
                  << "analytic: " << decay << '\n'
                  << "greatest error: " << error << '\n';
        // The scheme is of second order in dx.
        if (error < dx * dx) return 0;
        std::cerr << "heat_equation: the error is not below " << dx * dx << '\n';
    } catch (const std::exception& error) {
        std::cerr << "heat_equation: " << error.what() << '\n';
    }
    return 1;
}
