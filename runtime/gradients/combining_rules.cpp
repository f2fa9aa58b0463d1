#include "base/dtype_traits.hpp"
#include "base/shape_rules.hpp"
#include "gradients/backward_step.hpp"

#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/reduction.hpp>

#include <numeric>

namespace keel::gradients {
namespace {

using kernels::Combiner;

Dims list_of(AxisSet axes) {
    Dims list;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (axes[axis]) list.push_back(static_cast<std::int64_t>(axis));
    }
    return list;
}

// For each element of a matrix, the product of the others in its row. It takes pairs of neighbours,
// and does not divide, so zeros are no special case.
Array products_of_others(const Array& rows) {
    const std::int64_t count = rows.shape(0);
    const std::int64_t length = rows.shape(1);
    if (length == 1) return ones_like(rows);
    const Array even = pad(rows, {{0, 0}, {0, length % 2}}, {.constant_values = 1});
    const Array pairs = reshape(even, {count, -1, 2});
    const Array of_pairs = products_of_others(pairs(ellipsis, 0) * pairs(ellipsis, 1));
    return reshape(of_pairs(ellipsis, newaxis) * flip(pairs, 2), {count, -1})(slice(),
                                                                              slice(length));
}

Array products_of_others(const Array& x, const Dims& axes, std::int64_t results) {
    Dims last = axes;
    std::iota(last.begin(), last.end(), -std::ssize(axes));
    const Array moved = moveaxis(x, axes, last);
    const Array others = products_of_others(reshape(moved, {results, -1}));
    return moveaxis(reshape(others, moved.shape()), last, axes);
}

Array summed_to(const Array& x, const Shape& shape) {
    const Shape from = x.shape();
    AxisSet axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) axes[axis] = shape[axis] != from[axis];
    return sum(x, list_of(axes), {.keepdims = true});
}

bool is_one_matrix(const Shape& shape) noexcept {
    return element_count(shape) == shape[-2] * shape[-1];
}

}  // namespace

void pull_back(const BackwardStep& step, const graph::Reduce& origin) {
    const Shape kept = reduced_shape(step.shape(0), origin.axes, true);
    const Array g = reshape(step.cotangent(), kept);
    const Dims axes = list_of(origin.axes);
    const Array x = step.input(0);
    step.give(0, [&] {
        if (origin.combiner == Combiner::Sum) return broadcast_to(g, step.shape(0));
        if (origin.combiner == Combiner::Product) return g * products_of_others(x, axes, g.size());
        // All that tie for the extreme share its cotangent.
        const Array wins = (x == reshape(step.result(), kept)) | isnan(x);
        const Array count = sum(wins, axes, {.dtype = widened(g.dtype()), .keepdims = true});
        return where(wins, astype(g / count, g.dtype()), 0);
    });
}

void pull_back(const BackwardStep& step, const graph::Scan& origin) {
    if (origin.combiner != Combiner::Sum) step.refuse("cumulative_prod");
    const auto axis = static_cast<std::int64_t>(origin.axis);
    step.give(0, [&] { return flip(cumulative_sum(flip(step.cotangent(), axis), axis), axis); });
}

void pull_back(const BackwardStep& step, const graph::Matmul& /*origin*/) {
    const Array& g = step.cotangent();
    step.give(0,
              [&] { return summed_to(matmul(g, matrix_transpose(step.input(1))), step.shape(0)); });
    step.give(1, [&] {
        const Array a = step.input(0);
        if (!is_one_matrix(step.shape(1))) {
            return summed_to(matmul(matrix_transpose(a), g), step.shape(1));
        }
        // The sum over the stack is part of one deep product.
        const Array rows = reshape(a, {-1, a.shape(-1)});
        return reshape(matmul(matrix_transpose(rows), reshape(g, {-1, g.shape(-1)})),
                       step.shape(1));
    });
}

}  // namespace keel::gradients
