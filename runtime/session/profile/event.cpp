#include "session/profile/event.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/kernel.hpp"
#include "kernels/opcode.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace keel::profile {
namespace {

using kernels::Binding;
using kernels::Kernel;
using kernels::KernelKind;

// The title alone would make all maps look alike.
std::string name_of(const Kernel& kernel) {
    constexpr std::size_t most_named = 4;
    std::vector<kernels::Opcode> opcodes;  // Costliest first.
    const auto cheapness = [](kernels::Opcode opcode) { return -traits(opcode).cost; };
    for (const kernels::Program* program : {&kernel.body, &kernel.finish}) {
        for (const kernels::Instruction& instruction : program->code) {
            if (traits(instruction.opcode).arity > 0 &&
                std::ranges::count(opcodes, instruction.opcode) == 0) {
                const auto place =
                    std::ranges::upper_bound(opcodes, cheapness(instruction.opcode), {}, cheapness);
                opcodes.insert(place, instruction.opcode);
            }
        }
    }
    std::string name = title(kernel);
    for (std::size_t i = 0; i < std::min(opcodes.size(), most_named); ++i) {
        name += i == 0 ? ": " : ", ";
        name += traits(opcodes[i]).name;
    }
    return opcodes.size() > most_named ? name + ", ..." : name;
}

/// The bytes of one allocation that some operands touch.
struct Footprint {
    MemoryHandle memory;
    std::int64_t begin;
    std::int64_t end;
    std::int64_t bytes;  ///< Summed over the operands, which may overlap.
};

Footprint footprint_of(const Activity& activity, const kernels::Parameter& parameter,
                       const Binding& binding) {
    const Dims& extents = activity.arguments->extents;
    std::int64_t first = binding.offset;
    std::int64_t last = binding.offset;
    // A broadcast index space may have more points than an integer can count in bytes.
    double elements = 1;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const std::int64_t stride = binding.strides[axis];
        (stride < 0 ? first : last) += stride * (extents[axis] - 1);
        if (stride != 0 || parameter.access == kernels::Access::Indexed) {
            elements *= static_cast<double>(extents[axis]);
        }
    }
    if (parameter.access == kernels::Access::Indexed) {
        last += binding.size - 1;
        const KernelKind kind = activity.kernel->kind;
        if (kind == KernelKind::Factor || kind == KernelKind::Fft) {
            elements = static_cast<double>(binding.size);
        }
    }
    const std::int64_t width = width_of(parameter.dtype);
    const auto touched =
        static_cast<std::int64_t>(std::min(elements, static_cast<double>(last + 1 - first)));
    return {binding.memory, first * width, (last + 1) * width, touched * width};
}

// Views of one array, as in a stencil, count for no more than the range that they cover together.
std::int64_t bytes_touched(const Activity& activity, std::span<const kernels::Parameter> parameters,
                           std::span<const Binding> bindings) {
    std::vector<Footprint> footprints;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (!parameters[i].in_memory) continue;
        const Footprint own = footprint_of(activity, parameters[i], bindings[i]);
        const auto shared = std::ranges::find_if(footprints, [&](const Footprint& other) {
            return other.memory == own.memory && other.begin < own.end && own.begin < other.end;
        });
        if (shared == footprints.end()) {
            footprints.push_back(own);
        } else {
            *shared = {own.memory, std::min(own.begin, shared->begin),
                       std::max(own.end, shared->end), own.bytes + shared->bytes};
        }
    }
    std::int64_t total = 0;
    for (const Footprint& part : footprints) total += std::min(part.bytes, part.end - part.begin);
    return total;
}

}  // namespace

double in_seconds(Clock::duration duration) noexcept {
    return std::chrono::duration<double>(duration).count();
}

ProfileEvent event_of(const Activity& activity, Clock::time_point origin) {
    ProfileEvent event{.kernel = activity.serial,
                       .device = std::string(activity.device),
                       .start = in_seconds(activity.start - origin),
                       .seconds = in_seconds(activity.end - activity.start),
                       .compile_seconds = in_seconds(activity.compiling)};
    if (activity.kernel == nullptr) {
        event.name = activity.is_upload ? "upload" : "download";
        (activity.is_upload ? event.bytes_written : event.bytes_read) =
            static_cast<std::int64_t>(activity.bytes_copied);
        return event;
    }
    const kernels::Arguments& arguments = *activity.arguments;
    event.name = name_of(*activity.kernel);
    event.extents = arguments.extents;
    event.bytes_read = bytes_touched(activity, activity.kernel->inputs, arguments.inputs);
    event.bytes_written = bytes_touched(activity, activity.kernel->outputs, arguments.outputs);
    return event;
}

std::string listing_of(const Activity& activity) {
    return listing(simplified(*activity.kernel));
}

double bandwidth(double bytes, double seconds) noexcept {
    return seconds > 0 ? bytes / seconds / 1e9 : 0;
}

}  // namespace keel::profile
