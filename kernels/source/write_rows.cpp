#include "kernels/combiner.hpp"
#include "kernels/row_stages.hpp"
#include "kernels/source/tiling.hpp"
#include "kernels/source/writer.hpp"

#include <algorithm>
#include <bit>

// A row takes a span of a group's threads, and each of those a run of Variant::lanes points. As in
// a Reduce, a run is combined in registers, and the span's runs in shuffles and local memory. Every
// thread then reads the result, and computes its row's values for itself.
//
// In RowsAtOnce that covers the row, so costly values stay in registers from stage to stage. In
// RowsInTurns the whole group moves along one row, and computes such values again. The turns are
// subtrees, whose totals wait for their right neighbours like the carries of a binary counter.
//
// Value 7 of the body is `v7`. Its names in these roles are `kept7`, `run7`, `total7`, `slots7` and
// `waiting7`.

namespace keel::kernels::source {
namespace {

class RowsWriter {
public:
    explicit RowsWriter(Writer& out)
        : out_(out),
          body_(out.kernel().body),
          variant_(out.variant()),
          in_turns_(variant_.strategy == Strategy::RowsInTurns) {}

    void write() {
        const std::vector<RowStage> stages =
            split_into_stages(out_.kernel(), in_turns_ ? Reuse::Recompute : Reuse::Keep);
        out_.open_entry();
        declare_memory(stages);
        out_.line("const ix span = 1 << span_log, slot = thread & (span - 1);");
        if (in_turns_) {
            out_.line("const ix turns = (length - 1) / {} + 1;", out_.threads() * variant_.lanes);
        }
        out_.open_tiles();
        // Threads beyond the last row must reach the barriers too.
        out_.line("const ix own_row = tile * ({} >> span_log) + (thread >> span_log);",
                  out_.threads());
        out_.line("const ix row = own_row < rows ? own_row : rows - 1;");
        out_.split("row", 0, variant_.rank);
        for (const RowStage& stage : stages) {
            write_per_row(stage);
            if (stage.visits_points()) write_pass(stage);
        }
        if (variant_.loops) out_.line("BARRIER();");
        out_.close(2);
    }

private:
    std::string_view type_of(ValueId value) const { return type_name(body_.code[value].dtype); }

    const Operand& output(std::size_t number) const {
        return out_.operand(out_.kernel().inputs.size() + number);
    }

    std::string neutral(ValueId total) const {
        return neutral_value(row_combiner(body_.code[total].opcode), body_.code[total].dtype);
    }

    // Writes `to = left ∘ right`.
    void combine(ValueId total, const std::string& to, const std::string& left,
                 const std::string& right) {
        const Instruction& instruction = body_.code[total];
        out_.line("{} = {};", to,
                  out_.expressions().apply(opcode_of(row_combiner(instruction.opcode)),
                                           instruction.dtype, {left, right}));
    }

    void declare_memory(const std::vector<RowStage>& stages) {
        for (const RowStage& stage : stages) {
            for (const ValueId total : stage.combinations) {
                out_.line("LOCAL {} slots{}[{}];", type_of(total), total, out_.threads());
                if (!in_turns_) continue;
                out_.line("LOCAL {} waiting{}[{}];", type_of(total), total, turn_levels(variant_));
            }
        }
        for (const Operand& input : out_.inputs(Stage::Body)) {
            if (input.addressing != Addressing::Indexed) continue;
            out_.line("GLOBAL const {0}* x{1} = m{1} + o{1};", type_name(input.dtype),
                      input.number);
            out_.line("const u64 size{0} = z{0};", input.number);
        }
    }

    std::string expression(const Instruction& instruction) {
        if (instruction.opcode != Opcode::Load && instruction.opcode != Opcode::Position) {
            return out_.expression(body_, instruction);
        }
        const Operand& input = out_.operand(instruction.operands[0]);
        if (instruction.opcode == Opcode::Position) return Writer::in_row(input).address;
        return input.marked ? fmt::format("x{}[lane]", input.number) : Writer::in_row(input).value;
    }

    void define(const std::vector<ValueId>& values) {
        for (const ValueId value : values) {
            out_.line("const {} v{} = {};", type_of(value), value, expression(body_.code[value]));
        }
    }

    void write_per_row(const RowStage& stage) {
        define(stage.per_row);
        for (const std::size_t number : stage.row_outputs) {
            out_.line("if (slot == 0 && own_row < rows) {} = v{};",
                      Writer::in_row(output(number)).value, body_.results[number]);
        }
    }

    void write_pass(const RowStage& stage) {
        for (const ValueId value : stage.kept) {
            out_.line("{} kept{}[{}] = {{0}};", type_of(value), value, variant_.lanes);
        }
        if (in_turns_) {
            out_.open("for (ix turn = 0; turn < turns; ++turn)");
            out_.line("const ix first = (turn * span + slot) * {};", variant_.lanes);
        } else {
            out_.open("/* One turn covers the row. */");
            out_.line("const ix first = slot * {};", variant_.lanes);
        }
        for (const ValueId total : stage.combinations) {
            out_.line("{} total{} = {};", type_of(total), total, neutral(total));
        }
        out_.open("if (own_row < rows && first < length)");
        write_run(stage);
        out_.close();
        if (!stage.combinations.empty()) combine_span(stage.combinations);
        if (in_turns_) carry_turn(stage.combinations);
        out_.close();

        if (in_turns_ && !stage.combinations.empty()) combine_turns(stage.combinations);
        for (const ValueId total : stage.combinations) {
            out_.line("const {0} v{1} = slots{1}[thread - slot];", type_of(total), total);
        }
    }

