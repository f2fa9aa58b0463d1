#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

namespace keel {

/// NumPy's `a @ b`: the product over the last two axes, broadcast over the others. A 1-D operand
/// is a row on the left and a column on the right. Transposed views are not copied.
KEEL_API Array matmul(const Array& a, const Array& b);

/// NumPy's `dot`: sums over the last axis of `a` and the last but one of `b`, or its only one.
/// With a 0-d operand it multiplies.
KEEL_API Array dot(const Array& a, const Array& b);

/// `sum(conj(a) * b)` along an axis, broadcast over the others.
KEEL_API Array vecdot(const Array& a, const Array& b, Axis axis = -1);

/// Sums products over the last `count` axes of `a` and the first `count` of `b`.
KEEL_API Array tensordot(const Array& a, const Array& b, Count count = 2);
/// Likewise over these pairs of axes.
KEEL_API Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes);

/// NumPy's `einsum`, as in `einsum("bij,bjk->bik", a, b)`, with `...`, repeated letters and an
/// implicit result. Operands are contracted two at a time through matmul(), cheapest first.
KEEL_API Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

template <std::same_as<Array>... More>
Array einsum(std::string_view subscripts, const Array& first, const More&... more) {
    return einsum(subscripts, std::vector<Array>{first, more...});
}

}  // namespace keel
