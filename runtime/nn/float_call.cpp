#include "nn/float_call.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "ops/operands.hpp"

#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>

namespace keel::nn {

FloatCall::FloatCall(std::string_view function, const Array& first,
                     std::initializer_list<std::optional<Array>> others)
    : function_(function), first_(first), dtype_(required_dtype(function, first, Takes::Floats)) {
    for (const std::optional<Array>& other : others) {
        if (other) dtype_ = result_type(dtype_, required_dtype(function, *other, Takes::Floats));
    }
}

Array FloatCall::working(const Array& operand) const {
    return astype(beside(function_, operand, first_), widened(dtype_));
}

Array FloatCall::fitted(std::string_view role, const Array& operand, const Shape& shape) const {
    if (!broadcasts_to(operand.shape(), shape)) {
        fail(StatusCode::InvalidArgument, "{}: the {} has shape {}, which does not broadcast to {}",
             function_, role, operand.shape(), shape);
    }
    return working(operand);
}

Array FloatCall::along(std::string_view role, const Array& operand, const Shape& shape,
                       std::size_t axis) const {
    if (operand.shape() != Shape{shape[axis]}) {
        fail(StatusCode::InvalidArgument, "{}: the {} has shape {}, and must have {}", function_,
             role, operand.shape(), Shape{shape[axis]});
    }
    Shape spread = Shape::filled(shape.size() - axis, 1);
    spread[0] = shape[axis];
    return reshape(working(operand), spread);
}

Array FloatCall::rounded(const Array& result) const {
    return astype(result, dtype_);
}

}  // namespace keel::nn
