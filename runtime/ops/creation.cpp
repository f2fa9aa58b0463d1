#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/operators.hpp>

#include <cmath>

namespace keel {
namespace {

// Holds any difference of two 64-bit integers.
__extension__ using Wide = __int128;

Array filled(std::string_view function, const Shape& shape, Scalar value, DType dtype,
             const std::shared_ptr<graph::Engine>& engine) {
    check_shape(function, shape);
    const Value element = checked_value(function, value, checked_dtype(function, dtype));
    return to_array(graph::constant(engine, shape, element));
}

Array filled_like(std::string_view function, const Array& x, Scalar value,
                  std::optional<DType> dtype, OptionalSession session) {
    const Node& model = node_of(function, x);
    return filled(function, model.shape(), value, dtype.value_or(model.dtype()),
                  session.has_value() ? engine_of(session) : model.engine());
}

Wide widen(Scalar value) noexcept {
    return value.dtype() == uint64 ? Wide{value.as<std::uint64_t>()}
                                   : Wide{value.as<std::int64_t>()};
}

Scalar narrow(Wide value) noexcept {
    if (value < 0) return static_cast<std::int64_t>(value);
    return static_cast<std::uint64_t>(value);
}

std::int64_t arange_length(Scalar start, Scalar stop, Scalar step, bool is_whole) {
    constexpr std::int64_t too_long = std::int64_t{1} << 59;
    const double length = std::ceil((stop.as<double>() - start.as<double>()) / step.as<double>());
    if (step.as<double>() == 0 || std::isnan(length) || length >= static_cast<double>(too_long)) {
        fail(StatusCode::InvalidArgument, "arange: from {} to {} in steps of {} {}",
             to_string(start), to_string(stop), to_string(step),
             step.as<double>() == 0 || !std::isfinite(length) ? "has no end" : "is too long");
    }
    if (!is_whole) return length > 0 ? static_cast<std::int64_t>(length) : 0;
    const Wide sign = widen(step) < 0 ? -1 : 1;
    const Wide distance = (widen(stop) - widen(start)) * sign;
    return distance > 0 ? static_cast<std::int64_t>(((distance - 1) / (widen(step) * sign)) + 1)
                        : 0;
}

// As in NumPy, the step is the difference of the first two values after they have been converted.
template <typename T>
Array float_progression(const Array& index, Scalar start, Scalar second) {
    const auto first = static_cast<T>(start.as<double>());
    const T step = static_cast<T>(second.as<double>()) - first;
    Array values = (astype(index, dtype_of<T>) * step) + first;
    // Multiplying gives the first two values only if adding the step undoes subtracting it.
    const auto next = static_cast<T>(second.as<double>());
    if (first + step == next && std::isfinite(step) && !(first == 0 && std::signbit(first)))
        return values;
    return where(index == 0, first, where(index == 1, next, values));
}

Array integer_progression(const Array& index, Scalar start, Scalar second, DType dtype) {
    const auto whole = [&](Scalar value) {
        const Value converted = checked_value("arange", value, dtype);
        return dtype == uint64 ? Wide{converted.get<std::uint64_t>()}
                               : Wide{converted.to(int64).get<std::int64_t>()};
    };
    const Wide first = whole(start);
    const Wide step = index.size() > 1 ? whole(second) - first : 0;
    const Wide last = first + (step * (index.size() - 1));
    if (last < INT64_MIN || last > UINT64_MAX || !fits(narrow(last), dtype)) {
        fail(StatusCode::Overflow, "arange: the last value does not fit in {}", dtype);
    }
    // Wrapping 64-bit arithmetic gives the right bits for every integer dtype.
    return astype((index * static_cast<std::int64_t>(step)) + static_cast<std::int64_t>(first),
                  dtype);
}

Array evenly_spaced(const Array& index, double start, double stop, bool endpoint) {
    const auto intervals = static_cast<double>(index.size() - (endpoint ? 1 : 0));
    const double distance = stop - start;
    const double step = intervals > 0 ? distance / intervals : distance;
    // A step that underflows to zero would lose the distance altogether.
    Array values =
        (step == 0 && distance != 0 ? index / intervals * distance : index * step) + start;
    return endpoint && intervals > 0 ? where(index == intervals, stop, values) : values;
}

}  // namespace

Array zeros(const Shape& shape, std::optional<DType> dtype, OptionalSession session) {
    return filled("zeros", shape, 0, dtype.value_or(float64), engine_of(session));
}

Array ones(const Shape& shape, std::optional<DType> dtype, OptionalSession session) {
    return filled("ones", shape, 1, dtype.value_or(float64), engine_of(session));
}

Array empty(const Shape& shape, std::optional<DType> dtype, OptionalSession session) {
    return filled("empty", shape, 0, dtype.value_or(float64), engine_of(session));
}

Array full(const Shape& shape, Scalar value, std::optional<DType> dtype, OptionalSession session) {
    return filled("full", shape, value, dtype.value_or(value.dtype()), engine_of(session));
}

Array zeros_like(const Array& x, std::optional<DType> dtype, OptionalSession session) {
    return filled_like("zeros_like", x, 0, dtype, session);
}

Array ones_like(const Array& x, std::optional<DType> dtype, OptionalSession session) {
    return filled_like("ones_like", x, 1, dtype, session);
}

Array empty_like(const Array& x, std::optional<DType> dtype, OptionalSession session) {
    return filled_like("empty_like", x, 0, dtype, session);
}

Array full_like(const Array& x, Scalar value, std::optional<DType> dtype, OptionalSession session) {
    return filled_like("full_like", x, value, dtype, session);
}

Array arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype,
             OptionalSession session) {
    const bool is_whole =
        start.dtype() != float64 && stop.dtype() != float64 && step.dtype() != float64;
    const DType type = checked_dtype("arange", dtype.value_or(is_whole ? int64 : float64));
    if (type == bool_ || is_complex(type))
        fail(StatusCode::InvalidType, "arange: gives integers or floats, not {}", type);
    for (const Scalar bound : {start, stop, step}) {
        if (is_complex(bound.dtype()))
            fail(StatusCode::InvalidType, "arange: takes real numbers, not the complex {}",
                 to_string(bound));
    }
    const Array index = numbered("arange", arange_length(start, stop, step, is_whole), session);
    if (index.size() == 0) return astype(index, type);

    const Scalar second = is_whole ? narrow(widen(start) + widen(step))
                                   : Scalar(start.as<double>() + step.as<double>());
    if (widened(type) == float32)
        return astype(float_progression<float>(index, start, second), type);
    if (type == float64) return float_progression<double>(index, start, second);
    return integer_progression(index, start, second, type);
}