    void write_run(const RowStage& stage) {
        const auto start_of = [](const Operand& operand) {
            return Writer::address(operand, "row * length + first");
        };
        if (variant_.marked != 0) split_place("first");
        for (const ValueId value : stage.per_point) {
            if (body_.code[value].opcode != Opcode::Load) continue;
            const Operand& input = out_.operand(body_.code[value].operands[0]);
            if (input.marked) out_.load_vector(input, start_of(input));
        }
        for (const std::size_t number : stage.point_outputs) {
            const Operand& result = output(number);
            if (!result.marked) continue;
            out_.line("{} y{}[{}];", type_name(result.dtype), result.number, variant_.lanes);
        }
        for (const ValueId total : stage.combinations) {
            out_.line("{} run{}[{}];", type_of(total), total, variant_.lanes);
        }

        out_.open_unrolled("lane", variant_.lanes);
        write_point(stage);
        out_.close();

        for (const std::size_t number : stage.point_outputs) {
            if (output(number).marked) out_.store_vector(output(number), start_of(output(number)));
        }
        for (const ValueId total : stage.combinations) combine_run(total);
    }

    void split_place(std::string_view place) {
        out_.split(place, variant_.rank, variant_.rank + variant_.reduced_rank);
    }

    void write_point(const RowStage& stage) {
        out_.line("const ix place = first + lane;");
        // Vectors are used only where all runs are whole.
        const bool may_end = variant_.marked == 0;
        if (may_end) {
            for (const ValueId total : stage.combinations) {
                out_.line("run{}[lane] = {};", total, neutral(total));
            }
            out_.open("if (place < length)");
        }
        split_place("place");
        for (const ValueId value : stage.recalled) {
            out_.line("const {0} v{1} = kept{1}[lane];", type_of(value), value);
        }
        define(stage.per_point);
        for (const ValueId value : stage.kept) out_.line("kept{0}[lane] = v{0};", value);
        for (const ValueId total : stage.combinations) {
            out_.line("run{}[lane] = v{};", total, body_.code[total].operands[0]);
        }
        for (const std::size_t number : stage.point_outputs) {
            const Operand& result = output(number);
            out_.line("{} = v{};",
                      result.marked ? fmt::format("y{}[lane]", result.number)
                                    : Writer::in_row(result).value,
                      body_.results[number]);
        }
        if (may_end) out_.close();
    }

    void combine_run(ValueId total) {
        const auto at = [&](int lane) { return fmt::format("run{}[{}]", total, lane); };
        for (int width = 1; width < variant_.lanes; width *= 2) {
            for (int lane = 0; lane < variant_.lanes; lane += 2 * width) {
                combine(total, at(lane), at(lane), at(lane + width));
            }
        }
        out_.line("total{0} = run{0}[0];", total);
    }

    // Leaves each span's total in its first slot.
    void combine_span(const std::vector<ValueId>& totals) {
        if (const int warp = out_.warp_size(); warp > 0) {
            out_.open_unrolled("level", std::countr_zero(static_cast<unsigned>(warp)));
            out_.open("if (level < span_log)");
            for (const ValueId total : totals) {
                const std::string own = fmt::format("total{}", total);
                out_.line("const {} above{} = shuffle_down({}, 1 << level);", type_of(total), total,
                          own);
                combine(total, own, own, fmt::format("above{}", total));
            }
            out_.close(2);
        }
        for (const ValueId total : totals) out_.line("slots{0}[thread] = total{0};", total);
        out_.line("BARRIER();");
        out_.open("for (ix width = {}; width < span; width *= 2)", std::max(out_.warp_size(), 1));
        out_.open("if ((thread & (2 * width - 1)) == 0)");
        for (const ValueId total : totals) {
            const std::string own = fmt::format("slots{}[thread]", total);
            combine(total, own, own, fmt::format("slots{}[thread + width]", total));
        }
        out_.close();
        out_.line("BARRIER();");
        out_.close();
    }

    void take_waiting(ValueId total) {
        const std::string first = fmt::format("slots{}[0]", total);
        combine(total, first, fmt::format("waiting{}[level]", total), first);
    }

    void carry_turn(const std::vector<ValueId>& totals) {
        if (totals.empty()) return;
        out_.open("if (thread == 0)");
        out_.line("int level = 0;");
        out_.open("for (; ((turn >> level) & 1) != 0; ++level)");
        for (const ValueId total : totals) take_waiting(total);
        out_.close();
        for (const ValueId total : totals) out_.line("waiting{0}[level] = slots{0}[0];", total);
        out_.close();
    }

    // The last turn has left the lowest of the waiting totals in the first slot.
    void combine_turns(const std::vector<ValueId>& totals) {
        out_.open("if (thread == 0)");
        out_.line("const ix others = turns & (turns - 1);");
        out_.open("for (int level = 0; (others >> level) != 0; ++level)");
        out_.open("if (((others >> level) & 1) != 0)");
        for (const ValueId total : totals) take_waiting(total);
        out_.close(3);
        out_.line("BARRIER();");
    }

    Writer& out_;
    const Program& body_;
    const Variant& variant_;
    bool in_turns_;
};

}  // namespace

void write_rows(Writer& out) {
    RowsWriter(out).write();
}

}  // namespace keel::kernels::source
