#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/parts.hpp"
#include "ops/primitives.hpp"
#include "ops/reducer.hpp"

#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

#include <cmath>

namespace keel {
namespace {

using kernels::Combiner;

// Kernels combine real numbers only. So this multiplies neighbours, scans those products, which
// gives the results at odd places, and multiplies once more for the even ones.
Array running_complex_product(const Array& rows) {
    const std::int64_t length = rows.shape(-1);
    if (length < 2) return rows;
    const Slice odd = slice(1, {}, 2);
    const Slice even = slice(2, {}, 2);
    const Array at_odd =
        running_complex_product(rows(ellipsis, slice(0, -1, 2)) * rows(ellipsis, odd));
    Array result = rows;
    result.at(ellipsis, odd) = at_odd;
    result.at(ellipsis, even) = at_odd(ellipsis, slice((length - 1) / 2)) * rows(ellipsis, even);
    return result;
}

Array scan(Combiner combiner, const Array& values, std::size_t axis) {
    return to_array(graph::scan(combiner, NodeRef(node_of("a scan", values)), axis));
}

// `x · 2^exponent`, in two steps, since that power alone may be out of range.
Array scaled(const Array& x, const Array& exponent) {
    const FloatInfo limits = finfo(x.dtype());
    const int bias = std::ilogb(limits.max);
    const auto power = [&](const Array& n) {
        const Array bits = (clip(n, 1 - bias, bias) + bias) << -std::ilogb(limits.eps);
        return bitcast(astype(bits, unsigned_dtype(x.dtype())), x.dtype());
    };
    const Array half = exponent >> 1;
    return x * power(half) * power(exponent - half);
}

// A scan multiplies runs by themselves, and those can overflow although no result does. So each
// factor is scaled by the power of two that keeps the running product near 1, which changes no
// digit.
Array running_real_product(const Array& x, std::size_t axis) {
    constexpr int fraction_bits = 20;
    const Array size = log2(abs(x));
    const Array own = astype(round(where(isfinite(size), size, 0) * (1 << fraction_bits)), int64);
    const Array so_far = scan(Combiner::Sum, own, axis);
    const Array exponent = so_far >> fraction_bits;
    const Array balanced = scaled(x, ((so_far - own) >> fraction_bits) - exponent);
    return scaled(scan(Combiner::Product, balanced, axis), exponent);
}

Array running(Combiner combiner, const Array& values, std::size_t axis) {
    const DType dtype = values.dtype();
    if (dtype == bool_ || is_half(dtype)) {
        return astype(running(combiner, astype(values, dtype == bool_ ? int64 : float32), axis),
                      dtype);
    }
    if (is_complex(dtype) && combiner == Combiner::Product) {
        return swapaxes(running_complex_product(swapaxes(values, axis, -1)), axis, -1);
    }
    if (is_float(dtype) && combiner == Combiner::Product &&
        values.shape()[axis] > kernels::scan_radix) {
        return running_real_product(values, axis);
    }
    return on_parts(values, [&](const Array& part) { return scan(combiner, part, axis); });
}

Array cumulate(std::string_view function, Combiner combiner, const Array& x, OptionalAxis axis,
               const CumulativeOptions& options) {
    if (!axis.value() && node_of(function, x).shape().size() > 1) {
        fail(StatusCode::InvalidArgument, "{}: name an axis of shape {}, or ravel() it", function,
             x.shape());
    }
    const Along values = along(function, as_summed(function, x, options.dtype), axis);
    Array result = running(combiner, values.array, values.axis);
    if (!options.include_initial) return result;
    Shape slice_shape = result.shape();
    slice_shape[values.axis] = 1;
    return concat(
        {full(slice_shape, combiner == Combiner::Product, result.dtype(), x.session()), result},
        values.axis);
}

Array as_extension(const Array& given, const Along& x) {
    const Array extension = beside("diff", given, x.array);
    Shape shape = x.array.shape();
    shape[x.axis] = extension.ndim() == x.array.ndim() ? extension.shape()[x.axis] : 1;
    if (extension.ndim() > 0 && extension.shape() != shape) {
        fail(StatusCode::InvalidArgument, "diff: shapes {} and {} differ other than along axis {}",
             x.array.shape(), extension.shape(), x.axis);
    }
    return broadcast_to(extension, shape);
}

}  // namespace

Array cumulative_sum(const Array& x, OptionalAxis axis, const CumulativeOptions& options) {
    return cumulate("cumulative_sum", Combiner::Sum, x, axis, options);
}

Array cumulative_prod(const Array& x, OptionalAxis axis, const CumulativeOptions& options) {
    return cumulate("cumulative_prod", Combiner::Product, x, axis, options);
}

Array diff(const Array& x, Axis axis, const DiffOptions& options) {
    const Along source = along("diff", x, axis.value());
    if (options.n < 0)
        fail(StatusCode::InvalidArgument, "diff: n is {}, and must be 0 or more", options.n);
    std::vector<Array> pieces{x};
    if (options.prepend) pieces.insert(pieces.begin(), as_extension(*options.prepend, source));
    if (options.append) pieces.push_back(as_extension(*options.append, source));
    Array result = concat(pieces, source.axis);
    for (std::int64_t done = 0; done < options.n && result.shape()[source.axis] > 0; ++done) {
        const Array later = at_axis(result, source.axis, slice(1, {}));
        const Array earlier = at_axis(result, source.axis, slice(-1));
        result = result.dtype() == bool_ ? later != earlier : later - earlier;
    }
    return result;
}

}  // namespace keel
