#include "kernels/row_stages.hpp"

#include "kernels/combiner.hpp"
#include "kernels/program.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace keel::kernels {
namespace {

// One load and one cheap operation, as in `x - mean`, are better repeated than kept.
constexpr int cheap = traits(Opcode::Load).cost + 1;

struct Facts {
    bool per_row = true;
    std::size_t stage = 0;  // The first that can know the value.
    int cost = 0;           // At a point, as far as it matters.
    std::optional<std::size_t> computed_in{};
    bool is_kept = false;
};

Facts facts_of(const Kernel& kernel, const Instruction& instruction,
               const std::vector<Facts>& earlier) {
    Facts facts{.cost = traits(instruction.opcode).cost};
    if (instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Position) {
        const Access access = kernel.inputs[instruction.operands[0]].access;
        facts.per_row = access == Access::Uniform || access == Access::PerRow;
    }
    for (const ValueId operand : operands_of(instruction)) {
        facts.per_row = facts.per_row && earlier[operand].per_row;
        facts.stage = std::max(facts.stage, earlier[operand].stage);
        facts.cost += earlier[operand].cost;
    }
    if (combines_row(instruction.opcode)) {
        facts.per_row = true;
        ++facts.stage;
    }
    facts.cost = facts.per_row ? 0 : std::min(facts.cost, cheap + 1);
    return facts;
}

// Finds what the points of one stage compute, going back from what it combines and stores.
void trace_points(const Program& body, Reuse reuse, std::size_t number,
                  std::vector<RowStage>& stages, std::vector<Facts>& facts) {
    RowStage& stage = stages[number];
    std::vector<bool> needed(body.code.size());
    for (const ValueId value : stage.combinations) needed[body.code[value].operands[0]] = true;
    for (const std::size_t output : stage.point_outputs) needed[body.results[output]] = true;

    for (auto value = static_cast<ValueId>(body.code.size()); value-- > 0;) {
        Facts& known = facts[value];
        if (!needed[value] || known.per_row) continue;
        if (known.computed_in && known.cost > cheap && reuse == Reuse::Keep) {
            stage.recalled.push_back(value);
            if (!std::exchange(known.is_kept, true)) {
                stages[*known.computed_in].kept.push_back(value);
            }
        } else {
            known.computed_in = number;
            stage.per_point.push_back(value);
            for (const ValueId operand : operands_of(body.code[value])) needed[operand] = true;
        }
    }
}

}  // namespace

std::vector<RowStage> split_into_stages(const Kernel& kernel, Reuse reuse) {
    const Program& body = kernel.body;
    std::vector<Facts> facts;
    std::vector<RowStage> stages;
    for (const Instruction& instruction : body.code) {
        const auto value = static_cast<ValueId>(facts.size());
        const Facts& known = facts.emplace_back(facts_of(kernel, instruction, facts));
        stages.resize(std::max(stages.size(), known.stage + 1));
        if (combines_row(instruction.opcode)) {
            stages[known.stage - 1].combinations.push_back(value);
        } else if (known.per_row) {
            stages[known.stage].per_row.push_back(value);
        }
    }
    for (std::size_t output = 0; output < body.results.size(); ++output) {
        RowStage& stage = stages[facts[body.results[output]].stage];
        const bool per_row = kernel.outputs[output].access == Access::PerRow;
        (per_row ? stage.row_outputs : stage.point_outputs).push_back(output);
    }
    for (std::size_t number = 0; number < stages.size(); ++number) {
        trace_points(body, reuse, number, stages, facts);
    }
    for (RowStage& stage : stages) {
        for (auto* values : {&stage.recalled, &stage.per_point, &stage.kept}) {
            std::ranges::sort(*values);
        }
    }
    return stages;
}

}  // namespace keel::kernels
