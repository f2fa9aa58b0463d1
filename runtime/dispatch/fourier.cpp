#include "dispatch/fourier.hpp"

#include "base/dtype_traits.hpp"
#include "base/try.hpp"
#include "dispatch/budget.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/transfer.hpp"

#include <array>
#include <mutex>

namespace keel::graph {
namespace {

using kernels::Routine;

kernels::Kernel kernel_for(Routine routine, DType input) {
    const DType output =
        routine == Routine::InverseRealFourier ? real_dtype(input) : complex_dtype(input);
    kernels::Kernel kernel;
    kernel.kind = kernels::KernelKind::Fft;
    kernel.routine = routine;
    kernel.inputs = {{input, kernels::Access::Indexed}};
    kernel.outputs = {{output, kernels::Access::Indexed}};
    return kernel;
}

// The same elements in memory and in row-major order: Data, or a View of Data. Unlike a Reader,
// this judges no check. Needs the engine's lock.
NodeRef stored_densely(Node& node) {
    NodeRef dense(node);
    if (node.is<View>() && !is_dense(node.shape(), node.as<View>().layout.strides)) {
        dense = Node::make(node.engine(), node.dtype(), node.shape(),
                           Elementwise{kernels::Opcode::Cast}, {NodeRef(node)});
    }
    const std::array roots{dense.get()};
    if (!dense->is<Data>()) evaluate_within_budget(roots);
    return dense;
}

kernels::Binding binding_of(const Node& dense) {
    if (dense.is<Data>()) return {dense.memory(), 0, {0, 0}, dense.size()};
    return {dense.input(0).memory(), dense.as<View>().layout.offset, {0, 0}, dense.size()};
}

}  // namespace

bool has_fourier_kernel(Routine routine, const Node& input) {
    const Device& device = input.engine()->executor().device();
    const kernels::Kernel kernel = kernel_for(routine, input.dtype());
    return device.kernel_level() >= level_of(kernel) &&
           (device.info().has_float64 || real_dtype(input.dtype()) == float32) &&
           device.supports(kernel);
}

Result<NodeRef> fourier(Routine routine, std::int64_t length, Node& input) {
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
    }
    if (const auto checks = inherited_checks(std::array{NodeRef(input)})) {
        for (const std::shared_ptr<DeferredCheck>& check : *checks) result->add_check(check);
    }
    enforce_budget(*result);
    return result;
}

}  // namespace keel::graph
