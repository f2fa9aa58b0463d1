#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/parts.hpp"

#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/operators.hpp>

#include <algorithm>

namespace keel {
namespace {

// Wrapping products of narrow integers are the low bits of wide ones, and for bool they are counts.
DType working_dtype(DType dtype, std::int64_t depth) noexcept {
    if (width_of(dtype) >= 4 || is_half(dtype)) return widened(dtype);
    return dtype == bool_ && depth > UINT32_MAX ? uint64 : uint32;
}

// With leading axes of size 1, up to `rank`.
Shape padded(const Shape& shape, std::size_t rank) {
    Shape result = Shape::filled(rank, 1);
    std::ranges::copy(shape, result.end() - shape.size());
    return result;
}

// A complex product is four real ones, or two if one side is real.
Array product_of(const Array& a, const Array& b, const Shape& shape) {
    if (!is_complex(a.dtype())) {
        return on_parts(b, [&](const Array& part) {
            return to_array(graph::matmul(NodeRef(node_of("matmul", a)),
                                          NodeRef(node_of("matmul", part)), shape));
        });
    }
    const Array a_real = real(a);
    const Array a_imag = imag(a);
    if (!is_complex(b.dtype()))
        return make_complex(product_of(a_real, b, shape), product_of(a_imag, b, shape));
    const Array b_real = real(b);
    const Array b_imag = imag(b);
    return make_complex(product_of(a_real, b_real, shape) - product_of(a_imag, b_imag, shape),
                        product_of(a_real, b_imag, shape) + product_of(a_imag, b_real, shape));
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
    const NodeRef left(node_of("matmul", a));
    const NodeRef right = node_in("matmul", b, left->engine());
    const auto refuse = [&](const std::string& cause) {
        fail(StatusCode::InvalidArgument, "matmul: shapes {} and {} {}", left->shape(),
             right->shape(), cause);
    };
    if (left->shape().empty() || right->shape().empty()) refuse("must each have an axis");

    const bool is_row = left->shape().size() == 1;
    const bool is_column = right->shape().size() == 1;
    const std::size_t rank =
        std::max({left->shape().size(), right->shape().size(), std::size_t{2}});
    const Shape a_shape = padded(left->shape(), rank);
    const Shape b_shape = padded(is_column ? Shape{right->size(), 1} : right->shape(), rank);
    const std::int64_t depth = a_shape.back();
    if (depth != b_shape[rank - 2]) {
        refuse(fmt::format("do not align: {} != {}", depth, b_shape[rank - 2]));
    }

    Shape shape;
    for (std::size_t axis = 0; axis + 2 < rank; ++axis) {
        if (a_shape[axis] != b_shape[axis] && a_shape[axis] != 1 && b_shape[axis] != 1) {
            refuse("have batch axes that do not broadcast");
        }
        shape.push_back(a_shape[axis] == 1 ? b_shape[axis] : a_shape[axis]);
    }
    shape.push_back(a_shape[rank - 2]);
    shape.push_back(b_shape.back());
    check_shape("matmul", shape);

    const DType dtype = result_type(left->dtype(), right->dtype());
    const auto prepare = [&](const NodeRef& operand, const Shape& sizes) {
        const DType own = is_complex(operand->dtype()) ? dtype : real_dtype(dtype);
        return to_array(graph::reshape(graph::cast(operand, working_dtype(own, depth)), sizes));
    };
    const Array product = product_of(prepare(left, a_shape), prepare(right, b_shape), shape);
    AxisSet added;
    added[rank - 2] = is_row;
    added[rank - 1] = is_column;
    return reshape(astype(product, dtype), reduced_shape(shape, added, false));
}

}  // namespace keel
