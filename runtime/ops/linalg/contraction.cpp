#include "ops/linalg/contraction.hpp"

#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "ops/linalg/shapes.hpp"
#include "ops/operands.hpp"

#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/reduction.hpp>

#include <algorithm>

namespace keel {
namespace {

Dims other_axes(const Array& x, const Dims& taken) {
    Dims axes;
    for (std::int64_t axis = 0; axis < x.ndim(); ++axis) {
        if (std::ranges::count(taken, axis) == 0) axes.push_back(axis);
    }
    return axes;
}

Shape sizes_along(const Array& x, const Dims& axes) {
    Shape sizes;
    for (const std::int64_t axis : axes) sizes.push_back(x.shape(axis));
    return sizes;
}

void check_aligned(std::string_view function, const Array& a, const Array& b,
                   const AxisPairs& pairs) {
    for (std::size_t i = 0; i < pairs.a.size(); ++i) {
        if (a.shape(pairs.a[i]) == b.shape(pairs.b[i])) continue;
        fail(StatusCode::InvalidArgument, "{}: shapes {} and {} do not align: {} != {}", function,
             a.shape(), b.shape(), a.shape(pairs.a[i]), b.shape(pairs.b[i]));
    }
}

}  // namespace

Array contract(std::string_view function, const Array& a, const Array& b, const AxisPairs& summed,
               const AxisPairs& shared) {
    const Array right = beside(function, b, a);
    check_aligned(function, a, b, summed);
    check_aligned(function, a, b, shared);
    const Dims a_free = other_axes(a, joined(shared.a, summed.a));
    const Dims b_free = other_axes(b, joined(shared.b, summed.b));
    const Shape stack = sizes_along(a, shared.a);
    const Shape shape = joined(stack, joined(sizes_along(a, a_free), sizes_along(b, b_free)));
    check_shape(function, shape);

    const std::int64_t m = element_count(sizes_along(a, a_free));
    const std::int64_t n = element_count(sizes_along(b, b_free));
    const std::int64_t depth = element_count(sizes_along(a, summed.a));
    check_shape(function, joined(stack, {m, n}));
    const Array rows = reshape(permute_dims(a, joined(shared.a, joined(a_free, summed.a))),
                               joined(stack, {m, depth}));
    const Array columns = reshape(permute_dims(right, joined(shared.b, joined(summed.b, b_free))),
                                  joined(stack, {depth, n}));
    // These two fuse with their neighbours, and would leave a matrix kernel's tiles mostly empty.
    if (depth == 1) return reshape(multiply(rows, columns), shape);
    if (m == 1 && n == 1) return reshape(sum_of_products(rows, matrix_transpose(columns)), shape);
    return reshape(matmul(rows, columns), shape);
}

Array sum_of_products(const Array& a, const Array& b) {
    const DType dtype = result_type(a.dtype(), b.dtype());
    const DType wide = widened(dtype);
    return astype(sum(multiply(astype(a, wide), astype(b, wide)), -1, {.dtype = wide}), dtype);
}

Array conjugated(const Array& x) {
    return is_complex(x.dtype()) ? conj(x) : x;
}

}  // namespace keel
