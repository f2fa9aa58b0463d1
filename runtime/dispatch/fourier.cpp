#include "dispatch/fourier.hpp"

#include "base/dtype_traits.hpp"
#include "base/try.hpp"
#include "base/value.hpp"
#include "dispatch/budget.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/transfer.hpp"

#include <array>
#include <mutex>

namespace keel::graph {
namespace {

using kernels::Access;
using kernels::Opcode;
using kernels::Routine;

kernels::Kernel kernel_for(Routine routine, DType input) {
    const DType output =
        routine == Routine::InverseRealFourier ? real_dtype(input) : complex_dtype(input);
    kernels::Kernel kernel;
    kernel.kind = kernels::KernelKind::Fft;
    kernel.routine = routine;
    kernel.inputs = {{input, Access::Indexed}};
    kernel.outputs = {{output, Access::Indexed}};
    return kernel;
}

// The same elements in memory and in row-major order: Data, or a View of Data. Unlike a Reader,
// this judges no check. Needs the engine's lock.
NodeRef stored_densely(Node& node) {
    NodeRef dense(node);
    if (node.is<View>() && !is_dense(node.shape(), node.as<View>().layout.strides)) {
        dense = Node::make(node.engine(), node.dtype(), node.shape(), Elementwise{Opcode::Cast},
                           {NodeRef(node)});
    }
    const std::array roots{dense.get()};
    if (!dense->is<Data>()) evaluate_within_budget(roots);
    return dense;
}

kernels::Binding binding_of(const Node& dense) {
    if (dense.is<Data>()) return {dense.memory(), 0, {0, 0}, dense.size()};
    return {dense.input(0).memory(), dense.as<View>().layout.offset, {0, 0}, dense.size()};
}

// In place, and as one run of real numbers. A node would be lowered to two strided operands, which
// take as long as the transform. Needs the engine's lock.
Status divide(Node& data, double divisor) {
    const DType part = real_dtype(data.dtype());
    kernels::Kernel kernel;
    kernel.inputs = kernel.outputs = {{part, Access::Dense}};
    kernel.scalars = {part};
    kernel.body = {
        .code = {{Opcode::Load, part}, {Opcode::Scalar, part}, {Opcode::Divide, part, {0, 1}}},
        .results = {2}};
    kernels::Arguments arguments;
    arguments.extents = {data.size() * (is_complex(data.dtype()) ? 2 : 1)};
    arguments.inputs = arguments.outputs = {{.memory = data.memory(), .strides = {1}}};
    arguments.scalars = {Value::of(divisor).to(part).bits};
    return data.engine()->launcher().launch(kernel, arguments);
}

}  // namespace

bool has_fourier_kernel(Routine routine, const Node& input) {
    const Device& device = input.engine()->executor().device();
    const kernels::Kernel kernel = kernel_for(routine, input.dtype());
    return device.kernel_level() >= level_of(kernel) &&
           (device.info().has_float64 || real_dtype(input.dtype()) == float32) &&
           device.supports(kernel);
}

Result<NodeRef> fourier(Routine routine, std::int64_t length, double divisor, Node& input) {
    const kernels::Kernel kernel = kernel_for(routine, input.dtype());
    Shape shape = input.shape();
    kernels::Arguments arguments;
    arguments.extents = {input.size() / shape.back(), length};
    shape.back() = routine == Routine::RealFourier ? length / 2 + 1 : length;

    NodeRef result;
    {
        const std::lock_guard lock(input.engine()->mutex());
        const NodeRef dense = stored_densely(input);
        result = allocate_data(input.engine(), kernel.outputs.front().dtype, shape);
        arguments.inputs.push_back(binding_of(*dense));
        arguments.outputs.push_back(binding_of(*result));
        KEEL_TRY(input.engine()->launcher().launch(kernel, arguments));
        if (divisor != 1) KEEL_TRY(divide(*result, divisor));
    }
    if (const auto checks = inherited_checks(std::array{NodeRef(input)})) {
        for (const std::shared_ptr<DeferredCheck>& check : *checks) result->add_check(check);
    }
    enforce_budget(*result);
    return result;
}

}  // namespace keel::graph
