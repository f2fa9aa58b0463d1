#include "kernels/program.hpp"

#include <bit>
#include <cstddef>
#include <optional>
#include <unordered_map>
#include <utility>

namespace keel::kernels {
namespace {

// The earlier value that the instruction would only repeat, if there is one.
std::optional<ValueId> find_identity(const Instruction& instruction, const Program& program) {
    const auto [first, second, third] = instruction.operands;
    switch (instruction.opcode) {
        case Opcode::Cast:
        case Opcode::Bitcast:
            if (program.code[first].dtype == instruction.dtype) return first;
            break;
        case Opcode::Negative:
        case Opcode::Not:
            if (program.code[first].opcode == instruction.opcode) {
                return program.code[first].operands[0];
            }
            break;
        case Opcode::Select:
            if (second == third) return second;
            break;
        default: break;
    }
    return std::nullopt;
}

// Copies the program, letting `emit(number, instruction, copy)` choose what stands for each value.
template <typename Emit>
Program rewrite(const Program& program, Emit emit) {
    Program copy;
    copy.literals = program.literals;
    std::vector<ValueId> renamed;
    for (Instruction instruction : program.code) {
        for (ValueId& operand : operands_of(instruction)) operand = renamed[operand];
        renamed.push_back(emit(renamed.size(), instruction, copy));
    }
    for (const ValueId result : program.results) copy.results.push_back(renamed[result]);
    return copy;
}

Program merge_repeats(const Program& program) {
    std::unordered_map<std::uint64_t, ValueId> known;
    return rewrite(program, [&](std::size_t, Instruction instruction, Program& copy) {
        if (const auto same = find_identity(instruction, copy)) return *same;
        auto& operands = instruction.operands;
        if (traits(instruction.opcode).commutative && operands[0] > operands[1]) {
            std::swap(operands[0], operands[1]);
        }
        const auto [entry, is_new] = known.try_emplace(std::bit_cast<std::uint64_t>(instruction),
                                                       static_cast<ValueId>(copy.code.size()));
        if (is_new) copy.code.push_back(instruction);
        return entry->second;
    });
}

Program drop_unused(Program program) {
    std::vector<bool> used(program.code.size());
    for (const ValueId result : program.results) used[result] = true;
    for (std::size_t i = program.code.size(); i-- > 0;) {
        if (!used[i]) continue;
        for (const ValueId operand : operands_of(program.code[i])) used[operand] = true;
    }
    return rewrite(program, [&](std::size_t number, Instruction instruction, Program& copy) {
        const auto id = static_cast<ValueId>(copy.code.size());
        if (used[number]) copy.code.push_back(instruction);
        return id;
    });
}

}  // namespace

Program simplify(const Program& program) {
    return drop_unused(merge_repeats(program));
}

}  // namespace keel::kernels
