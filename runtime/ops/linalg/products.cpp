#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "ops/linalg/contraction.hpp"
#include "ops/linalg/shapes.hpp"
#include "ops/operands.hpp"

#include <keel/elementwise.hpp>
#include <keel/linalg.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/operators.hpp>

#include <algorithm>
#include <vector>

namespace keel {
namespace {

Dims resolved(std::string_view function, const Dims& axes, const Array& x) {
    const Shape& shape = node_of(function, x).shape();
    resolve_axes(function, axes, shape);
    Dims result;
    for (const std::int64_t axis : axes) {
        result.push_back(static_cast<std::int64_t>(resolve_axis(function, axis, shape)));
    }
    return result;
}

// Two stacks of vectors of one length, each with its own `axis` moved to the end.
struct Vectors {
    Vectors(std::string_view function, const Array& first, const Array& second, Axis axis)
        : a(moveaxis(first, resolved(function, axis.value(), first), -1)),
          b(moveaxis(beside(function, second, first), resolved(function, axis.value(), second),
                     -1)) {
        if (a.shape(-1) != b.shape(-1)) {
            fail(StatusCode::InvalidArgument, "{}: shapes {} and {} differ along axis {}: {} != {}",
                 function, first.shape(), second.shape(), axis.value(), a.shape(-1), b.shape(-1));
        }
        broadcast_shapes(function, a.shape(), b.shape());
    }

    Array a;
    Array b;
};

}  // namespace

Array dot(const Array& a, const Array& b) {
    const Array right = beside("dot", b, a);
    if (a.ndim() == 0 || b.ndim() == 0) return multiply(a, right);
    return contract("dot", a, right, {{a.ndim() - 1}, {std::max(b.ndim() - 2, 0)}});
}

Array vecdot(const Array& a, const Array& b, Axis axis) {
    const Vectors vectors("vecdot", a, b, axis);
    return sum_of_products(conjugated(vectors.a), vectors.b);
}

Array tensordot(const Array& a, const Array& b, Count count) {
    const std::int64_t pairs = count.value();
    const Array right = beside("tensordot", b, a);
    const int most = std::min(a.ndim(), b.ndim());
    if (pairs < 0 || pairs > most) {
        fail(StatusCode::OutOfRange,
             "tensordot: the count of axes is {}, and for shapes {} and {} must be from 0 to {}",
             pairs, a.shape(), b.shape(), most);
    }
    AxisPairs summed;
    for (std::int64_t i = 0; i < pairs; ++i) {
        summed.a.push_back(a.ndim() - pairs + i);
        summed.b.push_back(i);
    }
    return contract("tensordot", a, right, summed);
}

Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes) {
    if (a_axes.size() != b_axes.size()) {
        fail(StatusCode::InvalidArgument, "tensordot: axes {} and {} must be equally many", a_axes,
             b_axes);
    }
    return contract("tensordot", a, b,
                    {resolved("tensordot", a_axes, a), resolved("tensordot", b_axes, b)});
}

Array linalg::outer(const Array& a, const Array& b) {
    const Array right = beside("outer", b, a);
    if (a.ndim() != 1 || b.ndim() != 1) {
        fail(StatusCode::InvalidArgument, "outer: shapes {} and {} must each have one axis",
             a.shape(), b.shape());
    }
    return contract("outer", a, right, {});
}

Array linalg::cross(const Array& a, const Array& b, Axis axis) {
    const Vectors vectors("cross", a, b, axis);
    if (vectors.a.shape(-1) != 3) {
        fail(StatusCode::InvalidArgument, "cross: axis {} of shape {} has size {}, and must have 3",
             axis.value(), a.shape(), vectors.a.shape(-1));
    }
    const DType dtype = result_type(a.dtype(), b.dtype());
    if (dtype == bool_) fail(StatusCode::InvalidType, "cross: takes numbers, not bool");
    const std::vector<Array> u = unstack(astype(vectors.a, widened(dtype)), -1);
    const std::vector<Array> v = unstack(astype(vectors.b, widened(dtype)), -1);
    const auto part = [&](int i, int j) { return astype(u[i] * v[j] - u[j] * v[i], dtype); };
    return stack({part(1, 2), part(2, 0), part(0, 1)}, axis);
}

}  // namespace keel
