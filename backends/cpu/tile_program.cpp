#include "backends/cpu/tile_program.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

namespace keel::cpu {
namespace {

using kernels::Instruction;
using kernels::Opcode;
using kernels::ValueId;
using TileId = TileProgram::TileId;
using Source = TileProgram::Invariant::Source;

/// The links for one opcode, by where its other operand is and on which side.
struct LinkChoices {
    Opcode opcode;
    LinkOp tile_right, tile_left, scalar_right, scalar_left;
};

constexpr auto link_choices = [] {
    using enum LinkOp;
    return std::to_array<LinkChoices>({
        {Opcode::Add, Add, Add, AddScalar, AddScalar},
        {Opcode::Subtract, Subtract, SubtractFrom, SubtractScalar, SubtractFromScalar},
        {Opcode::Multiply, Multiply, Multiply, MultiplyScalar, MultiplyScalar},
        {Opcode::Divide, Divide, DivideInto, DivideScalar, DivideIntoScalar},
    });
}();

struct MergedLoad {
    LinkOp second;
    LinkOp both;
};

constexpr auto merged_loads = std::to_array<MergedLoad>({
    {LinkOp::Multiply, LinkOp::LoadProduct},
    {LinkOp::MultiplyScalar, LinkOp::LoadScaled},
    {LinkOp::AddScalar, LinkOp::LoadOffset},
});

const LinkChoices* find_links(Opcode opcode) noexcept {
    const auto* found = std::ranges::find(link_choices, opcode, &LinkChoices::opcode);
    return found == link_choices.end() ? nullptr : found;
}

bool is_chainable(const Instruction& instruction) noexcept {
    return is_float(instruction.dtype) &&
           (instruction.opcode == Opcode::Negative || find_links(instruction.opcode) != nullptr);
}

std::optional<Source> invariant_source(const Instruction& leaf,
                                       const std::vector<kernels::Parameter>& parameters) noexcept {
    if (leaf.opcode == Opcode::Scalar) return Source::Scalar;
    if (leaf.opcode == Opcode::Literal) return Source::Literal;
    const bool is_uniform = parameters[leaf.operands[0]].access == kernels::Access::Uniform;
    if (leaf.opcode == Opcode::Load && is_uniform) return Source::UniformInput;
    return std::nullopt;
}

class Compiler {
public:
    Compiler(const kernels::Program& program, const Loops& loops)
        : program_(program), loops_(loops), values_(program.code.size()) {}

    TileProgram compile(const std::vector<kernels::Parameter>& parameters) && {
        std::vector<ValueId> computed;
        std::int64_t widest = 4;
        for (std::size_t i = 0; i < program_.code.size(); ++i) {
            const Instruction& instruction = program_.code[i];
            widest = std::max(widest, width_of(instruction.dtype));
            out_.cost += traits(instruction.opcode).cost;
            for (const ValueId operand : operands_of(instruction)) ++values_[operand].uses;
            if (operands_of(instruction).empty()) {
                add_leaf(static_cast<ValueId>(i), parameters);
            } else {
                computed.push_back(static_cast<ValueId>(i));
            }
        }
        for (const ValueId result : program_.results) ++values_[result].uses;
        out_.tile_size = tile_bytes / widest;
        out_.literals = program_.literals;

        for (std::size_t i = 0; i < computed.size(); ++i) {
            if (!is_chainable(program_.code[computed[i]])) {
                add_loop(computed[i]);
            } else if (i + 1 < computed.size() && add_product(computed[i], computed[i + 1])) {
                ++i;
            } else {
                add_link(computed[i]);
            }
        }
        end_chain();
        for (const ValueId result : program_.results) {
            const DType dtype = program_.code[result].dtype;
            out_.outputs.push_back({result_tile(result), width_of(dtype), copy_loops(dtype)});
            out_.cost += traits(Opcode::Load).cost;
        }
        return std::move(out_);
    }

private:
    struct Value {
        int uses = 0;  // Still to come.
        bool has_tile = false;
        TileId tile = 0;
        bool is_temporary = false;
        bool is_stream = false;
        int invariant = -1;
    };

    CopyLoops copy_loops(DType dtype) const noexcept { return loops_.copy(traits(dtype).bytes); }

