#include "dispatch/fallback.hpp"

#include "base/dtype_traits.hpp"
#include "base/layout.hpp"
#include "base/try.hpp"
#include "kernels/lowering/lowering.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

/// A copy of part of an operand on the other device.
struct Mirror {
    DeviceSpan original;
    Buffer copy;
};

// Also points `binding` at the copy.
Result<Mirror> make_mirror(Executor& away, const Dims& extents, DType dtype,
                           kernels::Binding& binding) {
    auto [low, high] = range_of(extents, binding.strides, binding.offset);
    high += std::max<std::int64_t>(binding.size - 1, 0);
    const DeviceSpan original{binding.memory, static_cast<std::size_t>(low * width_of(dtype)),
                              static_cast<std::size_t>((high - low + 1) * width_of(dtype))};
    Result<Buffer> copy = away.allocator().allocate(original.size);
    KEEL_TRY(copy);
    binding.memory = copy->memory();
    binding.offset -= low;
    return Mirror{original, *std::move(copy)};
}

}  // namespace

Status launch_elsewhere(Executor& home, Executor& away, const kernels::Kernel& kernel,
                        const kernels::Arguments& arguments,
                        FunctionRef<Status(const kernels::Arguments&)> launch) {
    kernels::Arguments moved = arguments;
    std::vector<Mirror> inputs;
    for (std::size_t i = 0; i < moved.inputs.size(); ++i) {
        if (!kernel.inputs[i].in_memory) continue;
        Result<Mirror> mirror =
            make_mirror(away, moved.extents, kernel.inputs[i].dtype, moved.inputs[i]);
        KEEL_TRY(mirror);
        KEEL_TRY(copy_between(home, mirror->original, away, mirror->copy.span()));
        inputs.push_back(*std::move(mirror));
    }
    std::vector<Mirror> outputs;
    for (std::size_t i = 0; i < moved.outputs.size(); ++i) {
        Result<Mirror> mirror =
            make_mirror(away, moved.extents, kernel.outputs[i].dtype, moved.outputs[i]);
        KEEL_TRY(mirror);
        // The gaps between a strided output's elements travel back too, so they must be right.
        if (kernel.outputs[i].access != kernels::Access::Dense &&
            kernel.kind != kernels::KernelKind::Factor && kernel.kind != kernels::KernelKind::Fft) {
            KEEL_TRY(copy_between(home, mirror->original, away, mirror->copy.span()));
        }
        outputs.push_back(*std::move(mirror));
    }

    // Only now, since the two parts of a complex output must share one mirror.
    if (needs_lowering(kernel)) moved = lowered(kernel, moved);
    KEEL_TRY(launch(moved));
    for (const Mirror& output : outputs) {
        KEEL_TRY(copy_between(away, output.copy.span(), home, output.original));
    }
    return {};
}

}  // namespace keel::graph
