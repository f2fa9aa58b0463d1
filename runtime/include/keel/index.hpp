#pragma once

#include <keel/dtype.hpp>
#include <keel/export.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace keel {

class Array;

namespace detail {

/// Keeps an unsigned number that has wrapped below zero from counting from the end.
template <Integer T>
constexpr std::int64_t to_position(T value) noexcept {
    return std::cmp_greater(+value, INT64_MAX) ? INT64_MAX : static_cast<std::int64_t>(value);
}

}  // namespace detail

/// An argument of slice(): any integer, or `{}` for the default.
struct SlicePart {
    constexpr SlicePart() noexcept = default;
    constexpr SlicePart(std::nullopt_t /*none*/) noexcept {}
    template <Integer T>
    constexpr SlicePart(T given) noexcept : value(detail::to_position(given)) {}
    template <Integer T>
    constexpr SlicePart(std::optional<T> given) noexcept {
        if (given) value = detail::to_position(*given);
    }

    std::optional<std::int64_t> value{};
};

/// Python's `start:stop:step`. A missing bound means the end of the axis, and a negative one
/// counts from the end. Bounds beyond the axis are clipped.
struct Slice {
    std::optional<std::int64_t> start{};
    std::optional<std::int64_t> stop{};
    std::int64_t step = 1;
};

/// `:`
constexpr Slice slice() noexcept {
    return {};
}
/// `:stop`, as Python's `slice(stop)`.
constexpr Slice slice(SlicePart stop) noexcept {
    return {.stop = stop.value};
}
/// `start:stop:step`. `slice(1, {})` drops the first element, and `slice({}, {}, -1)` reverses.
constexpr Slice slice(SlicePart start, SlicePart stop, SlicePart step = {}) noexcept {
    return {.start = start.value, .stop = stop.value, .step = step.value.value_or(1)};
}

struct Ellipsis {};
struct NewAxis {};

/// `...`: as many full slices as are needed.
inline constexpr Ellipsis ellipsis{};
/// `None`: a new axis of size 1.
inline constexpr NewAxis newaxis{};

/// One entry of a subscript.
class KEEL_API Index {
public:
    enum class Kind : std::uint8_t { Position, Slice, Ellipsis, NewAxis, Array };

    template <Integer T>
    Index(T position) noexcept : kind_(Kind::Position), position_(detail::to_position(position)) {}
    Index(const Slice& slice) noexcept : kind_(Kind::Slice), slice_(slice) {}
    Index(Ellipsis /*tag*/) noexcept : kind_(Kind::Ellipsis) {}
    Index(NewAxis /*tag*/) noexcept : kind_(Kind::NewAxis) {}
    /// Integers pick positions along one axis, and a mask of bool covers as many axes as it has.
    Index(const Array& array);

    Kind kind() const noexcept { return kind_; }
    std::int64_t position() const noexcept { return position_; }
    const Slice& slice() const noexcept { return slice_; }
    /// Null for the other kinds.
    const Array* array() const noexcept { return array_.get(); }

private:
    Kind kind_;
    std::int64_t position_ = 0;
    Slice slice_;
    std::shared_ptr<const Array> array_;
};

}  // namespace keel
