#pragma once

#include "kernels/source/code.hpp"
#include "kernels/source/expressions.hpp"
#include "kernels/source/signature.hpp"
#include "kernels/source/target.hpp"
#include "kernels/source/variant.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace keel::kernels::source {

/// The scalar programs of a kernel, each of which becomes a function.
enum class Stage : std::uint8_t { Body, Finish };

/// One program's text, with the pieces that every strategy is written in.
///
/// In that text, `ix` is the type of indices. Operand 2 has the memory `m2`, the offset `o2` and
/// the stride `s2_0` along axis 0, whose coordinate is `c0` and whose extent is `n0`. An Indexed
/// one has `z2` elements. The members of Sizes go by their own names.
class Writer : public Code {
public:
    Writer(const Kernel& kernel, const Variant& variant, const Target& target);

    const Kernel& kernel() const noexcept { return kernel_; }
    const Variant& variant() const noexcept { return variant_; }
    int threads() const noexcept { return threads_; }
    /// As in Dialect, but 0 if a group is less than a warp.
    int warp_size() const noexcept { return warp_size_; }
    const Dialect& dialect() const noexcept { return dialect_; }
    Expressions& expressions() noexcept { return expressions_; }
    const Operand& operand(std::size_t number) const { return signature_.operands.at(number); }
    /// The inputs that a stage uses.
    std::vector<Operand> inputs(Stage stage) const;
    std::vector<Operand> outputs() const;

    /// An instruction's value, where value 3 is `v3`, scalar 3 is `k3`, and input 3 has the element
    /// `x3` at the position `p3`, or if it is Indexed the `size3` elements from `x3` on.
    std::string expression(const Program& program, const Instruction& instruction);
    /// Defines the function that call() calls.
    void define(Stage stage);
    /// Where an input's element is, and the value of that element.
    struct Element {
        std::string address;
        std::string value;
    };
    /// Runs a stage on one point. `results` are the variables that it sets. A finish takes its
    /// combined value from the variable `reduced`.
    void call(Stage stage, const std::function<Element(const Operand&)>& element_of,
              const std::vector<std::string>& results);
    /// Runs a stage on one point, from memory to memory.
    void compute_and_store(Stage stage, const std::function<Element(const Operand&)>& element_of);

    /// For a Scan or a Sort, at `place` in `row`: defines the coordinates, and gives an operand's
    /// element there.
    void locate_in_row();
    static Element in_row(const Operand& operand);

    /// Begins the entry point, and defines `thread`.
    void open_entry();
    /// Begins a block that runs for each `item` below `count`, with one thread for each.
    void open_items();
    /// Begins a block that runs for each `tile` below `count`, with one group for each.
    void open_tiles();

    /// Defines the coordinates of the axes from `first` to before `end`, from their flat number.
    /// A coordinate's name is `prefix` and its axis.
    void split(std::string_view flat, std::size_t first, std::size_t end,
               std::string_view prefix = "c");
    /// As split(), for the axes of tiles: the last two get the names `top` and `left`, and count
    /// points.
    void split_tile(int side);

    /// Reads Variant::lanes elements in one access. Those of input 2 go to a new array `x2`.
    void load_vector(const Operand& input, std::string_view address);
    /// Writes them likewise. Those of output 2 come from the array `y2`.
    void store_vector(const Operand& output, std::string_view address);

    /// The offset of an operand's element, at the coordinates in scope or at the number `flat`.
    static std::string address(const Operand& operand, std::string_view flat);
    static Element in_memory(const Operand& operand, const std::string& address);

private:
    struct Declaration {
        std::string type;
        std::string name;
    };
    Declaration declaration(const Field& field) const;

    const Kernel& kernel_;
    const Variant& variant_;
    const Dialect& dialect_;
    Signature signature_;
    Expressions expressions_;
    int threads_;
    int warp_size_;
};

// One for each kind of kernel. They write all that follows the prelude.
void write_map(Writer& out);
void write_reduce(Writer& out);
void write_gemm(Writer& out);
void write_scan(Writer& out);
void write_scatter(Writer& out);
void write_sort(Writer& out);
void write_rows(Writer& out);

/// Defines Partial, partial(value, place), neutral() and combine(first, second).
void define_combiner(Writer& out);
/// The value that the combiner leaves every other unchanged by.
std::string neutral_value(Combiner combiner, DType dtype);

}  // namespace keel::kernels::source
