#include "backends/cpu/rows_program.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/combiner.hpp"
#include "kernels/row_stages.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

namespace keel::cpu {
namespace {

using kernels::Access;
using kernels::Instruction;
using kernels::Opcode;
using kernels::RowStage;
using kernels::ValueId;

/// A value, and the operand that a map writes it to.
struct Store {
    ValueId value;
    std::size_t operand;
};

class RowsCompiler {
public:
    RowsCompiler(const kernels::Kernel& kernel, const Loops& loops)
        : kernel_(kernel),
          code_(kernel.body.code),
          loops_(loops),
          operands_(kernel.inputs),
          is_per_row_(code_.size()),
          buffers_(code_.size()) {
        operands_.insert(operands_.end(), kernel.outputs.begin(), kernel.outputs.end());
    }

    RowsProgram compile() && {
        const std::vector<RowStage> stages = split_into_stages(kernel_, kernels::Reuse::Keep);
        for (const RowStage& stage : stages) {
            for (const ValueId value : stage.per_row) is_per_row_[value] = true;
            for (const ValueId value : stage.combinations) is_per_row_[value] = true;
        }
        // Backwards, because a value gets a buffer when a later map turns out to read it.
        out_.stages.resize(stages.size());
        for (std::size_t i = stages.size(); i-- > 0;) {
            add_points(stages[i], out_.stages[i]);
            add_rows(stages[i], out_.stages[i]);
        }
        return std::move(out_);
    }

private:
    std::size_t add_buffer(DType dtype, bool per_row) {
        out_.buffers.push_back({operands_.size(), width_of(dtype), per_row});
        operands_.push_back({dtype, Access::Strided});
        return operands_.size() - 1;
    }

    std::size_t buffer_of(ValueId value) {
        std::optional<std::size_t>& buffer = buffers_[value];
        if (!buffer) buffer = add_buffer(code_[value].dtype, is_per_row_[value]);
        return *buffer;
    }

    bool loads(ValueId value, Access access) const noexcept {
        return code_[value].opcode == Opcode::Load &&
               kernel_.inputs[code_[value].operands[0]].access == access;
    }

    bool is_invariant(ValueId value) const noexcept {
        return code_[value].opcode == Opcode::Scalar || code_[value].opcode == Opcode::Literal ||
               loads(value, Access::Uniform);
    }

    std::vector<Store> stores_to(std::span<const std::size_t> outputs) const {
        std::vector<Store> stores;
        for (const std::size_t output : outputs) {
            stores.push_back({kernel_.body.results[output], kernel_.inputs.size() + output});
        }
        return stores;
    }

    // The operand in which a fold finds this value at each point. Adds the store that it takes.
    std::size_t place_terms(ValueId value, const RowStage& stage, std::vector<Store>& stores) {
        if (loads(value, Access::Dense)) return code_[value].operands[0];
        if (std::ranges::binary_search(stage.recalled, value)) return buffer_of(value);
        // An output is no use here, since it may have any strides.
        const auto stored = std::ranges::find_if(stores, [&](const Store& store) {
            return store.value == value && store.operand >= first_buffer();
        });
        if (stored != stores.end()) return stored->operand;
        return stores.emplace_back(Store{value, add_buffer(code_[value].dtype, false)}).operand;
    }

    std::size_t first_buffer() const noexcept {
        return kernel_.inputs.size() + kernel_.outputs.size();
    }

