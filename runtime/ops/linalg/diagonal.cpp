#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/linalg/shapes.hpp"

#include <keel/creation.hpp>
#include <keel/linalg.hpp>
#include <keel/reduction.hpp>

#include <algorithm>

namespace keel::linalg {
namespace {

Array diagonal_of(std::string_view function, const Array& x, std::int64_t offset) {
    const Shape whole = checked_matrices(function, x).shape();
    const std::int64_t rows = whole[-2];
    const std::int64_t columns = whole[-1];
    const std::int64_t first_row = -std::clamp(offset, -rows, std::int64_t{0});
    const std::int64_t first_column = std::clamp(offset, std::int64_t{0}, columns);
    const Shape shape = joined(stack_of(whole), std::min(rows - first_row, columns - first_column));
    if (element_count(shape) == 0) return zeros(shape, x.dtype(), x.session());
    const Layout layout{joined(stack_of(dense_layout(whole).strides), columns + 1),
                        first_row * columns + first_column};
    return to_array(graph::view(NodeRef(node_of(function, x)), shape, layout));
}

}  // namespace

Array diagonal(const Array& x, const DiagonalOptions& options) {
    return diagonal_of("diagonal", x, options.offset);
}

Array trace(const Array& x, const TraceOptions& options) {
    const Array elements = diagonal_of("trace", x, options.offset);
    const DType dtype = checked_dtype("trace", options.dtype.value_or(sum_dtype(x.dtype())));
    if (is_complex(x.dtype()) && !is_complex(dtype) && dtype != bool_) {
        fail(StatusCode::InvalidType, "trace: {} needs a complex dtype to be summed in, not {}",
             x.dtype(), dtype);
    }
    return sum(elements, -1, {.dtype = dtype});
}

}  // namespace keel::linalg
