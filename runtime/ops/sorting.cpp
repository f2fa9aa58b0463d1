#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/elementwise.hpp>
#include <keel/operators.hpp>
#include <keel/sorting.hpp>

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

}  // namespace

Array sort(const Array& x, OptionalAxis axis, const SortOptions& options) {
    const auto [values, sorted_axis] = along("sort", x, axis);
    if (is_complex(x.dtype())) {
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

TopK topk(const Array& x, std::int64_t k, Axis axis, const TopKOptions& options) {
    const Along values = along("topk", x, axis.value());
    if (k < 0 || k > values.length()) {
        fail(StatusCode::InvalidArgument,
             "topk: k is {}, and must be from 0 to {} along axis {} of shape {}", k,
             values.length(), values.axis, x.shape());
    }
    const Array indices = at_axis(order_of(x, values.axis, options.largest), values.axis, slice(k));
    return {gather_along(x, indices, values.axis), indices};
}

}  // namespace keel
