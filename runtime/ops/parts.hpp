#pragma once

#include "base/dtype_traits.hpp"

#include <keel/array.hpp>
#include <keel/elementwise.hpp>

namespace keel {

/// `real_function` of a real array, or of each part of a complex one. Unlike complex arithmetic
/// with a real operand, that keeps an infinite part from spoiling the other.
template <typename RealFunction>
Array on_parts(const Array& x, const RealFunction& real_function) {
    if (!is_complex(x.dtype())) return real_function(x);
    return make_complex(real_function(real(x)), real_function(imag(x)));
}

}  // namespace keel
