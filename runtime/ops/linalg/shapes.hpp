#pragma once

#include <keel/array.hpp>
#include <keel/shape.hpp>

#include <string_view>

// The checks that products and matrix functions share. Errors begin with `function`.

namespace keel {

Dims joined(Dims first, const Dims& second);

/// The shape without its last two axes.
Shape stack_of(Shape shape);

// Each returns `x`, or throws.
Array checked_matrices(std::string_view function, const Array& x);
Array checked_square(std::string_view function, const Array& x);

}  // namespace keel
