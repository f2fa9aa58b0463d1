#include "kernels/kernel.hpp"

#include <algorithm>
#include <bit>

namespace keel::kernels {

std::size_t KernelHash::operator()(const Kernel& kernel) const noexcept {
    auto hash =
        static_cast<std::uint64_t>(kernel.kind) * 8 + static_cast<std::uint64_t>(kernel.combiner);
    const auto mix = [&](std::uint64_t word) {
        hash = (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15;
    };
    for (const auto* parameters : {&kernel.inputs, &kernel.outputs}) {
        for (const Parameter& parameter : *parameters) {
            mix(static_cast<std::uint64_t>(parameter.dtype) * 8 +
                static_cast<std::uint64_t>(parameter.access));
        }
    }
    for (const Program* program : {&kernel.body, &kernel.finish}) {
        for (const Instruction& instruction : program->code) {
            mix(std::bit_cast<std::uint64_t>(instruction));
        }
    }
    return hash;
}

Kernel simplified(const Kernel& kernel) {
    Kernel result = kernel;
    result.body = simplify(kernel.body);
    result.finish = simplify(kernel.finish);
    return result;
}

bool uses_dtype(const Kernel& kernel, DType dtype) noexcept {
    const auto has_it = [&](const auto& items) {
        return std::ranges::any_of(items, [&](const auto& item) { return item.dtype == dtype; });
    };
    return has_it(kernel.inputs) || has_it(kernel.body.code) || has_it(kernel.finish.code) ||
           std::ranges::find(kernel.scalars, dtype) != kernel.scalars.end();
}

int level_of(const Kernel& kernel) noexcept {
    if (kernel.kind >= KernelKind::Rows) return 3;
    const auto is_later = [](const Instruction& step) { return step.opcode >= Opcode::Literal; };
    const bool has_later = kernel.kind >= KernelKind::Scan ||
                           std::ranges::any_of(kernel.body.code, is_later) ||
                           std::ranges::any_of(kernel.finish.code, is_later);
    return has_later ? 2 : 1;
}

DType combined_dtype(const Kernel& kernel) noexcept {
    return kernel.body.code[kernel.body.results.back()].dtype;
}

}  // namespace keel::kernels
