#include "base/failure.hpp"
#include "kernels/kernel.hpp"

#include <array>
#include <string_view>

namespace keel::kernels {
namespace {

constexpr std::array combiner_names{"sum",    "product", "min",  "max",
                                    "argmin", "argmax",  "last", "only"};
constexpr std::array access_names{"strided",      "dense",   "uniform", "row-major",
                                  "column-major", "indexed", "per row"};
constexpr std::array routine_names{
    "cholesky", "lu",  "determinant", "log determinant", "solve", "triangular solve", "qr", "eigh",
    "eig",      "svd", "forward",     "inverse",         "real",  "inverse real"};

std::string_view name_of(Combiner combiner) {
    return combiner_names.at(static_cast<std::size_t>(combiner));
}

std::string_view name_of(Access access) {
    return access_names.at(static_cast<std::size_t>(access));
}

std::string_view name_of(Routine routine) {
    return routine_names.at(static_cast<std::size_t>(routine));
}

std::string right_side(const Kernel& kernel, const Instruction& instruction, char prefix) {
    const OpcodeTraits& opcode = traits(instruction.opcode);
    const ValueId first = instruction.operands[0];
    switch (instruction.opcode) {
        case Opcode::Load:
            return fmt::format("input {} ({})", first, name_of(kernel.inputs[first].access));
        case Opcode::Position: return "position";
        case Opcode::Scalar: return fmt::format("scalar {}", first);
        case Opcode::Literal: return fmt::format("literal {}", first);
        case Opcode::Gather:
            return fmt::format("input {} at {}{}", instruction.operands[1], prefix, first);
        case Opcode::Reduced:
            return fmt::format("{} of v{}", name_of(kernel.combiner), kernel.body.results[0]);
        default: break;
    }
    std::string text = fmt::format("{}({}{}", opcode.name, prefix, first);
    for (int i = 1; i < opcode.arity; ++i) {
        text += fmt::format(", {}{}", prefix, instruction.operands[i]);
    }
    return text + ")";
}

std::string statements(const Kernel& kernel, const Program& program, char prefix) {
    std::string text;
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        text += fmt::format("  {}{}: {} = {}\n", prefix, i, program.code[i].dtype,
                            right_side(kernel, program.code[i], prefix));
    }
    return text;
}

std::string stores(const Kernel& kernel, const Program& program, char prefix) {
    std::string text;
    for (std::size_t i = 0; i < program.results.size(); ++i) {
        text += fmt::format("  output {} ({}) = {}{}\n", i, name_of(kernel.outputs[i].access),
                            prefix, program.results[i]);
    }
    return text;
}

}  // namespace

std::string title(const Kernel& kernel) {
    switch (kernel.kind) {
        case KernelKind::Map: return "map";
        case KernelKind::Reduce: return fmt::format("reduce ({})", name_of(kernel.combiner));
        case KernelKind::Scan: return fmt::format("scan ({})", name_of(kernel.combiner));
        case KernelKind::Scatter: return fmt::format("scatter ({})", name_of(kernel.combiner));
        case KernelKind::Sort: return kernel.outputs[0].dtype == int64 ? "sort (places)" : "sort";
        case KernelKind::Factor: return fmt::format("factorisation ({})", name_of(kernel.routine));
        case KernelKind::Rows: return "rows";
        case KernelKind::Fft: return fmt::format("fft ({})", name_of(kernel.routine));
        case KernelKind::Gemm: break;
    }
    return "gemm";
}

std::string listing(const Kernel& kernel) {
    switch (kernel.kind) {
        case KernelKind::Map:
        case KernelKind::Rows:
            return statements(kernel, kernel.body, 'v') + stores(kernel, kernel.body, 'v');
        case KernelKind::Reduce:
            return statements(kernel, kernel.body, 'v') + statements(kernel, kernel.finish, 'r') +
                   stores(kernel, kernel.finish, 'r');
        case KernelKind::Scan:
        case KernelKind::Sort:
            return fmt::format(
                "{}  output 0 ({}) = {} of v{}\n", statements(kernel, kernel.body, 'v'),
                name_of(kernel.outputs[0].access), title(kernel), kernel.body.results[0]);
        case KernelKind::Scatter:
            return fmt::format("{}  output 0 at v{} takes v{}\n",
                               statements(kernel, kernel.body, 'v'), kernel.body.results[0],
                               kernel.body.results[1]);
        case KernelKind::Factor:
        case KernelKind::Fft: return {};
        case KernelKind::Gemm: break;
    }
    return fmt::format("  output 0: {} = input 0 ({}) @ input 1 ({})\n", kernel.outputs[0].dtype,
                       name_of(kernel.inputs[0].access), name_of(kernel.inputs[1].access));
}

}  // namespace keel::kernels
