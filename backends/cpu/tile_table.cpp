#include "backends/cpu/tile_table.hpp"

#include "base/dtype_traits.hpp"

#include <optional>
#include <utility>

namespace keel::cpu {
namespace {

using kernels::Opcode;
using Source = TileProgram::Invariant::Source;

std::optional<Source> invariant_source(const kernels::Instruction& leaf,
                                       const std::vector<kernels::Parameter>& parameters) noexcept {
    if (leaf.opcode == Opcode::Scalar) return Source::Scalar;
    if (leaf.opcode == Opcode::Literal) return Source::Literal;
    const bool is_uniform = parameters[leaf.operands[0]].access == kernels::Access::Uniform;
    if (leaf.opcode == Opcode::Load && is_uniform) return Source::UniformInput;
    return std::nullopt;
}

}  // namespace

TileTable::TileTable(const kernels::Program& program,
                     const std::vector<kernels::Parameter>& parameters, const Loops& loops,
                     TileProgram& out)
    : program_(program), out_(out), values_(program.code.size()) {
    for (const ValueId result : program.results) ++values_[result].uses;
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        const kernels::Instruction& instruction = program.code[i];
        for (const ValueId operand : operands_of(instruction)) ++values_[operand].uses;
        if (!operands_of(instruction).empty()) continue;

        Value& leaf = values_[i];
        leaf.has_tile = true;
        leaf.tile = add_tile();
        const ValueId number = instruction.operands[0];
        const std::int64_t width = width_of(instruction.dtype);
        const CopyLoops copy = loops.copy(traits(instruction.dtype).bytes);
        if (const std::optional<Source> source = invariant_source(instruction, parameters)) {
            leaf.invariant = static_cast<int>(out.invariants.size());
            out.invariants.push_back({leaf.tile, number, *source, false, width, copy});
        } else {
            leaf.is_stream = instruction.opcode == Opcode::Load;
            out.inputs.push_back({leaf.tile, number, !leaf.is_stream, width, copy});
        }
    }
}

TileTable::TileId TileTable::whole_tile(ValueId id) {
    if (is_invariant(id)) out_.invariants[values_[id].invariant].needs_filling = true;
    return values_[id].tile;
}

bool TileTable::starts_stream(ValueId id) noexcept {
    return std::exchange(values_[id].is_stream, false);
}

TileTable::TileId TileTable::assign(ValueId id) {
    if (program_.results.size() == 1 && program_.results[0] == id) return assign_final(id);
    if (free_tiles_.empty()) free_tiles_.push_back(add_tile());
    Value& value = values_[id];
    value.has_tile = true;
    value.is_temporary = true;
    value.tile = free_tiles_.back();
    free_tiles_.pop_back();
    return value.tile;
}

TileTable::TileId TileTable::assign_final(ValueId id) {
    Value& value = values_[id];
    value.has_tile = true;
    value.is_final = true;
    value.is_stream = true;
    value.tile = program_.results.size() == 1 ? TileProgram::destination : add_tile();
    return value.tile;
}

void TileTable::consume(ValueId id) {
    Value& value = values_[id];
    if (--value.uses == 0 && value.is_temporary) free_tiles_.push_back(value.tile);
}

}  // namespace keel::cpu
