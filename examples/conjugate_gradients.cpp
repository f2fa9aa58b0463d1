// Solves Poisson's equation on a grid by conjugate gradients, without ever forming the matrix, and
// checks the solution by its residual.

#include <keel/keel.hpp>

#include <exception>
#include <iostream>

namespace {

constexpr int points = 128;
constexpr int most_iterations = 1000;
constexpr double tolerance = 1e-10;

// The matrix times `u`: minus the five-point Laplacian, with zeros beyond the edges.
keel::Array apply_matrix(const keel::Array& u) {
    const keel::Slice inner = keel::slice(1, -1);
    const keel::Slice before = keel::slice({}, -2);
    const keel::Slice after = keel::slice(2, {});
    const keel::Array padded = keel::pad(u, 1);
    return 4 * u - padded(before, inner) - padded(after, inner) - padded(inner, before) -
           padded(inner, after);
}

struct Solution {
    keel::Array x;
    int iterations;
};

Solution solve(const keel::Array& b) {
    keel::Array x = keel::zeros_like(b);
    keel::Array residual = b;
    keel::Array direction = b;
    keel::Array squared_norm = keel::sum(b * b);
    const keel::Array goal = tolerance * tolerance * squared_norm;

    int iterations = 0;
    // The comparison is the loop's only read, so the step lengths stay on the device.
    for (; iterations < most_iterations && squared_norm > goal; ++iterations) {
        const keel::Array image = apply_matrix(direction);
        const keel::Array step = squared_norm / keel::sum(direction * image);
        x += step * direction;
        residual -= step * image;
        const keel::Array previous = squared_norm;
        squared_norm = keel::sum(residual * residual);
        direction = residual + squared_norm / previous * direction;
    }
    return {x, iterations};
}

}  // namespace

int main() {
    try {
        const keel::Array b = keel::random::normal(1, {points, points});
        const auto [x, iterations] = solve(b);

        // Computed afresh, since rounding makes the solver's own residual drift from the true one.
        using keel::linalg::vector_norm;
        const auto residual = (vector_norm(b - apply_matrix(x)) / vector_norm(b)).item<double>();
        std::cout << b.size() << " unknowns, " << iterations << " iterations\n"
                  << "relative residual: " << residual << '\n';
        if (residual < 2 * tolerance) return 0;
        std::cerr << "conjugate_gradients: the residual is not below " << 2 * tolerance << '\n';
    } catch (const std::exception& error) {
        std::cerr << "conjugate_gradients: " << error.what() << '\n';
    }
    return 1;
}
