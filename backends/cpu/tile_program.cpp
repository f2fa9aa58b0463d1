#include "backends/cpu/tile_program.hpp"

#include "backends/cpu/chain_builder.hpp"
#include "backends/cpu/passage_builder.hpp"
#include "backends/cpu/tile_table.hpp"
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

class Compiler {
public:
    Compiler(const kernels::Program& program, const std::vector<kernels::Parameter>& parameters,
             const Loops& loops, const Generator* generator, const TileOptions& options)
        : program_(program),
          loops_(loops),
          generator_(generator),
          options_(options),
          tiles_(program, parameters, loops, out_),
          chains_(program, loops, tiles_, out_) {
        if (generator != nullptr) passages_.emplace(program, *generator, tiles_);
    }

    /// Nothing, if the system refuses machine code.
    std::optional<TileProgram> compile() && {
        std::vector<ValueId> computed;
        std::int64_t widest = 4;
        for (std::size_t i = 0; i < program_.code.size(); ++i) {
            const Instruction& instruction = program_.code[i];
            widest = std::max(widest, width_of(instruction.dtype));
            out_.cost += traits(instruction.opcode).cost;
            if (!operands_of(instruction).empty()) computed.push_back(static_cast<ValueId>(i));
        }
        out_.tile_size = tile_bytes / widest;
        out_.literals = program_.literals;

        start_outputs();
        for (std::span<const ValueId> rest = computed; !rest.empty();) {
            rest = rest.subspan(add_step(rest));
        }
        chains_.end();
        if (is_refused_) return std::nullopt;
        finish_outputs();
        out_.cost *= widest / 4;
        return std::move(out_);
    }

private:
    // An input may lie where an output goes, so with several outputs it is copied before any is
    // stored.
    bool is_copied(ValueId result) const noexcept {
        return program_.results.size() > 1 && program_.code[result].opcode == Opcode::Load;
    }

    void start_outputs() {
        for (const ValueId result : program_.results) {
            const DType dtype = program_.code[result].dtype;
            TileProgram::Output output{.width = width_of(dtype),
                                       .copy = loops_.copy(traits(dtype).bytes)};
            if (is_copied(result)) {
                output.tile = tiles_.add_tile();
                out_.steps.push_back({.loop = loops_.cast(dtype, dtype),
                                      .out = output.tile,
                                      .operands = {tiles_.whole_tile(result)}});
            }
            out_.outputs.push_back(output);
            out_.cost += traits(Opcode::Load).cost;
        }
    }

    void finish_outputs() {
        const std::vector<ValueId>& results = program_.results;
        for (std::size_t i = 0; i < results.size(); ++i) {
            if (is_copied(results[i])) continue;
            const bool is_repeat = std::ranges::count(std::span(results).first(i), results[i]) > 0;
            out_.outputs[i].tile = tiles_.whole_tile(results[i]);
            out_.outputs[i].is_written_in_place = tiles_.is_final(results[i]) && !is_repeat;
            if (std::ranges::count(summed_, results[i]) > 0)
                out_.outputs[i].terms_per_element = out_.steps[0].machine->terms_per_sum();
        }
    }

    // Returns how many of the values it has computed.
    std::size_t add_step(std::span<const ValueId> values) {
        if (passages_) {
            if (const std::size_t count = passages_->longest(values); count > 0) {
                chains_.end();
                const bool is_last = count == values.size();
                add_machine_loop(passages_->take(values.first(count), is_last), is_last);
                return count;
            }
        }
        if (const std::size_t count = chains_.add(values); count > 0) return count;
        chains_.end();
        add_loop(values.front());
        return 1;
    }

    void add_machine_loop(Passage passage, bool is_last) {
        // A lone loop has enough requests under way if it only reads, or does little but read many
        // streams.
        const bool is_alone = is_last && out_.steps.empty();
        const std::int64_t streams = std::ssize(passage.prefetched_tiles);
        const bool has_many_streams = streams > 3 && out_.cost < 5 * streams;
        if (is_alone && options_.lookahead == 0 && (options_.is_reduced || has_many_streams)) {
            passage.prefetched_tiles.clear();
        }
        passage.prefetch_distance =
            options_.lookahead > 0 ? options_.lookahead * passage.width : prefetch_distance;
        if (is_alone) begin_sums(passage);
        out_.steps.push_back({.machine = generator_->generate(passage)});
        is_refused_ = is_refused_ || !out_.steps.back().machine;
    }

    void begin_sums(Passage& passage) {
        Passage summing = passage;
        for (Passage::Store& store : summing.stores) {
            const auto result = std::ranges::find_if(options_.summed, [&](ValueId id) {
                return tiles_.tile(id) == store.tile && is_float(program_.code[id].dtype);
            });
            if (result == options_.summed.end()) continue;
            store.is_summed = true;
            summed_.push_back(*result);
        }
        if (!summed_.empty() && generator_->fits(summing)) {
            passage = std::move(summing);
        } else {
            summed_.clear();
        }
    }

    TileId add_table(const Instruction& gather) {
        const TileId tile = tiles_.add_tile();
        out_.invariants.push_back({tile,
                                   gather.operands[1],
                                   TileProgram::Invariant::Source::IndexedInput,
                                   false,
                                   width_of(gather.dtype),
                                   {}});
        return tile;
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
        const Instruction& instruction = program_.code[id];
        const std::span<const ValueId> operands = operands_of(instruction);
        TileProgram::Step step{.loop = find_loop(instruction)};
        for (std::size_t i = 0; i < operands.size(); ++i)
            step.operands[i] = tiles_.whole_tile(operands[i]);
        if (instruction.opcode == Opcode::Gather) step.operands[1] = add_table(instruction);
        // The result may take over the tile of an operand, but only of one as wide as itself.
        const auto same_width = [&](ValueId operand) {
            return width_of(program_.code[operand].dtype) == width_of(instruction.dtype);
        };
        for (const ValueId operand : operands) {
            if (same_width(operand)) tiles_.consume(operand);
        }
        step.out = tiles_.assign(id);
        for (const ValueId operand : operands) {
            if (!same_width(operand)) tiles_.consume(operand);
        }
        for (std::size_t i = 0; i <= operands.size(); ++i) {
            const ValueId value = i == 0 ? id : operands[i - 1];
            if (tiles_.starts_stream(value))
                step.prefetch_widths[i] = traits(program_.code[value].dtype).bytes;
        }
        out_.steps.push_back(step);
    }

    const kernels::Program& program_;
    const Loops& loops_;
    const Generator* generator_;
    TileOptions options_;
    TileProgram out_;
    TileTable tiles_;
    ChainBuilder chains_;
    std::optional<PassageBuilder> passages_;
    std::vector<ValueId> summed_;
    bool is_refused_ = false;
};

}  // namespace

TileProgram compile_tiles(const kernels::Program& program,
                          const std::vector<kernels::Parameter>& inputs, const Loops& loops,
                          const TileOptions& options) {
    for (const Generator* generator = loops.generator;; generator = nullptr) {
        std::optional<TileProgram> compiled =
            Compiler(program, inputs, loops, generator, options).compile();
        if (compiled) return *std::move(compiled);
    }
}

}  // namespace keel::cpu