    void add_points(const RowStage& stage, RowsProgram::Stage& out) {
        std::vector<Store> stores = stores_to(stage.point_outputs);
        for (const ValueId value : stage.kept) stores.push_back({value, buffer_of(value)});
        const std::size_t shared_stores = stores.size();
        for (const ValueId total : stage.combinations) {
            const Instruction& combination = code_[total];
            const DType dtype = combination.dtype;
            out.folds.push_back({loops_.fold(kernels::row_combiner(combination.opcode), dtype),
                                 loops_.copy(traits(dtype).bytes), width_of(dtype),
                                 place_terms(combination.operands[0], stage, stores),
                                 buffer_of(total)});
            out_.cost += traits(Opcode::Load).cost;
        }
        if (stores.empty()) return;

        const kernels::Program program = extract(stage.per_point, stores);
        out.points = map_of(program, stores);
        out_.cost += out.points.tiles.cost;
        std::vector<kernels::Parameter> along_row = operands_;
        for (const RowsProgram::Buffer& buffer : out_.buffers) {
            if (buffer.per_row) along_row[buffer.operand].access = Access::Uniform;
        }
        out.along_row =
            compile_tiles(program, along_row, loops_, {.lookahead = RowsProgram::block_points});

        // The stores after the shared ones are there for the folds alone.
        std::vector<ValueId> summed;
        for (std::size_t i = 0; i < out.folds.size(); ++i) {
            const auto store = std::ranges::find(stores, out.folds[i].terms, &Store::operand);
            const auto result = static_cast<std::size_t>(store - stores.begin());
            if (store == stores.end() || result < shared_stores) continue;
            const bool is_alone =
                std::ranges::count(out.folds, store->operand, &RowsProgram::Fold::terms) == 1 &&
                std::ranges::count(program.results, program.results[result]) == 1;
            if (code_[stage.combinations[i]].opcode != Opcode::RowSum || !is_alone) continue;
            summed.push_back(program.results[result]);
            out.folds[i].result = result;
        }
        out.direct = DirectMap(summed.empty() ? out.along_row
                                              : compile_tiles(program, along_row, loops_,
                                                              {RowsProgram::block_points, summed}),
                               loops_);
    }

    void add_rows(const RowStage& stage, RowsProgram::Stage& out) {
        std::vector<Store> stores = stores_to(stage.row_outputs);
        for (const ValueId value : stage.per_row) {
            if (buffers_[value]) stores.push_back({value, buffer_of(value)});
        }
        if (!stores.empty()) out.rows = map_of(extract(stage.per_row, stores), stores);
    }

    // A program that computes the given values, and loads from buffers all else that it needs.
    kernels::Program extract(std::span<const ValueId> computed, std::span<const Store> stores) {
        kernels::Program program{.code = {}, .results = {}, .literals = kernel_.body.literals};
        std::vector<std::optional<ValueId>> renamed(code_.size());
        const auto append = [&](ValueId value, const Instruction& instruction) {
            program.code.push_back(instruction);
            return renamed[value].emplace(static_cast<ValueId>(program.code.size() - 1));
        };
        const auto find = [&](ValueId value) {
            if (const std::optional<ValueId> known = renamed[value]) return *known;
            if (is_invariant(value)) return append(value, code_[value]);
            const auto buffer = static_cast<ValueId>(buffer_of(value));
            return append(value, {Opcode::Load, code_[value].dtype, {buffer}});
        };
        for (const ValueId value : computed) {
            Instruction instruction = code_[value];
            for (ValueId& operand : operands_of(instruction)) operand = find(operand);
            append(value, instruction);
        }
        for (const Store& store : stores) program.results.push_back(find(store.value));
        return simplify(program);
    }

    RowsProgram::Map map_of(const kernels::Program& program, std::span<const Store> stores) const {
        RowsProgram::Map map{
            compile_tiles(program, operands_, loops_, {.lookahead = RowsProgram::block_points}),
            {}};
        for (const Store& store : stores) map.results.push_back(store.operand);
        return map;
    }

    const kernels::Kernel& kernel_;
    const std::vector<Instruction>& code_;
    const Loops& loops_;
    RowsProgram out_;
    std::vector<kernels::Parameter> operands_;
    std::vector<bool> is_per_row_;                     // By value.
    std::vector<std::optional<std::size_t>> buffers_;  // By value: the operand that holds it.
};

}  // namespace

RowsProgram compile_stages(const kernels::Kernel& kernel, const Loops& loops) {
    return RowsCompiler(kernel, loops).compile();
}

}  // namespace keel::cpu
