#pragma once

#include <keel/array.hpp>
#include <keel/shape.hpp>

#include <string_view>

namespace keel {

/// The right side of a write into `target`: in its session and dtype, and broadcast to `shape`.
Array fitted_values(std::string_view function, Operand value, const Array& target,
                    const Shape& shape);

}  // namespace keel
