#include "base/failure.hpp"
#include "nn/float_call.hpp"

#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>

namespace keel::nn {

Array linear(const Array& x, const Array& weight, const LinearOptions& options) {
    const FloatCall call("linear", x, {weight, options.bias});
    if (x.ndim() == 0 || weight.ndim() != 2 || x.shape(-1) != weight.shape(1)) {
        fail(StatusCode::InvalidArgument,
             "linear: shapes {} and {} are not (…, inputs) and (outputs, inputs)", x.shape(),
             weight.shape());
    }
    Array y = matmul(call.working(x), matrix_transpose(call.working(weight)));
    if (options.bias) y += call.along("bias", *options.bias, y.shape(), y.shape().size() - 1);
    return call.rounded(y);
}

}  // namespace keel::nn
