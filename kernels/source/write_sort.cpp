#include "kernels/kernel.hpp"
#include "kernels/source/tiling.hpp"
#include "kernels/source/writer.hpp"

// A merge sort. Groups sort tiles with a bitonic network, which places make stable, and short rows
// share a tile. Then each pass merges pairs of runs: a thread finds by bisection where its part of
// the result begins in the two, so all threads have equal work whatever the keys.

namespace keel::kernels::source {
namespace {

// Stores the element at `place` in `row`: to the output in the last pass, and else for the next.
void store(Writer& out, std::string_view is_last, std::string_view key, std::string_view origin) {
    const bool has_places = carries_place(out.kernel());
    out.open("if ({})", is_last);
    out.locate_in_row();
    out.line("{} = {};", Writer::in_row(out.outputs().front()).value, has_places ? origin : key);
    out.otherwise();
    out.line("GLOBAL Partial* const sorted = partials + (partials_offset + row * length + place);");
    out.line("sorted->key = {};", key);
    if (has_places) out.line("sorted->origin = {};", origin);
    out.close();
}

// Begins a block that runs for each slot of the tile's rows.
void open_slots(Writer& out) {
    out.open("for (ix slot = thread; slot < used; slot += {})", out.threads());
    out.line(
        "const ix row = top + (slot >> span_log), place = block * span + (slot & (span - 1));");
}

// What lies beyond a row's end has the greatest key and a greater place, and so stays there.
void load_tile(Writer& out) {
    open_slots(out);
    out.line("Key key = {};", greatest_value(combined_dtype(out.kernel())));
    out.open("if (place < length)");
    out.locate_in_row();
    out.call(Stage::Body, Writer::in_row, {"key"});
    out.close();
    out.line("keys[slot] = key;");
    if (carries_place(out.kernel())) out.line("origins[slot] = place;");
    out.close();
}

// One loop runs through the stages, since CPUs' compilers handle nested barriers badly.
void sort_tile(Writer& out) {
    const bool has_places = carries_place(out.kernel());
    out.open("for (ix size = 2, gap = 1; size <= span;)");
    out.open("for (ix pair = thread; 2 * pair < used; pair += {})", out.threads());
    out.line("const ix low = 2 * pair - (pair & (gap - 1));");
    out.line("const ix high = 2 * gap == size ? low ^ (size - 1) : low + gap;");
    out.line("const Key a = keys[low], b = keys[high];");
    out.open("if (b < a{})", has_places ? " || (b == a && origins[high] < origins[low])" : "");
    out.line("keys[low] = b;");
    out.line("keys[high] = a;");
    if (has_places) {
        out.line("const ix origin = origins[low];");
        out.line("origins[low] = origins[high];");
        out.line("origins[high] = origin;");
    }
    out.close(2);
    out.line("BARRIER();");
    out.line("const bool is_merged = gap == 1;");
    out.line("gap = is_merged ? size : gap / 2;");
    out.line("size = is_merged ? 2 * size : size;");
    out.close();
}

void write_tiled_sort(Writer& out) {
    const int slots = out.threads() * slots_per_thread;
    out.line("LOCAL Key keys[{}];", slots);
    if (carries_place(out.kernel())) out.line("LOCAL ix origins[{}];", slots);
    out.line("const ix tile_rows = {} >> span_log;", slots);
    out.open_tiles();
    out.line("const ix row_tile = tile / blocks, block = tile - row_tile * blocks;");
    out.line("const ix top = row_tile * tile_rows;");
    out.line("const ix used = (rows - top < tile_rows ? rows - top : tile_rows) << span_log;");
    load_tile(out);
    out.line("BARRIER();");
    sort_tile(out);
    open_slots(out);
    out.open("if (place < length)");
    store(out, "blocks == 1", "keys[slot]", "origins[slot]");
    out.close(2);
    if (out.variant().loops) out.line("BARRIER();");
    out.close();
}

// The two runs are from `left` to `right`, and from there to `end`. Of equal keys, the left wins.
void write_merge(Writer& out) {
    out.open_items();
    out.line("const ix row = item / blocks, first = (item - row * blocks) * {};",
             merged_per_thread);
    out.line("GLOBAL const Partial* const runs = earlier + (earlier_offset + row * length);");
    out.line("const ix left = first & ~(span - 1) & ~span, done = first - left;");
    out.line("const ix right = length - left < span ? length : left + span;");
    out.line("const ix end = length - right < span ? length : right + span;");
    out.line("ix low = done > end - right ? done - (end - right) : 0;");
    out.line("ix high = done < right - left ? done : right - left;");
    out.open("while (low < high)");
    out.line("const ix middle = low + (high - low) / 2;");
    out.line(
        "if (runs[left + middle].key <= runs[right + (done - 1 - middle)].key) low = middle + 1;");
    out.line("else high = middle;");
    out.close();

    out.line("ix a = left + low, b = right + (done - low);");
    out.open("for (ix place = first; place < first + {} && place < length; ++place)",
             merged_per_thread);
    out.line("const ix from = b == end || (a < right && runs[a].key <= runs[b].key) ? a++ : b++;");
    store(out, "length - span <= span", "runs[from].key", "runs[from].origin");
    out.close(2);
}

}  // namespace

void write_sort(Writer& out) {
    out.line("typedef {} Key;", type_name(combined_dtype(out.kernel())));
    out.line("typedef struct {{ Key key;{} }} Partial;",
             carries_place(out.kernel()) ? " ix origin;" : "");
    const bool merges = out.variant().strategy == Strategy::MergeRuns;
    if (!merges) out.define(Stage::Body);

    out.open_entry();
    out.line("const ix span = (ix)1 << span_log;");
    merges ? write_merge(out) : write_tiled_sort(out);
    out.close();
}

}  // namespace keel::kernels::source
