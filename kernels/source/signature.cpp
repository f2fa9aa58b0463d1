#include "kernels/source/signature.hpp"

#include "base/dtype_traits.hpp"

#include <array>

namespace keel::kernels::source {
namespace {

using Role = Field::Role;

constexpr auto size_names = std::to_array<SizeName>({
    {"count", &Sizes::count},
    {"length", &Sizes::length},
    {"rows", &Sizes::rows},
    {"columns", &Sizes::columns},
    {"blocks", &Sizes::blocks},
    {"span_log", &Sizes::span_log},
});

bool takes_size(const Variant& variant, const SizeName& size) noexcept {
    const auto is = [&](auto... members) { return ((size.member == members) || ...); };
    switch (variant.strategy) {
        case Strategy::MapInOrder: return is(&Sizes::count, &Sizes::length);
        case Strategy::MapInTiles: return is(&Sizes::count, &Sizes::rows, &Sizes::columns);
        case Strategy::RowsAtOnce:
        case Strategy::RowsInTurns: return !is(&Sizes::columns, &Sizes::blocks);
        case Strategy::GemmInTiles: return !is(&Sizes::blocks, &Sizes::span_log);
        case Strategy::ScanTotals:
        case Strategy::ScanPrefixes: return !is(&Sizes::columns, &Sizes::span_log);
        case Strategy::ScatterAtOnce: return is(&Sizes::count);
        case Strategy::ScatterList:
        case Strategy::ScatterClaim:
        case Strategy::ScatterWinners: return is(&Sizes::count, &Sizes::span_log);
        default: return !is(&Sizes::columns);
    }
}

// How many of Partials' two places the pass takes.
std::size_t partials_taken(const Kernel& kernel, const Variant& variant) noexcept {
    switch (kernel.kind) {
        case KernelKind::Scan: return 2;
        case KernelKind::Reduce:
        case KernelKind::Sort: return variant.reads_partials ? 2 : 1;
        case KernelKind::Scatter: return variant.strategy == Strategy::ScatterAtOnce ? 0 : 1;
        default: return 0;
    }
}

// Such a pass sees no operand, so its program serves many kernels.
bool is_between_temporaries(const Kernel& kernel, const Variant& variant) noexcept {
    return variant.reads_partials &&
           (kernel.kind == KernelKind::Scan || kernel.kind == KernelKind::Scatter);
}

Addressing addressing_of(Access access, Strategy strategy) noexcept {
    if (access == Access::Indexed) return Addressing::Indexed;
    if (access == Access::Uniform) return Addressing::Fixed;
    // Tiles do not visit the points in row-major order.
    const bool tiled = strategy == Strategy::MapInTiles || strategy == Strategy::GemmInTiles;
    return access == Access::Dense && !tiled ? Addressing::Flat : Addressing::Strided;
}

void note_uses(const Program& program, bool in_finish, std::vector<Operand>& operands) {
    for (const Instruction& instruction : program.code) {
        if (instruction.opcode == Opcode::Gather) {
            operands[instruction.operands[1]].addressing = Addressing::Indexed;
            operands[instruction.operands[1]].in_finish = in_finish;
        }
        const bool loads = instruction.opcode == Opcode::Load;
        if (!loads && instruction.opcode != Opcode::Position) continue;
        Operand& input = operands[instruction.operands[0]];
        (loads ? input.accessed : input.positioned) = true;
        input.in_finish = in_finish;
    }
}

void add_operand_fields(const Operand& operand, std::uint8_t index_bytes,
                        std::vector<Field>& fields) {
    if (operand.addressing == Addressing::Unused) return;
    const std::uint8_t bytes = operand.positioned ? 8 : index_bytes;
    const bool is_indexed = operand.addressing == Addressing::Indexed;
    if (operand.accessed || is_indexed) fields.push_back({Role::Memory, 8, operand.number});
    if (is_indexed) fields.push_back({Role::Limit, bytes, operand.number});
    fields.push_back({Role::Offset, bytes, operand.number});
    if (operand.addressing != Addressing::Strided) return;
    for (std::size_t axis = 0; axis < operand.axes; ++axis) {
        fields.push_back({Role::Stride, bytes, operand.number, axis});
    }
}

}  // namespace

std::vector<Operand> operands_of(const Kernel& kernel, const Variant& variant) {
    if (is_between_temporaries(kernel, variant)) return {};
    std::vector<Operand> operands(kernel.inputs.size() + kernel.outputs.size());
    if (!variant.reads_partials) note_uses(kernel.body, false, operands);
    note_uses(kernel.finish, true, operands);

    for (std::size_t number = 0; Operand & operand : operands) {
        operand.number = number++;
        operand.is_output = operand.number >= kernel.inputs.size();
        const Parameter& parameter = operand.is_output
                                         ? kernel.outputs[operand.number - kernel.inputs.size()]
                                         : kernel.inputs[operand.number];
        operand.dtype = parameter.dtype;
        operand.accessed |= operand.is_output || kernel.kind == KernelKind::Gemm;
        operand.in_finish |= operand.is_output && kernel.kind == KernelKind::Reduce;
        operand.in_finish |= parameter.access == Access::PerRow;
        operand.marked = operand.number < 64 && ((variant.marked >> operand.number) & 1) != 0;
        operand.axes = variant.rank + (operand.in_finish ? 0U : variant.reduced_rank);
        if (operand.accessed || operand.positioned) {
            operand.addressing = addressing_of(parameter.access, variant.strategy);
        }
        if (operand.addressing == Addressing::Indexed) operand.accessed = false;
    }
    return operands;
}

Signature signature_of(const Kernel& kernel, const Variant& variant) {
    Signature signature{.operands = operands_of(kernel, variant), .fields = {}};
    std::vector<Field>& fields = signature.fields;
    const std::uint8_t index_bytes = variant.wide ? 8 : 4;

    for (const Operand& operand : signature.operands) {
        add_operand_fields(operand, index_bytes, fields);
    }
    for (std::size_t side = 0; side < partials_taken(kernel, variant); ++side) {
        fields.push_back({Role::Partials, 8, side});
        fields.push_back({Role::PartialsOffset, index_bytes, side});
    }
    const std::size_t scalars = is_between_temporaries(kernel, variant) ? 0 : kernel.scalars.size();
    for (std::size_t number = 0; number < scalars; ++number) {
        fields.push_back(
            {Role::Scalar, static_cast<std::uint8_t>(width_of(kernel.scalars[number])), number});
    }
    for (std::size_t number = 0; number < size_names.size(); ++number) {
        if (takes_size(variant, size_names[number])) {
            fields.push_back({Role::Size, index_bytes, number});
        }
    }
    // The first of the kept axes, and the first of the reduced ones, take what is left over.
    for (std::size_t axis = 1; axis < std::size_t{variant.rank} + variant.reduced_rank; ++axis) {
        if (axis == variant.rank) continue;
        fields.push_back({Role::Extent, index_bytes, 0, axis});
        if (variant.wide) continue;
        fields.push_back({Role::Multiplier, 4, 0, axis});
        fields.push_back({Role::Shift, 4, 0, axis});
    }
    return signature;
}

const SizeName& size_name(std::size_t number) noexcept {
    return size_names[number];
}

}  // namespace keel::kernels::source
