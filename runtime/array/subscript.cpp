#include "array/subscript.hpp"

#include "base/failure.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>

namespace keel {
namespace {

struct Run {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::int64_t step = 1;
};

Run resolve(const Slice& slice, std::int64_t size) noexcept {
    const bool forward = slice.step > 0;
    const std::int64_t low = forward ? 0 : -1;
    const std::int64_t high = forward ? size : size - 1;
    const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
        if (!given) return otherwise;
        return std::clamp(*given < 0 ? *given + size : *given, low, high);
    };
    const std::int64_t start = bound(slice.start, forward ? low : high);
    const std::int64_t stop = bound(slice.stop, forward ? high : low);
    const std::int64_t span = forward ? stop - start : start - stop;
    if (span <= 0) return {};
    if (slice.step == 1) return {start, span};
    // A longer step picks the same single element, and could overflow a stride.
    const std::int64_t step = std::clamp(slice.step, -span, span);
    return {start, divide_rounding_up(span, forward ? step : -step), step};
}

// How many axes the ellipsis stands for, or else how many are left over at the end.
std::size_t count_skipped_axes(std::string_view function, const Shape& shape,
                               std::span<const Index> subscript) {
    std::size_t ellipses = 0;
    std::size_t indexed = 0;
    for (const Index& index : subscript) {
        if (index.kind() == Index::Kind::Ellipsis) ++ellipses;
        if (index.kind() == Index::Kind::Position || index.kind() == Index::Kind::Slice) ++indexed;
    }
    if (ellipses > 1) {
        fail(StatusCode::InvalidArgument, "{}: a subscript can have only one ellipsis", function);
    }
    if (indexed > shape.size()) {
        fail(StatusCode::OutOfRange, "{}: too many indices ({}) for an array of shape {}", function,
             indexed, shape);
    }
    return shape.size() - indexed;
}

}  // namespace

bool is_basic(std::span<const Index> subscript) noexcept {
    return std::ranges::find(subscript, Index::Kind::Array, &Index::kind) == subscript.end();
}

Subscripted apply_subscript(std::string_view function, const Shape& shape,
                            std::span<const Index> subscript) {
    const std::size_t skipped = count_skipped_axes(function, shape, subscript);
    const Layout dense = dense_layout(shape);
    const std::int64_t* const strides = dense.strides.begin();
    Subscripted part;
    std::size_t axis = 0;
    const auto take = [&](Run run) {
        part.shape.push_back(run.count);
        part.layout.strides.push_back(strides[axis] * run.step);
        part.layout.offset += strides[axis++] * run.first;
    };

    for (const Index& index : subscript) {
        switch (index.kind()) {
            case Index::Kind::Position: {
                const std::int64_t position = index.position();
                if (position < -shape[axis] || position >= shape[axis]) {
                    fail(StatusCode::OutOfRange, "{}: {} is out of range for axis {} of shape {}",
                         function, position, axis, shape);
                }
                part.layout.offset +=
                    strides[axis] * (position < 0 ? position + shape[axis] : position);
                ++axis;
                break;
            }
            case Index::Kind::Slice:
                if (index.slice().step == 0) {
                    fail(StatusCode::InvalidArgument, "{}: a slice's step cannot be 0", function);
                }
                take(resolve(index.slice(), shape[axis]));
                break;
            case Index::Kind::Ellipsis:
                for (std::size_t i = 0; i < skipped; ++i) take({.count = shape[axis]});
                break;
            case Index::Kind::NewAxis:
                part.shape.push_back(1);
                part.layout.strides.push_back(0);
                break;
            case Index::Kind::Array:
                fail(StatusCode::Internal, "{}: an array is no basic index", function);
        }
    }
    while (axis < shape.size()) take({.count = shape[axis]});
    // Only new axes can make a part of a valid shape invalid.
    if (part.shape.size() > shape.size()) check_shape(function, part.shape);
    return part;
}

}  // namespace keel
