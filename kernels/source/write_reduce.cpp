#include "kernels/kernel.hpp"
#include "kernels/source/tiling.hpp"
#include "kernels/source/writer.hpp"

#include <bit>

// A Reduce is a matrix with a row for each result. Combiner's tree over a row is the same as a full
// binary tree over that row padded with a neutral value, so any aligned part of it whose length is
// a power of two can be combined by itself, with the same bits. Three levels do so:
//
//   a thread combines a run of Variant::lanes elements in registers, into a slot of local memory;
//   a group combines a span of slots, for as many rows as its slots hold;
//   if a row took several groups, a later pass combines their partial results in the same way.
//
// The two strategies differ only in which slot a thread fills, and in the order of the partials.
// Where neighbouring threads fill neighbouring slots, a warp combines them without local memory.

namespace keel::kernels::source {
namespace {

bool is_across(const Writer& out) noexcept {
    return out.variant().strategy == Strategy::ReduceAcross;
}

bool shuffles(const Writer& out) noexcept {
    return out.warp_size() > 0 && !is_across(out);
}

// By members, since nothing has written the padding that a copy of the whole would read.
std::string read_slot(const Writer& out, std::string_view slot) {
    std::string whole = fmt::format("slots[padded({})]", slot);
    if (!gives_place(out.kernel().combiner)) return whole;
    return fmt::format("partial({0}.value, {0}.place)", whole);
}

// Leaves in `total`, in the first of every `count` threads of a warp, the tree over theirs.
void combine_in_warp(Writer& out, std::string_view count) {
    out.open_unrolled("level", std::countr_zero(static_cast<unsigned>(out.warp_size())));
    out.line("const int width = 1 << level;");
    const std::string_view above =
        gives_place(out.kernel().combiner)
            ? "partial(shuffle_down(total.value, width), shuffle_down(total.place, width))"
            : "shuffle_down(total, width)";
    out.line("if (width < {}) total = combine(total, {});", count, above);
    out.close();
}

// Fills run[lane] from the body. Marked inputs are in vectors, if `from_vectors`.
void write_element(Writer& out, bool from_vectors) {
    const Variant& variant = out.variant();
    out.split("place", variant.rank, variant.rank + variant.reduced_rank);
    out.line("{} value;", type_name(combined_dtype(out.kernel())));
    const auto element_of = [&](const Operand& input) {
        Writer::Element element = Writer::in_row(input);
        if (from_vectors && input.marked) element.value = fmt::format("x{}[lane]", input.number);
        return element;
    };
    out.call(Stage::Body, element_of, {"value"});
    out.line("run[lane] = partial(value, place);");
}

void write_whole_run(Writer& out) {
    const Variant& variant = out.variant();
    out.split("first", variant.rank, variant.rank + variant.reduced_rank);
    for (const Operand& input : out.inputs(Stage::Body)) {
        if (input.marked) out.load_vector(input, Writer::address(input, "row * length + first"));
    }
    out.open_unrolled("lane", variant.lanes);
    out.line("const ix place = first + lane;");
    write_element(out, true);
    out.close();
}

void write_any_run(Writer& out) {
    out.open_unrolled("lane", out.variant().lanes);
    out.line("const ix place = first + lane;");
    out.line("run[lane] = neutral();");
    out.open("if (place < length)");
    if (out.variant().reads_partials) {
        out.line("run[lane] = earlier[earlier_offset + ({})];",
                 is_across(out) ? "place * rows + row" : "row * length + place");
    } else {
        write_element(out, false);
    }
    out.close(2);
}

// Sets `total` from the run of `row` that begins at `first`.
void write_run(Writer& out) {
    const Variant& variant = out.variant();
    out.split("row", 0, variant.rank);
    out.line("Partial run[{}];", variant.lanes);
    if (variant.marked != 0) {
        out.open("if (first + {} <= length)", variant.lanes);
        write_whole_run(out);
        out.otherwise();
        write_any_run(out);
        out.close();
    } else {
        write_any_run(out);
    }
    for (int width = 1; width < variant.lanes; width *= 2) {
        for (int lane = 0; lane < variant.lanes; lane += 2 * width) {
            out.line("run[{0}] = combine(run[{0}], run[{1}]);", lane, lane + width);
        }
    }
    out.line("total = run[0];");
}

void fill_slots(Writer& out, int slots) {
    out.open("for (ix turn = thread; turn < {}; turn += {})", slots, out.threads());
    if (is_across(out)) {
        out.line("const ix tile_row = turn & (tile_rows - 1), slot = turn >> ({} - span_log);",
                 std::countr_zero(static_cast<unsigned>(slots)));
    } else {
        out.line("const ix tile_row = turn >> span_log, slot = turn & (span - 1);");
    }
    out.line("const ix row = top + tile_row, first = (block * span + slot) * {};",
             out.variant().lanes);
    out.line("Partial total = neutral();");
    out.open("if (row < rows && first < length)");
    write_run(out);
    out.close();
    if (shuffles(out)) {
        combine_in_warp(out, "span");
        out.line("if (slot % {} == 0) slots[padded(turn)] = total;", out.warp_size());
    } else {
        out.line("slots[padded(tile_row * span + slot)] = total;");
    }
    out.close();
    out.line("BARRIER();");
}

// Each warp has left one slot in each turn, and there are no more of those than a warp has threads.
void combine_warps(Writer& out, int slots) {
    const int warp = out.warp_size();
    out.open("if (span > {})", warp);
    out.open("if (thread < {})", warp);
    out.line("const ix slot = thread * {};", warp);
    out.line("Partial total = slot < {} ? {} : neutral();", slots, read_slot(out, "slot"));
    combine_in_warp(out, fmt::format("span / {}", warp));
    out.line("if (slot < {}) slots[padded(slot)] = total;", slots);
    out.close();
    out.line("BARRIER();");
    out.close();
}

void combine_slots(Writer& out, int slots) {
    out.open("for (ix width = 1; width < span; width *= 2)");
    out.open("for (ix slot = 2 * width * thread; slot < {}; slot += width * {})", slots,
             2 * out.threads());
    out.line("slots[padded(slot)] = combine(slots[padded(slot)], slots[padded(slot + width)]);");
    out.close();
    out.line("BARRIER();");
    out.close();
}

void store_results(Writer& out) {
    out.open(
        "for (ix tile_row = thread; tile_row < tile_rows && top + tile_row < rows; "
        "tile_row += {})",
        out.threads());
    out.line("const ix row = top + tile_row;");
    out.line("const Partial total = {};", read_slot(out, "tile_row * span"));
    out.open("if (blocks > 1)");
    out.line("partials[partials_offset + ({})] = total;",
             is_across(out) ? "block * rows + row" : "row * blocks + block");
    out.otherwise();
    out.line("{}", gives_place(out.kernel().combiner) ? "const i64 reduced = total.place;"
                                                      : "const Partial reduced = total;");
    out.split("row", 0, out.variant().rank);
    out.compute_and_store(Stage::Finish, [](const Operand& operand) {
        return Writer::in_memory(operand, Writer::address(operand, "row"));
    });
    out.close(2);
}

}  // namespace

void write_reduce(Writer& out) {
    const int slots = out.threads() * slots_per_thread;
    define_combiner(out);
    // The tree's strides are powers of two, which would all hit one bank of local memory.
    out.line("FUNCTION ix padded(ix slot) {{ return slot + (slot >> 5); }}");
    if (!out.variant().reads_partials) out.define(Stage::Body);
    out.define(Stage::Finish);

    out.open_entry();
    out.line("LOCAL Partial slots[{}];", slots + slots / 32);
    out.line("const ix span = 1 << span_log, tile_rows = {} >> span_log;", slots);
    out.open_tiles();
    // Neighbouring groups read neighbouring memory.
    if (is_across(out)) {
        out.line("const ix row_tiles = count / blocks, block = tile / row_tiles;");
        out.line("const ix top = (tile - block * row_tiles) * tile_rows;");
    } else {
        out.line("const ix row_tile = tile / blocks, block = tile - row_tile * blocks;");
        out.line("const ix top = row_tile * tile_rows;");
    }
    fill_slots(out, slots);
    shuffles(out) ? combine_warps(out, slots) : combine_slots(out, slots);
    store_results(out);
    if (out.variant().loops) out.line("BARRIER();");
    out.close(2);
}

}  // namespace keel::kernels::source
