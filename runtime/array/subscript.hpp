#pragma once

#include "base/layout.hpp"

#include <keel/index.hpp>
#include <keel/shape.hpp>

#include <span>
#include <string_view>

namespace keel {

/// The part of an array that a subscript picks.
struct Subscripted {
    Shape shape;
    Layout layout;
};

/// Whether no index is an array.
bool is_basic(std::span<const Index> subscript) noexcept;

/// Follows NumPy's basic indexing. Throws an Error that begins with `function`.
Subscripted apply_subscript(std::string_view function, const Shape& shape,
                            std::span<const Index> subscript);

}  // namespace keel