    void add_leaf(ValueId id, const std::vector<kernels::Parameter>& parameters) {
        const Instruction& leaf = program_.code[id];
        const ValueId number = leaf.operands[0];
        Value& value = values_[id];
        value.has_tile = true;
        value.tile = static_cast<TileId>(out_.tile_count++);
        if (const std::optional<Source> source = invariant_source(leaf, parameters)) {
            value.invariant = static_cast<int>(out_.invariants.size());
            out_.invariants.push_back(
                {value.tile, number, *source, false, width_of(leaf.dtype), copy_loops(leaf.dtype)});
        } else {
            value.is_stream = leaf.opcode == Opcode::Load;
            out_.inputs.push_back({value.tile, number, leaf.opcode == Opcode::Position,
                                   width_of(leaf.dtype), copy_loops(leaf.dtype)});
        }
    }

    TileId add_table(const Instruction& gather) {
        const auto tile = static_cast<TileId>(out_.tile_count++);
        out_.invariants.push_back(
            {tile, gather.operands[1], Source::IndexedInput, false, width_of(gather.dtype), {}});
        return tile;
    }

    // True once for each tile that may lie in an array, when it is first touched.
    bool starts_stream(ValueId id) noexcept { return std::exchange(values_[id].is_stream, false); }

    bool is_invariant(ValueId id) const noexcept { return values_[id].invariant >= 0; }

    // The value's tile, for a step that reads all of it.
    TileId whole_tile(ValueId id) {
        if (is_invariant(id)) out_.invariants[values_[id].invariant].needs_filling = true;
        return values_[id].tile;
    }

    TileId assign_tile(ValueId id) {
        Value& value = values_[id];
        value.has_tile = true;
        if (program_.results.size() == 1 && program_.results[0] == id) {
            value.tile = TileProgram::destination;
            value.is_stream = true;
            return value.tile;
        }
        if (free_tiles_.empty()) free_tiles_.push_back(static_cast<TileId>(out_.tile_count++));
        value.is_temporary = true;
        value.tile = free_tiles_.back();
        free_tiles_.pop_back();
        return value.tile;
    }

    // An input may lie where an output goes, so with several outputs it is copied before any is
    // stored.
    TileId result_tile(ValueId id) {
        const Instruction& instruction = program_.code[id];
        if (program_.results.size() == 1 || instruction.opcode != Opcode::Load)
            return whole_tile(id);
        const auto copy = static_cast<TileId>(out_.tile_count++);
        out_.steps.push_back({.loop = loops_.cast(instruction.dtype, instruction.dtype),
                              .out = copy,
                              .operands = {whole_tile(id)}});
        return copy;
    }

    void consume(ValueId id) {
        Value& value = values_[id];
        if (--value.uses == 0 && value.is_temporary) free_tiles_.push_back(value.tile);
    }

    ElementLoop find_loop(const Instruction& instruction) const {
        const DType operand = program_.code[operands_of(instruction).back()].dtype;
        if (instruction.opcode == Opcode::Cast) return loops_.cast(operand, instruction.dtype);
        if (instruction.opcode == Opcode::Bitcast)
            return loops_.cast(unsigned_dtype(operand), unsigned_dtype(operand));
        if (instruction.opcode == Opcode::Gather) return loops_.gather(instruction.dtype);
        if (instruction.opcode == Opcode::RandomBits) return loops_.random(instruction.dtype);
        if (const ElementLoop loop = loops_.exact(instruction.opcode, operand)) return loop;
        if (const ElementLoop loop = loops_.math(instruction.opcode, operand)) return loop;
        fail(StatusCode::Internal, "the CPU has no loop for {} on {}",
             traits(instruction.opcode).name, operand);
    }

    void add_loop(ValueId id) {
        end_chain();
        const Instruction& instruction = program_.code[id];
        const std::span<const ValueId> operands = operands_of(instruction);
        TileProgram::Step step{.loop = find_loop(instruction)};
        for (std::size_t i = 0; i < operands.size(); ++i)
            step.operands[i] = whole_tile(operands[i]);
        if (instruction.opcode == Opcode::Gather) step.operands[1] = add_table(instruction);
        // The result may take over the tile of an operand, but only of one as wide as itself.
        const auto same_width = [&](ValueId operand) {
            return width_of(program_.code[operand].dtype) == width_of(instruction.dtype);
        };
        for (const ValueId operand : operands) {
            if (same_width(operand)) consume(operand);
        }
        step.out = assign_tile(id);
        for (const ValueId operand : operands) {
            if (!same_width(operand)) consume(operand);
        }
        for (std::size_t i = 0; i <= operands.size(); ++i) {
            const ValueId value = i == 0 ? id : operands[i - 1];
            if (starts_stream(value))
                step.prefetch_widths[i] = traits(program_.code[value].dtype).bytes;
        }
        out_.steps.push_back(step);
    }

