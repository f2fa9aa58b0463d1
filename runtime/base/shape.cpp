#include "base/failure.hpp"
#include "base/shape_rules.hpp"

#include <keel/shape.hpp>

#include <algorithm>
#include <ostream>

namespace keel {

std::string to_string(const Dims& dims) {
    std::string text = "(";
    for (const std::int64_t value : dims) {
        if (text.size() > 1) text += ", ";
        text += std::to_string(value);
    }
    return text + (dims.size() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& out, const Dims& dims) {
    return out << to_string(dims);
}

void check_shape(std::string_view function, const Shape& shape) {
    if (shape.size() > max_ndim) {
        fail(StatusCode::InvalidArgument, "{}: {} axes are more than the {} that an array can have",
             function, shape.size(), max_ndim);
    }
    // Leaves room for elements of up to 16 bytes. Sizes of zero are skipped, so that no product
    // of some of the sizes can overflow either.
    std::int64_t bytes = 16;
    for (const std::int64_t size : shape) {
        if (size < 0) {
            fail(StatusCode::InvalidArgument, "{}: shape {} has a negative size", function, shape);
        }
        if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
            fail(StatusCode::InvalidArgument,
                 "{}: shape {} is too large: an array has fewer than 2^59 elements", function,
                 shape);
        }
    }
}

Shape broadcast_shapes(std::string_view function, const Shape& a, const Shape& b) {
    const Shape& shorter = a.size() < b.size() ? a : b;
    Shape result = a.size() < b.size() ? b : a;
    std::int64_t* size = result.end() - shorter.size();
    for (const std::int64_t other : shorter) {
        if (*size == 1) *size = other;
        if (*size != other && other != 1) {
            fail(StatusCode::InvalidArgument, "{}: shapes {} and {} do not broadcast", function, a,
                 b);
        }
        ++size;
    }
    check_shape(function, result);
    return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) noexcept {
    return from.size() <= to.size() && std::equal(from.begin(), from.end(), to.end() - from.size(),
                                                  [](std::int64_t have, std::int64_t want) {
                                                      return have == want || have == 1;
                                                  });
}

Shape resolve_reshape(std::string_view function, const Shape& from, const Shape& to) {
    if (std::ranges::count(to, -1) > 1) {
        fail(StatusCode::InvalidArgument, "{}: only one size of {} can be -1", function, to);
    }
    Shape shape = to;
    std::int64_t* const unknown = std::ranges::find(shape, -1);
    const bool has_unknown = unknown != shape.end();
    if (has_unknown) *unknown = 1;
    check_shape(function, shape);
    const std::int64_t known = element_count(shape);
    if (has_unknown && known > 0) *unknown = element_count(from) / known;
    if (element_count(shape) != element_count(from) || (has_unknown && known == 0)) {
        fail(StatusCode::InvalidArgument, "{}: shape {} has {} elements, which do not fit shape {}",
             function, from, element_count(from), to);
    }
    return shape;
}

std::size_t resolve_axis(std::string_view function, std::int64_t axis, const Shape& shape,
                         std::size_t added) {
    const std::size_t ndim = shape.size() + added;
    const auto rank = static_cast<std::int64_t>(ndim);
    if (axis < -rank || axis >= rank) {
        fail(StatusCode::InvalidAxis, "{}: axis {} is out of range for the {} {} of shape {}{}",
             function, axis, ndim, ndim == 1 ? "axis" : "axes", shape,
             added > 0 ? fmt::format(" with {} more", added) : "");
    }
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

AxisSet resolve_axes(std::string_view function, const Axes& axes, const Shape& shape,
                     std::size_t added) {
    const std::size_t ndim = shape.size() + added;
    if (axes.all()) return {(std::uint64_t{1} << ndim) - 1};
    AxisSet set;
    for (const std::int64_t given : axes.list()) {
        const std::size_t axis = resolve_axis(function, given, shape, added);
        if (set[axis]) {
            fail(StatusCode::InvalidArgument, "{}: axis {} is repeated in {}", function, axis,
                 axes.list());
        }
        set[axis] = true;
    }
    return set;
}

Shape reduced_shape(const Shape& shape, AxisSet axes, bool keep) {
    Shape result;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!axes[axis] || keep) result.push_back(axes[axis] ? 1 : shape[axis]);
    }
    return result;
}

}  // namespace keel