Array arange(Scalar start, Scalar stop, std::optional<DType> dtype, OptionalSession session) {
    return arange(start, stop, 1, dtype, session);
}

Array arange(Scalar stop, std::optional<DType> dtype, OptionalSession session) {
    return arange(0, stop, 1, dtype, session);
}

Array linspace(Scalar start, Scalar stop, std::int64_t num, std::optional<DType> dtype,
               OptionalSession session, const LinspaceOptions& options) {
    const bool has_imag = is_complex(start.dtype()) || is_complex(stop.dtype());
    const DType type = checked_dtype("linspace", dtype.value_or(has_imag ? complex128 : float64));
    if (num < 0) fail(StatusCode::InvalidArgument, "linspace: num is negative: {}", num);
    const Array index = astype(numbered("linspace", num, session), float64);
    Array values = evenly_spaced(index, start.as<double>(), stop.as<double>(), options.endpoint);
    if (has_imag) {
        values =
            make_complex(values, evenly_spaced(index, start.imag(), stop.imag(), options.endpoint));
    } else if (is_integer(type)) {
        values = floor(values);
    }
    return to_array(converted("linspace", NodeRef(node_of("linspace", values)), type));
}

Array eye(const Shape& shape, std::optional<DType> dtype, OptionalSession session,
          const EyeOptions& options) {
    if (shape.empty() || shape.size() > 2) {
        fail(StatusCode::InvalidArgument, "eye: needs one size or two, not {}", shape);
    }
    const std::int64_t rows = shape[0];
    const std::int64_t columns = shape.back();
    check_shape("eye", {rows, columns});
    const Array diagonal = numbered("eye", columns, session) - numbered("eye", {rows, 1}, session);
    return astype(diagonal == options.k, checked_dtype("eye", dtype.value_or(float64)));
}

}  // namespace keel
