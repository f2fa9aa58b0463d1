#include "ops/linalg/shapes.hpp"

#include "array/handle.hpp"
#include "base/failure.hpp"

namespace keel {

Dims joined(Dims first, const Dims& second) {
    for (const std::int64_t value : second) first.push_back(value);
    return first;
}

Shape stack_of(Shape shape) {
    shape.pop_back();
    shape.pop_back();
    return shape;
}

Array checked_matrices(std::string_view function, const Array& x) {
    const Shape& shape = node_of(function, x).shape();
    if (shape.size() < 2) {
        fail(StatusCode::InvalidArgument, "{}: needs two axes or more, not shape {}", function,
             shape);
    }
    return x;
}

Array checked_square(std::string_view function, const Array& x) {
    if (checked_matrices(function, x).shape(-1) != x.shape(-2)) {
        fail(StatusCode::InvalidArgument, "{}: needs square matrices, not shape {}", function,
             x.shape());
    }
    return x;
}

}  // namespace keel
