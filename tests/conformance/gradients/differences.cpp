#include "conformance/gradients/differences.hpp"

#include <keel/keel.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>

namespace keel::reference {
namespace {

using Numbers = std::vector<double>;

// Multiples of the golden ratio, which are spread evenly and never meet.
Numbers spread(const Shape& shape, std::size_t salt, double low = -1, double high = 1) {
    Numbers values(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double turns =
            (static_cast<double>(i * (i + 3)) + static_cast<double>(salt) * 0.37 + 1) *
            0.6180339887498949;
        values[i] = low + (high - low) * (turns - std::floor(turns));
    }
    return values;
}

double dot(const Numbers& a, const Array& b) {
    return std::inner_product(a.begin(), a.end(), b.to_vector<double>().begin(), 0.0);
}

std::string first_mismatch(const Formula& formula, const Arrays& inputs) {
    constexpr double step = 1e-6;
    const auto [value, pullback] = vjp(formula, inputs);
    const Numbers weights = spread(value.shape(), 100);
    const Arrays gradients = pullback(asarray(weights, value.shape()));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Shape shape = inputs[i].shape();
        if (gradients[i].shape() != shape || gradients[i].dtype() != float64) {
            return words("gradient", i, "is", gradients[i].dtype(), gradients[i].shape());
        }
        const Numbers direction = spread(shape, 200 + i);
        const auto moved_by = [&](double distance) {
            Numbers values = inputs[i].to_vector<double>();
            for (std::size_t k = 0; k < values.size(); ++k) values[k] += distance * direction[k];
            Arrays moved = inputs;
            moved[i] = asarray(values, shape);
            return dot(weights, formula(moved));
        };
        const double expected = (moved_by(step) - moved_by(-step)) / (2 * step);
        const double actual = dot(direction, gradients[i]);
        if (!(std::abs(actual - expected) <= 1e-6 * (1 + std::abs(expected)))) {
            return words("along input", i, "the slope is", actual, "and not", expected);
        }
    }
    return {};
}

}  // namespace

Arrays scattered(const std::vector<Shape>& shapes, double low, double high) {
    Arrays arrays;
    for (const Shape& shape : shapes)
        arrays.push_back(asarray(spread(shape, arrays.size(), low, high), shape));
    return arrays;
}

void check_gradient(const std::string& name, const Formula& formula, const Arrays& inputs,
                    Location location) {
    check_no_problem(first_mismatch(formula, inputs), name, location);
    if (is_sampling()) return;
    // The cotangent depends on the inputs too, so that linear steps have something to show.
    const Formula slopes = [&](const Arrays& x) {
        const auto [value, pullback] = vjp(formula, x);
        Arrays flat;
        for (const Array& gradient : pullback(sin(value))) flat.push_back(ravel(gradient));
        return concat(flat);
    };
    check_no_problem(first_mismatch(slopes, inputs), name + ", twice", location);
}

}  // namespace keel::reference
