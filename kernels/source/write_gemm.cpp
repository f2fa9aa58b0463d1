#include "base/dtype_traits.hpp"
#include "kernels/source/tiling.hpp"
#include "kernels/source/writer.hpp"

// The last three coordinates are the product's row and column, and the place along k.

namespace keel::kernels::source {
namespace {

std::string element(const Writer& out, std::size_t operand) {
    return Writer::in_memory(out.operand(operand), Writer::address(out.operand(operand), "")).value;
}

// Copies the part of input 0 or 1 that the next steps along k need, with zeros beyond its edges.
void load_tile(Writer& out, std::size_t input, int side) {
    const int k = out.variant().rank;
    const bool is_left = input == 0;
    const bool contiguous_along_k =
        (out.kernel().inputs[input].access == Access::RowMajor) == is_left;
    out.open("for (ix point = thread; point < {}; point += {})", side * gemm_depth, out.threads());
    if (contiguous_along_k) {
        out.line("const ix across = point / {0}, step = point % {0};", gemm_depth);
    } else {
        out.line("const ix step = point / {0}, across = point % {0};", side);
    }
    out.line("const ix c{} = {}, c{} = {}, c{} = done + step;", k - 2,
             is_left ? "top + across" : "0", k - 1, is_left ? "0" : "left + across", k);
    out.line("const bool inside = c{} < rows && c{} < columns && c{} < length;", k - 2, k - 1, k);
    out.line("tile{}[step][across] = inside ? {} : 0;", input, element(out, input));
    out.close();
}

// A thread's elements lie a group's side apart, so that neighbours read and write side by side.
void open_own_elements(Writer& out, int group_side) {
    out.open_unrolled("i", gemm_thread_side);
    out.open_unrolled("j", gemm_thread_side);
    out.line("const ix row = thread / {0} + i * {0}, column = thread % {0} + j * {0};", group_side);
}

void write_tiled_gemm(Writer& out) {
    const int group_side = gemm_group_side(out.threads());
    const int side = group_side * gemm_thread_side;
    const int k = out.variant().rank;
    out.line("LOCAL Number tile0[{0}][{1}], tile1[{0}][{1}];", gemm_depth, side + 1);
    out.open_tiles();
    out.split_tile(side);
    // Mesa's compiler crashes on an initialiser here.
    out.line("Number sums[{0}][{0}];", gemm_thread_side);
    open_own_elements(out, group_side);
    out.line("sums[i][j] = 0;");
    out.close(2);

    out.open("for (ix done = 0; done < length; done += {})", gemm_depth);
    load_tile(out, 0, side);
    load_tile(out, 1, side);
    out.line("BARRIER();");
    out.open("for (int step = 0; step < {}; ++step)", gemm_depth);
    open_own_elements(out, group_side);
    out.line("sums[i][j] = add_product(tile0[step][row], tile1[step][column], sums[i][j]);");
    out.close(3);
    out.line("BARRIER();");
    out.close();

    open_own_elements(out, group_side);
    out.line("const ix c{} = top + row, c{} = left + column, c{} = 0;", k - 2, k - 1, k);
    out.line("if (c{} < rows && c{} < columns) {} = sums[i][j];", k - 2, k - 1, element(out, 2));
    out.close(3);
}

}  // namespace

void write_gemm(Writer& out) {
    const DType dtype = out.kernel().outputs.front().dtype;
    out.line("typedef {} Number;", type_name(dtype));
    out.line("FUNCTION Number add_product(Number a, Number b, Number sum) {{ return {}; }}",
             is_float(dtype) ? "fma(a, b, sum)" : "a * b + sum");
    out.open_entry();
    write_tiled_gemm(out);
    out.close();
}

}  // namespace keel::kernels::source
