#pragma once

#include <keel/shape.hpp>

#include <bit>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>

// What takes a `function` throws an Error that begins with that name.

namespace keel {

using AxisSet = std::bitset<max_ndim>;

/// The product of sizes that are known to be valid.
inline std::int64_t element_count(const Shape& shape) noexcept {
    std::int64_t count = 1;
    for (const std::int64_t size : shape) count *= size;
    return count;
}

/// That of the axes from `first` up to `end`.
inline std::int64_t element_count(const Shape& shape, std::size_t first, std::size_t end) noexcept {
    std::int64_t count = 1;
    for (std::size_t axis = first; axis < end; ++axis) count *= shape[axis];
    return count;
}

constexpr std::int64_t power_of_two_from(std::int64_t least) noexcept {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

constexpr std::int64_t divide_rounding_up(std::int64_t a, std::int64_t b) noexcept {
    return a / b + (a % b != 0 ? 1 : 0);
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) noexcept {
    return divide_rounding_up(value, multiple) * multiple;
}

/// Refuses too many axes, negative sizes, and shapes whose bytes could not be counted in 64 bits.
void check_shape(std::string_view function, const Shape& shape);

/// The checked shape to which both broadcast.
Shape broadcast_shapes(std::string_view function, const Shape& a, const Shape& b);

bool broadcasts_to(const Shape& from, const Shape& to) noexcept;

/// The checked shape `to`, which has as many elements as `from`, with a size of -1 worked out.
Shape resolve_reshape(std::string_view function, const Shape& from, const Shape& to);

/// Counts a negative axis from the end, among those of `shape` and `added` new ones.
std::size_t resolve_axis(std::string_view function, std::int64_t axis, const Shape& shape,
                         std::size_t added = 0);

/// Also refuses an axis that is named twice.
AxisSet resolve_axes(std::string_view function, const Axes& axes, const Shape& shape,
                     std::size_t added = 0);

/// The shape with these axes dropped, or with `keep` set to size 1.
Shape reduced_shape(const Shape& shape, AxisSet axes, bool keep);

}  // namespace keel
