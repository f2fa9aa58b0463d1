#include "backends/cpu/chain_builder.hpp"

#include "base/dtype_traits.hpp"

#include <algorithm>
#include <array>

namespace keel::cpu {
namespace {

using kernels::Instruction;
using kernels::Opcode;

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

}  // namespace

std::size_t ChainBuilder::add(std::span<const ValueId> values) {
    if (!is_chainable(program_.code[values[0]])) return 0;
    if (values.size() > 1 && add_product(values[0], values[1])) return 2;
    add_link(values[0]);
    return 1;
}

// Stores the accumulator, if it has more uses than the `immediate` ones that read the register.
void ChainBuilder::spill(int immediate) {
    if (accumulator_ && !tiles_.has_tile(*accumulator_) && tiles_.uses(*accumulator_) > immediate) {
        out_.links.push_back(
            {LinkOp::Store, tiles_.assign(*accumulator_), 0, tiles_.starts_stream(*accumulator_)});
    }
}

void ChainBuilder::end() {
    if (!accumulator_) return;
    spill(0);
    out_.steps.push_back({.chain = loops_.chain(program_.code[*accumulator_].dtype),
                          .first_link = first_link_,
                          .last_link = out_.links.size()});
    first_link_ = out_.links.size();
    accumulator_.reset();
}

// Merges the link into a load just before it, where one link can do both.
void ChainBuilder::append(Link link) {
    Link& last = out_.links.back();
    const auto* merged = std::ranges::find(merged_loads, link.op, &MergedLoad::second);
    if (last.op == LinkOp::Load && merged != merged_loads.end()) {
        last = {merged->both, last.tile, link.tile, last.prefetches || link.prefetches};
    } else {
        out_.links.push_back(link);
    }
}

void ChainBuilder::add_link(ValueId id) {
    const Instruction& instruction = program_.code[id];
    if (accumulator_ && program_.code[*accumulator_].dtype != instruction.dtype) end();
    const ValueId left = operands_of(instruction).front();
    const ValueId right = operands_of(instruction).back();
    if (accumulator_ != left && accumulator_ != right) {
        spill(0);
        accumulator_ = tiles_.is_invariant(left) ? right : left;
        out_.links.push_back({LinkOp::Load, tiles_.whole_tile(*accumulator_), 0,
                              tiles_.starts_stream(*accumulator_)});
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
        append({tiles_.is_invariant(other) ? with_scalar : with_tile, tiles_.tile(other), 0,
                tiles_.starts_stream(other)});
    }
    for (const ValueId operand : operands_of(instruction)) tiles_.consume(operand);
    accumulator_ = id;
}

// Takes `accumulator ± a * b` as one link, which saves storing the accumulator and reloading it.
bool ChainBuilder::add_product(ValueId product, ValueId id) {
    const Instruction& multiply = program_.code[product];
    const Instruction& sum = program_.code[id];
    if (!accumulator_ || multiply.opcode != Opcode::Multiply || tiles_.uses(product) != 1) {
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

    const bool a_streams = tiles_.starts_stream(a);
    const bool b_streams = tiles_.starts_stream(b);
    spill(1);
    out_.links.push_back({adds ? LinkOp::AddProduct : LinkOp::SubtractProduct, tiles_.whole_tile(a),
                          tiles_.whole_tile(b), a_streams || b_streams});
    for (const ValueId operand : {a, b, old}) tiles_.consume(operand);
    accumulator_ = id;
    return true;
}

}  // namespace keel::cpu
