#include "dispatch/launch.hpp"

#include <algorithm>
#include <cstdlib>

namespace keel::graph {
namespace {

using kernels::Access;
using kernels::Binding;

Access classify(const Dims& extents, const Dims& strides, std::size_t rank) noexcept {
    bool dense = true;
    bool uniform = true;
    std::int64_t expected = 1;
    for (std::size_t axis = rank; axis-- > 0;) {
        dense = dense && strides[axis] == expected;
        uniform = uniform && strides[axis] == 0;
        expected *= extents[axis];
    }
    if (dense) return Access::Dense;
    return uniform ? Access::Uniform : Access::Strided;
}

void mark_per_row(Launch& launch) noexcept {
    const auto stays_along_row = [&](const Binding& binding) {
        return std::all_of(binding.strides.end() - launch.arguments.reduced_rank,
                           binding.strides.end(), [](std::int64_t stride) { return stride == 0; });
    };
    for (std::size_t i = 0; i < launch.kernel.inputs.size(); ++i) {
        Access& access = launch.kernel.inputs[i].access;
        if (access == Access::Strided && stays_along_row(launch.arguments.inputs[i])) {
            access = Access::PerRow;
        }
    }
    for (std::size_t i = 0; i < launch.kernel.outputs.size(); ++i) {
        if (stays_along_row(launch.arguments.outputs[i])) {
            launch.kernel.outputs[i].access = Access::PerRow;
        }
    }
}

void erase_axis(Dims& dims, std::size_t axis) noexcept {
    std::copy(dims.begin() + axis + 1, dims.end(), dims.begin() + axis);
    dims.pop_back();
}

}  // namespace

void Launch::reset(kernels::KernelKind kind) noexcept {
    reset_all_but_bindings(kind);
    arguments.inputs.clear();
    arguments.outputs.clear();
}

void Launch::reset_all_but_bindings(kernels::KernelKind kind) noexcept {
    kernel.kind = kind;
    kernel.combiner = {};
    kernel.inputs.clear();
    kernel.outputs.clear();
    kernel.scalars.clear();
    for (kernels::Program* program : {&kernel.body, &kernel.finish}) {
        program->code.clear();
        program->results.clear();
    }
    arguments.reduced_rank = 0;
    arguments.scalars.clear();
    sources.clear();
}

std::size_t Launch::add_input(Node* source, DType dtype, const Layout& layout) {
    kernel.inputs.push_back({.dtype = dtype, .in_memory = source != nullptr});
    arguments.inputs.push_back({.offset = layout.offset, .strides = layout.strides});
    sources.push_back(source);
    return sources.size() - 1;
}

void Launch::add_output(DType dtype, const Layout& layout) {
    kernel.outputs.push_back({.dtype = dtype});
    arguments.outputs.push_back({.offset = layout.offset, .strides = layout.strides});
}

std::size_t Launch::add_table(Node& table, std::size_t first) {
    for (std::size_t i = first; i < sources.size(); ++i) {
        if (sources[i] == &table && kernel.inputs[i].access == Access::Indexed) return i;
    }
    const std::size_t number = add_input(&table, table.dtype(), {});
    kernel.inputs.back().access = Access::Indexed;
    arguments.inputs.back().size = table.size();
    return number;
}

std::size_t Launch::merge_axes(std::size_t first, std::size_t count) {
    Dims& extents = arguments.extents;
    const auto remove = [&](std::size_t axis) {
        erase_axis(extents, axis);
        for (Binding& input : arguments.inputs) erase_axis(input.strides, axis);
        for (Binding& output : arguments.outputs) erase_axis(output.strides, axis);
        --count;
    };
    for (std::size_t axis = first; axis < first + count;) {
        const auto continues = [&](const Binding& binding) {
            return binding.strides[axis - 1] == binding.strides[axis] * extents[axis];
        };
        if (extents[axis] == 1) {
            remove(axis);
        } else if (axis > first && std::ranges::all_of(arguments.inputs, continues) &&
                   std::ranges::all_of(arguments.outputs, continues)) {
            extents[axis] *= extents[axis - 1];
            remove(axis - 1);
        } else {
            ++axis;
        }
    }
    return count;
}

void Launch::canonicalize(std::size_t finish_inputs) {
    const Dims& extents = arguments.extents;
    for (auto* bindings : {&arguments.inputs, &arguments.outputs}) {
        for (Binding& binding : *bindings) {
            while (binding.strides.size() < extents.size()) binding.strides.push_back(0);
        }
    }
    const std::size_t kept = merge_axes(0, extents.size() - arguments.reduced_rank);
    arguments.reduced_rank = merge_axes(kept, arguments.reduced_rank);

    for (std::size_t i = 0; i < kernel.inputs.size(); ++i) {
        if (kernel.inputs[i].access == Access::Indexed) continue;
        kernel.inputs[i].access = classify(extents, arguments.inputs[i].strides,
                                           i < finish_inputs ? kept : extents.size());
    }
    if (kernel.kind == kernels::KernelKind::Scatter) return;
    const std::size_t stored = kernel.kind == kernels::KernelKind::Reduce ? kept : extents.size();
    for (std::size_t i = 0; i < kernel.outputs.size(); ++i) {
        kernel.outputs[i].access = classify(extents, arguments.outputs[i].strides, stored);
    }
    if (kernel.kind == kernels::KernelKind::Rows) mark_per_row(*this);
}

bool Launch::reads_across_rows() const noexcept {
    constexpr std::int64_t far = 16;  // Elements this far apart share no cache line.
    const auto is_unit = [](std::int64_t stride) { return std::abs(stride) == 1; };
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Dims& strides = arguments.inputs[i].strides;
        if (sources[i] != nullptr && std::abs(strides.back()) >= far &&
            std::ranges::any_of(strides, is_unit)) {
            return true;
        }
    }
    return false;
}

}  // namespace keel::graph
