#include "dispatch/factor.hpp"

#include "base/dtype_traits.hpp"
#include "base/try.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/transfer.hpp"

#include <mutex>

namespace keel::graph {

Result<std::vector<NodeRef>> factor(kernels::Routine routine, const Dims& extents,
                                    std::vector<NodeRef> inputs,
                                    const std::vector<FactorOutput>& outputs) {
    const std::shared_ptr<Engine> engine = inputs.front()->engine();
    const Dims no_strides = Dims::filled(extents.size(), 0);
    kernels::Kernel kernel;
    kernel.kind = kernels::KernelKind::Factor;
    kernel.routine = routine;
    kernels::Arguments arguments;
    arguments.extents = extents;

    std::vector<Reader> held;
    held.reserve(inputs.size());
    for (const NodeRef& input : inputs) held.emplace_back(*input);
    std::vector<NodeRef> results;
    results.reserve(outputs.size());
    for (const FactorOutput& output : outputs) {
        const Node& data = *results.emplace_back(allocate_data(engine, output.dtype, output.shape));
        kernel.outputs.push_back({output.dtype, kernels::Access::Indexed});
        arguments.outputs.push_back({data.memory(), 0, no_strides, data.size()});
    }

    const std::lock_guard lock(engine->mutex());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Node& input = *inputs[i];
        const DeviceSpan span = held[i].span();
        const auto offset = static_cast<std::int64_t>(span.offset) / width_of(input.dtype());
        kernel.inputs.push_back({input.dtype(), kernels::Access::Indexed});
        arguments.inputs.push_back({span.memory, offset, no_strides, input.size()});
    }
    KEEL_TRY(engine->launcher().launch(kernel, arguments));
    return results;
}

}  // namespace keel::graph
