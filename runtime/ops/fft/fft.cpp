#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "ops/fft/transform.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/fft.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace keel::fft {
namespace {

/// One axis to transform, and the length of the whole signal along it.
struct Step {
    std::size_t axis;
    std::int64_t length;
};

Array along_axis(const Transform& transform, const Array& x, Step step) {
    if (step.axis + 1 == x.shape().size()) return transform_rows(transform, x, step.length);
    return swapaxes(transform_rows(transform, swapaxes(x, step.axis, -1), step.length), step.axis,
                    -1);
}

double divisor_for(double points, Direction direction, Norm norm) noexcept {
    if (norm == Norm::Ortho) return std::sqrt(points);
    return (norm == Norm::Forward) == (direction == Direction::Forward) ? points : 1;
}

Step checked_step(const Transform& transform, const Shape& shape, std::int64_t axis,
                  std::optional<std::int64_t> given, bool is_last) {
    const std::size_t resolved = resolve_axis(transform.function, axis, shape);
    const bool is_half = is_last && transform.symmetry == Symmetry::RealOutput;
    const std::int64_t length =
        given.value_or(is_half ? 2 * (shape[resolved] - 1) : shape[resolved]);
    // Bluestein's method squares a place.
    if (length < 1 || length > UINT32_MAX) {
        fail(StatusCode::InvalidArgument,
             "{}: the length {} along axis {} of shape {} must be from 1 to {}", transform.function,
             length, resolved, shape, UINT32_MAX);
    }
    return {resolved, length};
}

Array run_steps(const Transform& transform, const Array& x, std::vector<Step> steps, Norm norm) {
    const bool is_real = transform.symmetry == Symmetry::RealInput;
    const DType given =
        required_dtype(transform.function, x, is_real ? Takes::Ordered : Takes::Anything);
    const DType whole = complex_dtype(inexact_dtype(given));
    Array result = astype(x, is_real ? real_dtype(whole) : whole);
    const std::size_t halved = steps.empty() ? 0 : steps.back().axis;
    // A real signal has to go first, and can only come out last.
    if (transform.symmetry != Symmetry::RealOutput) std::ranges::reverse(steps);
    double points = 1;
    for (const Step& step : steps) {
        points *= static_cast<double>(step.length);
        Transform one = transform;
        if (step.axis != halved) one.symmetry = Symmetry::None;
        if (&step == &steps.back()) one.divisor = divisor_for(points, transform.direction, norm);
        result = along_axis(one, result, step);
    }
    return result;
}

Array run(const Transform& transform, const Array& x, Axis axis, const Options& options) {
    const Shape& shape = node_of(transform.function, x).shape();
    return run_steps(transform, x, {checked_step(transform, shape, axis.value(), options.n, true)},
                     options.norm);
}

Array run(const Transform& transform, const Array& x, const Axes& axes, const NdOptions& options) {
    const Shape& shape = node_of(transform.function, x).shape();
    Dims chosen = axes.list();
    if (axes.all()) {
        const auto count =
            static_cast<std::int64_t>(std::min(options.s.value_or(shape).size(), shape.size()));
        for (std::int64_t axis = -count; axis < 0; ++axis) chosen.push_back(axis);
    }
    if (options.s && options.s->size() != chosen.size()) {
        fail(StatusCode::InvalidArgument, "{}: s is {}, and needs a length for each of the axes {}",
             transform.function, *options.s, chosen);
    }
    resolve_axes(transform.function, chosen, shape);
    if (chosen.empty() && transform.symmetry != Symmetry::None) {
        fail(StatusCode::InvalidArgument, "{}: needs one axis or more of shape {}",
             transform.function, shape);
    }
    std::vector<Step> steps;
    steps.reserve(chosen.size());
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        std::optional<std::int64_t> given;
        if (options.s) given = (*options.s)[i] == -1 ? shape[chosen[i]] : (*options.s)[i];
        steps.push_back(checked_step(transform, shape, chosen[i], given, i + 1 == chosen.size()));
    }
    return run_steps(transform, x, std::move(steps), options.norm);
}

Array frequencies(std::string_view function, std::int64_t n, bool is_half,
                  std::optional<DType> dtype, OptionalSession session, double d) {
    const DType type = checked_dtype(function, dtype.value_or(float64));
    if (!is_float(type)) fail(StatusCode::InvalidType, "{}: gives floats, not {}", function, type);
    if (n < 1 || d == 0 || !std::isfinite(d)) {
        fail(StatusCode::InvalidArgument,
             "{}: n is {} and d is {}, but n must be 1 or more, and d finite and not 0", function,
             n, d);
    }
    check_shape(function, {n});
    const Array place = arange(is_half ? n / 2 + 1 : n, int64, session);
    const Array cycles = is_half ? place : where(place < (n + 1) / 2, place, place - n);
    return astype(astype(cycles, widened(type)) * (1 / (static_cast<double>(n) * d)), type);
}

Array shifted(std::string_view function, const Array& x, const Axes& axes, std::int64_t sign) {
    const Shape& shape = node_of(function, x).shape();
    const AxisSet chosen = resolve_axes(function, axes, shape);
    Array result = x;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (chosen[axis]) result = roll(result, sign * (shape[axis] / 2), axis);
    }
    return result;
}

}  // namespace

Array fft(const Array& x, Axis axis, const Options& options) {
    return run({"fft", Direction::Forward}, x, axis, options);
}

Array ifft(const Array& x, Axis axis, const Options& options) {
    return run({"ifft", Direction::Inverse}, x, axis, options);
}

Array rfft(const Array& x, Axis axis, const Options& options) {
    return run({"rfft", Direction::Forward, Symmetry::RealInput}, x, axis, options);
}

Array irfft(const Array& x, Axis axis, const Options& options) {
    return run({"irfft", Direction::Inverse, Symmetry::RealOutput}, x, axis, options);
}

Array hfft(const Array& x, Axis axis, const Options& options) {
    return run({"hfft", Direction::Forward, Symmetry::RealOutput}, x, axis, options);
}

Array ihfft(const Array& x, Axis axis, const Options& options) {
    return run({"ihfft", Direction::Inverse, Symmetry::RealInput}, x, axis, options);
}

Array fftn(const Array& x, const Axes& axes, const NdOptions& options) {
    return run({"fftn", Direction::Forward}, x, axes, options);
}

Array ifftn(const Array& x, const Axes& axes, const NdOptions& options) {
    return run({"ifftn", Direction::Inverse}, x, axes, options);
}

Array rfftn(const Array& x, const Axes& axes, const NdOptions& options) {
    return run({"rfftn", Direction::Forward, Symmetry::RealInput}, x, axes, options);
}

Array irfftn(const Array& x, const Axes& axes, const NdOptions& options) {
    return run({"irfftn", Direction::Inverse, Symmetry::RealOutput}, x, axes, options);
}

Array fftfreq(std::int64_t n, std::optional<DType> dtype, OptionalSession session,
              const FrequencyOptions& options) {
    return frequencies("fftfreq", n, false, dtype, session, options.d);
}

Array rfftfreq(std::int64_t n, std::optional<DType> dtype, OptionalSession session,
               const FrequencyOptions& options) {
    return frequencies("rfftfreq", n, true, dtype, session, options.d);
}

Array fftshift(const Array& x, const Axes& axes) {
    return shifted("fftshift", x, axes, 1);
}

Array ifftshift(const Array& x, const Axes& axes) {
    return shifted("ifftshift", x, axes, -1);
}

}  // namespace keel::fft