    // Stores the accumulator, if it has more uses than the `immediate` ones that read the register.
    void spill(int immediate) {
        if (accumulator_ && !values_[*accumulator_].has_tile &&
            values_[*accumulator_].uses > immediate) {
            out_.links.push_back(
                {LinkOp::Store, assign_tile(*accumulator_), 0, starts_stream(*accumulator_)});
        }
    }

    void end_chain() {
        if (!accumulator_) return;
        spill(0);
        out_.steps.push_back({.chain = loops_.chain(program_.code[*accumulator_].dtype),
                              .first_link = chain_start_,
                              .last_link = out_.links.size()});
        chain_start_ = out_.links.size();
        accumulator_.reset();
    }

    // Merges the link into a load just before it, where one link can do both.
    void append(Link link) {
        Link& last = out_.links.back();
        const auto* merged = std::ranges::find(merged_loads, link.op, &MergedLoad::second);
        if (last.op == LinkOp::Load && merged != merged_loads.end()) {
            last = {merged->both, last.tile, link.tile, last.prefetches || link.prefetches};
        } else {
            out_.links.push_back(link);
        }
    }

    void add_link(ValueId id) {
        const Instruction& instruction = program_.code[id];
        if (accumulator_ && program_.code[*accumulator_].dtype != instruction.dtype) end_chain();
        const ValueId left = operands_of(instruction).front();
        const ValueId right = operands_of(instruction).back();
        if (accumulator_ != left && accumulator_ != right) {
            spill(0);
            accumulator_ = is_invariant(left) ? right : left;
            out_.links.push_back(
                {LinkOp::Load, whole_tile(*accumulator_), 0, starts_stream(*accumulator_)});
        }

        if (instruction.opcode == Opcode::Negative) {
            spill(1);
            out_.links.push_back({LinkOp::Negate});
        } else if (instruction.opcode == Opcode::Multiply && left == right) {
            spill(2);
            out_.links.push_back({LinkOp::Square});
        } else {
            spill(1);
            const LinkChoices& links = *find_links(instruction.opcode);
            const bool on_right = accumulator_ == left;
            const ValueId other = on_right ? right : left;
            const LinkOp with_tile = on_right ? links.tile_right : links.tile_left;
            const LinkOp with_scalar = on_right ? links.scalar_right : links.scalar_left;
            append({is_invariant(other) ? with_scalar : with_tile, values_[other].tile, 0,
                    starts_stream(other)});
        }
        for (const ValueId operand : operands_of(instruction)) consume(operand);
        accumulator_ = id;
    }

    // Takes `accumulator ± a * b` as one link, which saves storing the accumulator and reloading
    // it.
    bool add_product(ValueId product, ValueId id) {
        const Instruction& multiply = program_.code[product];
        const Instruction& sum = program_.code[id];
        if (!accumulator_ || multiply.opcode != Opcode::Multiply || values_[product].uses != 1) {
            return false;
        }
        const ValueId old = *accumulator_;
        const bool in_order = sum.operands[0] == old && sum.operands[1] == product;
        const bool swapped = sum.operands[1] == old && sum.operands[0] == product;
        const bool adds = sum.opcode == Opcode::Add && (in_order || swapped);
        if (!adds && !(sum.opcode == Opcode::Subtract && in_order)) return false;
        const ValueId a = multiply.operands[0];
        const ValueId b = multiply.operands[1];
        if (a == old || b == old) return false;

        const bool a_streams = starts_stream(a);
        const bool b_streams = starts_stream(b);
        spill(1);
        out_.links.push_back({adds ? LinkOp::AddProduct : LinkOp::SubtractProduct, whole_tile(a),
                              whole_tile(b), a_streams || b_streams});
        for (const ValueId operand : {a, b, old}) consume(operand);
        accumulator_ = id;
        return true;
    }

    const kernels::Program& program_;
    const Loops& loops_;
    TileProgram out_;
    std::vector<Value> values_;
    std::vector<TileId> free_tiles_;
    std::optional<ValueId> accumulator_;  // Set while a chain is open.
    std::size_t chain_start_ = 0;
};

}  // namespace

TileProgram compile_tiles(const kernels::Program& program,
                          const std::vector<kernels::Parameter>& inputs, const Loops& loops) {
    return Compiler(program, loops).compile(inputs);
}

}  // namespace keel::cpu
