#include "ops/fft/transform.hpp"

#include "array/handle.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "dispatch/fourier.hpp"
#include "ops/custom_rule.hpp"
#include "ops/fft/decomposition.hpp"
#include "ops/parts.hpp"
#include "ops/primitives.hpp"

#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

#include <utility>
#include <vector>

namespace keel::fft {
namespace {

using kernels::Routine;

// Cuts the last axis, or pads it with zeros.
Array resized(const Array& x, std::int64_t length) {
    const Shape& shape = x.shape();
    if (length == shape.back()) return x;
    if (length < shape.back()) return at_axis(x, shape.size() - 1, slice(length));
    std::vector<Padding> widths(shape.size(), {0, 0});
    widths.back() = {0, length - shape.back()};
    return pad(x, widths);
}

Routine routine_for(const Transform& transform) noexcept {
    switch (transform.symmetry) {
        case Symmetry::RealInput: return Routine::RealFourier;
        case Symmetry::RealOutput: return Routine::InverseRealFourier;
        case Symmetry::None: break;
    }
    return transform.direction == Direction::Forward ? Routine::Fourier : Routine::InverseFourier;
}

Array transform_in_kernel(const Transform& transform, const Array& x, std::int64_t length) {
    const auto launch = [&](const Array& input) {
        Result<NodeRef> result = graph::fourier(routine_for(transform), length, transform.divisor,
                                                node_of(transform.function, input));
        if (!result) throw Error(in_context(transform.function, result.status()));
        return to_array(*std::move(result));
    };
    // Each real routine has one direction, and conjugating the complex side gives the other.
    const bool is_forward = transform.direction == Direction::Forward;
    if (transform.symmetry == Symmetry::RealInput && !is_forward) return conj(launch(x));
    if (transform.symmetry == Symmetry::RealOutput && is_forward) return launch(conj(x));
    return launch(x);
}

Array transformed(const Transform& transform, const Array& x, std::int64_t length) {
    const std::int64_t taken = transform.symmetry == Symmetry::RealOutput ? length / 2 + 1 : length;
    Shape shape = x.shape();
    shape.back() = length;
    check_shape(transform.function, shape);
    const Array input = resized(x, taken);
    if (input.size() > 0 &&
        graph::has_fourier_kernel(routine_for(transform), node_of(transform.function, input))) {
        return transform_in_kernel(transform, input, length);
    }
    const Array rows =
        transform_in_maps(transform, reshape(input, {input.size() / taken, taken}), length);
    shape.back() = rows.shape(1);
    if (transform.divisor == 1) return reshape(rows, shape);
    return on_parts(reshape(rows, shape),
                    [&](const Array& part) { return part / transform.divisor; });
}

}  // namespace

Array transform_rows(const Transform& transform, const Array& x, std::int64_t length) {
    return without_rule(transformed(transform, as_constant(x), length), {x}, transform.function);
}

}  // namespace keel::fft
