#include "kernels/source/tiling.hpp"
#include "kernels/source/writer.hpp"

namespace keel::kernels::source {
namespace {

// The element `lane` places further along the last axis than the point `first`.
Writer::Element lane_in_memory(const Operand& operand) {
    std::string address = Writer::address(operand, "first");
    if (operand.addressing == Addressing::Flat) address += " + lane";
    if (operand.addressing == Addressing::Strided) {
        address += fmt::format(" + lane * s{}_{}", operand.number, operand.axes - 1);
    }
    return Writer::in_memory(operand, address);
}

// All loads come before the first store, so that the compiler need not fear an overlap.
void write_vector(Writer& out) {
    const int lanes = out.variant().lanes;
    for (const Operand& input : out.inputs(Stage::Body)) {
        if (input.marked) out.load_vector(input, Writer::address(input, "first"));
    }
    std::vector<std::string> results;
    for (const Operand& output : out.outputs()) {
        out.line("{} y{}[{}];", type_name(output.dtype), output.number, lanes);
        results.push_back(fmt::format("y{}[lane]", output.number));
    }

    out.open_unrolled("lane", lanes);
    const auto element_of = [](const Operand& input) {
        Writer::Element element = lane_in_memory(input);
        if (input.marked) element.value = fmt::format("x{}[lane]", input.number);
        return element;
    };
    out.call(Stage::Body, element_of, results);
    out.close();

    for (const Operand& output : out.outputs()) {
        out.store_vector(output, Writer::address(output, "first"));
    }
}

void write_item(Writer& out) {
    const Variant& variant = out.variant();
    out.line("const ix first = item * {};", variant.lanes);
    out.split("first", 0, variant.rank);
    if (variant.lanes == 1) {
        out.compute_and_store(Stage::Body, [](const Operand& operand) {
            return Writer::in_memory(operand, Writer::address(operand, "first"));
        });
    } else if (variant.rank > 1) {
        write_vector(out);  // Rows are whole numbers of vectors.
    } else {
        out.open("if (first + {} <= length)", variant.lanes);
        write_vector(out);
        out.otherwise();
        out.open("for (int lane = 0; first + lane < length; ++lane)");
        out.compute_and_store(Stage::Body, lane_in_memory);
        out.close(2);
    }
}

void write_in_order(Writer& out) {
    const Variant& variant = out.variant();
    // A CPU's compiler vectorises a test in each thread as masked accesses, which can take three
    // times as long. So whole groups go without it.
    const bool spares_test = !variant.loops && variant.rank == 1;
    if (spares_test) {
        out.open("if ((GROUP + 1) * {} <= count)", out.threads());
        out.line("const ix item = GROUP * {} + THREAD;", out.threads());
        write_item(out);
        out.otherwise();
    }
    out.open_items();
    write_item(out);
    out.close(spares_test ? 2 : 1);
}

// Neighbouring threads get neighbouring values of the coordinate `fast`, which is "row" or
// "column".
void open_points_of_tile(Writer& out, std::string_view slow, std::string_view fast) {
    const int last = out.variant().rank - 1;
    out.open("for (ix point = thread; point < {}; point += {})", transpose_side * transpose_side,
             out.threads());
    out.line("const ix {0} = point / {2}, {1} = point % {2};", slow, fast, transpose_side);
    out.line("const ix c{} = top + row, c{} = left + column;", last - 1, last);
    out.open("if (c{} < rows && c{} < columns)", last - 1, last);
}

// A tiled input is read down the columns, where it is contiguous, and all else along the rows.
void write_tiled_map(Writer& out) {
    std::vector<Operand> tiled = out.inputs(Stage::Body);
    std::erase_if(tiled, [](const Operand& input) { return !input.marked; });
    for (const Operand& input : tiled) {
        out.line("LOCAL {} tile{}[{}][{}];", type_name(input.dtype), input.number, transpose_side,
                 transpose_side + 1);
    }
    const auto in_memory = [](const Operand& operand) {
        return Writer::in_memory(operand, Writer::address(operand, ""));
    };

    out.open_tiles();
    out.split_tile(transpose_side);
    open_points_of_tile(out, "column", "row");
    for (const Operand& input : tiled) {
        out.line("tile{}[row][column] = {};", input.number, in_memory(input).value);
    }
    out.close(2);
    out.line("BARRIER();");

    open_points_of_tile(out, "row", "column");
    out.compute_and_store(Stage::Body, [&](const Operand& operand) {
        Writer::Element element = in_memory(operand);
        if (operand.marked) element.value = fmt::format("tile{}[row][column]", operand.number);
        return element;
    });
    out.close(2);
    if (out.variant().loops) out.line("BARRIER();");
    out.close();
}

}  // namespace

void write_map(Writer& out) {
    out.define(Stage::Body);
    out.open_entry();
    if (out.variant().strategy == Strategy::MapInTiles) {
        write_tiled_map(out);
    } else {
        write_in_order(out);
    }
    out.close();
}

}  // namespace keel::kernels::source
