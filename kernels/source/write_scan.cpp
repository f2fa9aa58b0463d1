#include "kernels/source/writer.hpp"

// One level of the scan that scan_radix describes. Each thread has a run, and the group moves all
// of its runs through local memory, so that neighbouring threads touch neighbouring elements. A run
// has the same number as its total has in the level above.

namespace keel::kernels::source {
namespace {

// A run's slots are padded by one, to spread the threads over the banks of local memory.
constexpr int run_slots = scan_radix + 1;

// Begins a block that runs for each point of the group's runs.
void open_points(Writer& out) {
    const bool across = out.variant().across;
    out.open("for (ix point = thread; point < {}; point += {})", out.threads() * scan_radix,
             out.threads());
    if (across) {
        out.line("const ix lane = point / {0}, owner = point % {0};", out.threads());
    } else {
        out.line("const ix owner = point / {0}, lane = point % {0};", scan_radix);
    }
    out.line("const ix run = tile * {} + owner, slot = owner * {} + lane;", out.threads(),
             run_slots);
    out.open("if (run < rows * blocks)");
    out.line("{}", across ? "const ix block = run / rows, row = run - block * rows;"
                          : "const ix row = run / blocks, block = run - row * blocks;");
    out.line("const ix place = block * {} + lane;", scan_radix);
}

// The element of a level above the first, in `partials` or `earlier`.
std::string in_level(const Writer& out, std::string_view memory) {
    return fmt::format("{0}[{0}_offset + ({1})]", memory,
                       out.variant().across ? "place * rows + row" : "row * length + place");
}

void load_runs(Writer& out) {
    open_points(out);
    out.line("Partial value = neutral();");
    out.open("if (place < length)");
    if (out.variant().reads_partials) {
        const bool is_totals = out.variant().strategy == Strategy::ScanTotals;
        out.line("value = {};", in_level(out, is_totals ? "earlier" : "partials"));
    } else {
        out.locate_in_row();
        out.call(Stage::Body, Writer::in_row, {"value"});
    }
    out.close();
    out.line("slots[slot] = value;");
    out.close(2);
}

void combine_own_run(Writer& out) {
    const bool is_totals = out.variant().strategy == Strategy::ScanTotals;
    out.line("const ix own = tile * {} + thread;", out.threads());
    out.open("if (own < rows * blocks)");
    if (!is_totals) {
        out.line("const Partial before = blocks > 1 ? earlier[earlier_offset + own] : neutral();");
    }
    out.line("Partial within = neutral();");
    out.open("for (ix slot = thread * {0}; slot < thread * {0} + {1}; ++slot)", run_slots,
             scan_radix);
    out.line("const Partial next = combine(within, slots[slot]);");
    if (!is_totals) {
        out.line("slots[slot] = combine(before, {});",
                 out.variant().reads_partials ? "within" : "next");
    }
    out.line("within = next;");
    out.close();
    if (is_totals) out.line("partials[partials_offset + own] = within;");
    out.close();
}

void store_runs(Writer& out) {
    open_points(out);
    out.open("if (place < length)");
    if (out.variant().reads_partials) {
        out.line("{} = slots[slot];", in_level(out, "partials"));
    } else {
        out.locate_in_row();
        out.line("{} = slots[slot];", Writer::in_row(out.outputs().front()).value);
    }
    out.close(3);
}

}  // namespace

void write_scan(Writer& out) {
    define_combiner(out);
    if (!out.variant().reads_partials) out.define(Stage::Body);

    out.open_entry();
    out.line("LOCAL Partial slots[{}];", out.threads() * run_slots);
    out.open_tiles();
    load_runs(out);
    out.line("BARRIER();");
    combine_own_run(out);
    if (out.variant().strategy == Strategy::ScanPrefixes) {
        out.line("BARRIER();");
        store_runs(out);
    }
    if (out.variant().loops) out.line("BARRIER();");
    out.close(2);
}

}  // namespace keel::kernels::source
