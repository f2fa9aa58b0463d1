#pragma once

#include <keel/array.hpp>
#include <keel/shape.hpp>

#include <string_view>

// Sums of products, in the operands' promoted dtype, as matmul() gives them.

namespace keel {

/// Axis `a[i]` of one operand goes with axis `b[i]` of the other. None is negative or repeated.
struct AxisPairs {
    Dims a{};
    Dims b{};
};

/// Sums over the pairs in `summed`. The result has the axes in `shared`, then the others of `a`,
/// then those of `b`. Throws if paired axes differ in size.
Array contract(std::string_view function, const Array& a, const Array& b, const AxisPairs& summed,
               const AxisPairs& shared = {});

/// Along the last axis, broadcast over the others.
Array sum_of_products(const Array& a, const Array& b);

/// `conj(x)`, without a node for a real array.
Array conjugated(const Array& x);

}  // namespace keel
