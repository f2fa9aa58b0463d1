#include "base/dtype_traits.hpp"
#include "kernels/combiner.hpp"
#include "kernels/kernel.hpp"
#include "kernels/source/writer.hpp"

// Sums and extremes are atomic. To keep the last of several values, points first claim their
// positions in a hash table, whose size follows theirs and not the output's. The temporary holds
// each point's position, and then that table: in each slot the number of a point, or -1.

namespace keel::kernels::source {
namespace {

// Defines `position` and `value`.
void run_body(Writer& out) {
    out.split("item", 0, out.variant().rank);
    out.line("i64 position;");
    out.line("{} value;", type_name(combined_dtype(out.kernel())));
    const auto element_of = [](const Operand& input) {
        return Writer::in_memory(input, Writer::address(input, "item"));
    };
    out.call(Stage::Body, element_of, {"position", "value"});
    out.line("const bool is_inside = (u64)position < (u64)z{};", out.outputs().front().number);
}

// Changes the element within its word, until no other thread has come between.
void combine_by_swapping(Writer& out, const std::string& memory) {
    const DType dtype = combined_dtype(out.kernel());
    const DType word = width_of(dtype) == 8 ? uint64 : uint32;
    const std::int64_t per_word = width_of(word) / width_of(dtype);
    const DType bits = unsigned_dtype(dtype);
    out.line("const int shift = at % {} * {};", per_word, 8 * width_of(dtype));
    out.line("{} expected = 0;", type_name(word));
    out.open("for (bool is_guess = true;; is_guess = false)");
    out.line("const {0} old_bits = ({0})(expected >> shift);", type_name(bits));
    out.line("const {} old = {};", type_name(dtype), bitcast("old_bits", bits, dtype));
    out.line("const {} combined = {};", type_name(dtype),
             out.expressions().apply(opcode_of(out.kernel().combiner), dtype, {"old", "value"}));
    out.line("const {0} change = ({0})({1})(old_bits ^ {2}) << shift;", type_name(word),
             type_name(bits), bitcast("combined", dtype, bits));
    out.line("if (change == 0 && !is_guess) break;");
    out.line("const {0} seen = swap_{0}({1} + (at - at % {2}), expected, expected ^ change);",
             type_name(word), memory, per_word);
    out.line("if (seen == expected) break;");
    out.line("expected = seen;");
    out.close();
}

void combine(Writer& out) {
    const Combiner combiner = out.kernel().combiner;
    const DType dtype = combined_dtype(out.kernel());
    const std::size_t output = out.outputs().front().number;
    const std::string memory = fmt::format("m{}", output);
    out.line("const ix at = o{} + (ix)position;", output);
    if (combiner >= Combiner::Last) {
        out.line("{}[at] = value;", memory);
    } else if (combiner != Combiner::Sum || width_of(dtype) < 4 ||
               (is_float(dtype) && !out.dialect().adds_floats_atomically)) {
        combine_by_swapping(out, memory);
    } else if (dtype == float32) {
        // No subnormal number matters to a sum with a larger value, or comes out of one.
        out.open("if (fabs(value) > 0x1p-100f)");
        out.line("atomic_add_f32({} + at, value);", memory);
        out.otherwise();
        combine_by_swapping(out, memory);
        out.close();
    } else {
        out.line("atomic_add_{}({} + at, value);",
                 type_name(is_float(dtype) ? dtype : unsigned_dtype(dtype)), memory);
    }
}

void write_list(Writer& out) {
    run_body(out);
    out.line("positions[item] = is_inside ? (ix)position : -1;");
    out.line("for (ix slot = item; slot <= last_slot; slot += count) claims[slot] = -1;");
}

void write_claim(Writer& out) {
    out.line("const ix position = positions[item];");
    out.line("ix slot = first_slot(position, span_log), rival = -1;");
    out.open("while (position >= 0)");
    out.line("const ix holder = swap_{}(claims + slot, rival, item);",
             out.variant().wide ? "u64" : "u32");
    out.line("if (holder == rival) break;");
    out.line("if (positions[holder] != position) slot = (slot + 1) & last_slot;");
    out.line("else if (holder > item) break;");
    out.line("else rival = holder;");
    out.close();
}

void write_store(Writer& out) {
    run_body(out);
    out.open("if (is_inside)");
    const bool was_claimed = out.variant().strategy == Strategy::ScatterWinners;
    if (was_claimed) {
        out.line("ix slot = first_slot(position, span_log);");
        out.line("while (positions[claims[slot]] != position) slot = (slot + 1) & last_slot;");
        out.open("if (claims[slot] == item)");
    }
    combine(out);
    out.close(was_claimed ? 2 : 1);
}

}  // namespace

void write_scatter(Writer& out) {
    const Strategy strategy = out.variant().strategy;
    const bool has_table = strategy != Strategy::ScatterAtOnce;
    if (has_table) {
        out.line("typedef ix Partial;");
        // Multiplying by the golden ratio spreads evenly spaced positions well.
        out.line(
            "#define first_slot(position, bits) (ix)((u64)position * 0x9E3779B97F4A7C15ul >> (64 - "
            "bits))");
    }
    if (!out.variant().reads_partials) out.define(Stage::Body);

    out.open_entry();
    if (has_table) {
        out.line("GLOBAL ix* const positions = partials + partials_offset;");
        out.line("GLOBAL ix* const claims = positions + count;");
        out.line("const ix last_slot = ((ix)1 << span_log) - 1;");
    }
    out.open_items();
    switch (strategy) {
        case Strategy::ScatterList: write_list(out); break;
        case Strategy::ScatterClaim: write_claim(out); break;
        default: write_store(out);
    }
    out.close(2);
}

}  // namespace keel::kernels::source
