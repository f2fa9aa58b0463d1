#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/custom_rule.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>
#include <keel/sorting.hpp>

#include <bit>
#include <span>

// Kernels sort unsigned keys only, so every order is first put in terms of those.

namespace keel {
namespace {

/// Between the elements of a real dtype and keys in the order of a sort.
class KeyCode {
public:
    KeyCode(DType dtype, bool descending) noexcept
        : dtype_(dtype),
          key_dtype_(width_of(dtype) == 8 ? uint64 : uint32),
          top_bit_(std::uint64_t{1} << (8 * width_of(key_dtype_) - 1)),
          descending_(descending) {}

    Array encode(const Array& x) const {
        if (!is_float(dtype_)) return directed(rebased(astype(x, key_dtype_)));
        // A float is a sign and a size. Every NaN gets the greatest key.
        const Array bits = bitcast(astype(x, widened(dtype_)), key_dtype_);
        const Array key = where(bits < top_bit_, bits | top_bit_, ~bits);
        return directed(where(isnan(x), top_bit_ | (top_bit_ - 1), key));
    }

    Array decode(const Array& keys) const {
        const Array key = directed(keys);
        if (!is_float(dtype_)) return astype(rebased(key), dtype_);
        return astype(bitcast(where(key < top_bit_, ~key, key ^ top_bit_), widened(dtype_)),
                      dtype_);
    }

private:
    Array directed(const Array& key) const { return descending_ ? ~key : key; }
    Array rebased(const Array& bits) const {
        return kind_of(dtype_) == DTypeKind::Signed ? bits ^ top_bit_ : bits;
    }

    DType dtype_;
    DType key_dtype_;
    std::uint64_t top_bit_;
    bool descending_;
};

Array run_sort(const Array& keys, std::size_t axis, DType result) {
    return to_array(graph::sort(NodeRef(node_of("a sort", keys)), axis, result));
}

Array order_of(const Array& x, std::size_t axis, bool descending) {
    if (!is_complex(x.dtype())) {
        // Adding 0 makes the two zeros one.
        const Array keys = KeyCode(x.dtype(), descending).encode(is_float(x.dtype()) ? x + 0 : x);
        return run_sort(keys, axis, int64);
    }
    // Stable sorts, from what matters least to what matters most.
    Array order = order_of(imag(x), axis, descending);
    const Array nans = astype(isnan(real(x)), uint8) * 2 + isnan(imag(x));
    for (const Array& key : {real(x), nans}) {
        order =
            gather_along(order, order_of(gather_along(key, order, axis), axis, descending), axis);
    }
    return order;
}

// Something for each group along axis 2 that sorts as the group's first element in that order does.
Array best_of_groups(const Array& groups, bool largest) {
    if (largest) return max(groups, 2);
    if (!is_float(groups.dtype())) return min(groups, 2);
    // Among floats a NaN would win, where it must come last.
    return min(KeyCode(groups.dtype(), false).encode(groups + 0), 2);
}

// The first `k` of order_of() along the middle one of three axes. They all lie in the `k` groups of
// neighbours whose best elements come first, or among the odd elements after the last group.
Array first_in_order(const Array& x, std::int64_t k, bool largest) {
    constexpr std::int64_t least_group = 8;
    // Fewer elements are sorted in the time that the launches would take.
    constexpr std::int64_t least_narrowed = 4096;
    const std::int64_t outer = x.shape(0);
    const std::int64_t length = x.shape(1);
    const std::int64_t inner = x.shape(2);
    // This leaves about as many groups as candidates.
    const std::int64_t group = std::int64_t{1} << (std::bit_width<std::uint64_t>(length / k) / 2);
    if (group < least_group || x.size() < least_narrowed || is_complex(x.dtype())) {
        return at_axis(order_of(x, 1, largest), 1, slice(k));
    }

    const std::int64_t grouped = length - length % group;
    const Array groups = reshape(at_axis(x, 1, slice(grouped)), {outer, -1, group, inner});
    // Candidates stay in their order, so that ties do.
    const Array chosen = sort(first_in_order(best_of_groups(groups, largest), k, largest), 1);
    const Array members =
        reshape(chosen, {outer, k, 1, inner}) * group + coordinates(x, group, 2, 4);
    const Array odd = coordinates(x, length - grouped, 1, 3) + grouped;
    const Array candidates = concat({reshape(members, {outer, k * group, inner}),
                                     broadcast_to(odd, {outer, length - grouped, inner})},
                                    1);
    return gather_along(candidates, first_in_order(gather_along(x, candidates, 1), k, largest), 1);
}

}  // namespace

Array sort(const Array& x, OptionalAxis axis, const SortOptions& options) {
    const auto [values, sorted_axis] = along("sort", x, axis);
    // No gradient would flow through keys.
    if (is_complex(x.dtype()) || is_traced(x)) {
        return gather_along(values, order_of(values, sorted_axis, options.descending), sorted_axis);
    }
    const KeyCode code(x.dtype(), options.descending);
    const Array keys = code.encode(values);
    return code.decode(run_sort(keys, sorted_axis, keys.dtype()));
}

Array argsort(const Array& x, OptionalAxis axis, const SortOptions& options) {
    const Along values = along("argsort", x, axis);
    return order_of(values.array, values.axis, options.descending);
}

TopK top_k(const Array& x, std::int64_t k, Axis axis, const TopKOptions& options) {
    const Along values = along("top_k", x, axis.value());
    if (k < 0 || k > values.length()) {
        fail(StatusCode::InvalidArgument,
             "top_k: k is {}, and must be from 0 to {} along axis {} of shape {}", k,
             values.length(), values.axis, x.shape());
    }
    Shape shape = x.shape();
    shape[values.axis] = k;
    if (element_count(shape) == 0) {
        return {zeros(shape, x.dtype(), x.session()), zeros(shape, int64, x.session())};
    }
    const std::int64_t outer = element_count(Shape(std::span(shape.begin(), values.axis)));
    const bool largest = options.mode == TopKMode::Largest;
    const Array indices =
        reshape(first_in_order(reshape(x, {outer, values.length(), -1}), k, largest), shape);
    return {gather_along(x, indices, values.axis), indices};
}

}  // namespace keel
