#include "backends/cpu/passage_builder.hpp"

#include "base/dtype_traits.hpp"

#include <algorithm>
#include <map>

namespace keel::cpu {

using kernels::Instruction;

PassageBuilder::PassageBuilder(const kernels::Program& program, const Generator& generator,
                               TileTable& tiles)
    : program_(program), generator_(generator), tiles_(tiles), last_use_(program.code.size()) {
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        for (const ValueId operand : operands_of(program.code[i])) last_use_[operand] = i;
    }
    for (const ValueId result : program.results) last_use_[result] = program.code.size();
}

std::size_t PassageBuilder::longest(Values values) const {
    Values run = without_escaping_bools(values.first(covered(values)));
    while (!run.empty() && !generator_.fits(draft(run))) {
        run = without_escaping_bools(run.first(run.size() * 3 / 4));
    }
    return run.size();
}

std::size_t PassageBuilder::covered(Values values) const {
    constexpr std::size_t most = 96;  // Beyond this, a trip through memory no longer shows.
    std::int64_t width = 0;
    const auto has_the_width = [&](DType dtype) {
        if (width == 0) width = width_of(dtype);
        return width >= 4 && width == width_of(dtype);
    };
    const auto can_be_read = [&](ValueId id) {
        const Instruction& source = program_.code[id];
        if (source.dtype != bool_) return has_the_width(source.dtype);
        return id >= values.front() && !operands_of(source).empty();
    };
    const auto can_join = [&](ValueId id) {
        const Instruction& instruction = program_.code[id];
        const Values operands = operands_of(instruction);
        return std::ranges::all_of(operands, can_be_read) &&
               (instruction.dtype == bool_ || has_the_width(instruction.dtype)) &&
               generator_.covers(instruction.opcode, program_.code[operands.back()].dtype,
                                 instruction.dtype);
    };
    std::size_t count = 0;
    while (count < std::min(values.size(), most) && can_join(values[count])) ++count;
    return count;
}

PassageBuilder::Values PassageBuilder::without_escaping_bools(Values run) const {
    // Backwards, since each cut may let an earlier one escape.
    for (std::size_t i = run.size(); i-- > 0;) {
        if (program_.code[run[i]].dtype == bool_ && escapes(run[i], run)) run = run.first(i);
    }
    return run;
}

Passage PassageBuilder::draft(Values run) const {
    Passage passage;
    std::map<ValueId, ValueId> places;
    const auto add = [&](ValueId id, const Instruction& instruction) {
        passage.width = std::max(passage.width, width_of(instruction.dtype));
        passage.code.push_back(instruction);
        return places[id] = static_cast<ValueId>(passage.code.size() - 1);
    };
    const auto place_of = [&](ValueId id) {
        if (places.contains(id)) return places[id];
        const auto leaf = tiles_.is_invariant(id) ? kernels::Opcode::Scalar : kernels::Opcode::Load;
        return add(id, {leaf, program_.code[id].dtype, {tiles_.tile(id)}});
    };
    for (const ValueId id : run) {
        Instruction instruction = program_.code[id];
        for (ValueId& operand : operands_of(instruction)) operand = place_of(operand);
        const ValueId place = add(id, instruction);
        if (escapes(id, run)) passage.stores.push_back({place, 0});
    }
    return passage;
}

Passage PassageBuilder::take(Values run, bool is_last) {
    Passage passage = draft(run);
    const auto note_stream = [&](ValueId id) {
        if (tiles_.starts_stream(id)) passage.prefetched_tiles.push_back(tiles_.tile(id));
    };
    // Stores come last, so they may take over the tiles of what is read for the last time.
    for (const ValueId id : run) {
        for (const ValueId operand : operands_of(program_.code[id])) {
            note_stream(operand);
            tiles_.consume(operand);
        }
    }
    auto store = passage.stores.begin();
    for (const ValueId id : run) {
        if (!escapes(id, run)) continue;
        (store++)->tile = is_last ? tiles_.assign_final(id) : tiles_.assign(id);
        note_stream(id);
    }
    return passage;
}

}  // namespace keel::cpu
