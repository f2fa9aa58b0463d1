#pragma once

#include "conformance/reference/table.hpp"

#include <keel/array.hpp>
#include <keel/scalar.hpp>
#include <keel/status.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace keel::reference {

/// How a function gets from the promoted dtype of its operands to the one that it computes in.
enum class Domain : std::uint8_t {
    Any,
    NoBool,
    BoolAsInt8,
    Quotient,  ///< Anything but a float becomes float64.
    Floating,  ///< Each operand becomes the narrowest float that NumPy deems safe.
    Bits,      ///< No floats.
    Shift,     ///< No floats, and bool becomes int8.
    Compare,   ///< Gives bool. Integers are not converted.
    Test,      ///< Gives bool. Nothing is converted.
};

/// How much of a floating-point result the rules fix.
enum class Precision : std::uint8_t {
    Exact,
    ExceptSignOfZero,
    Approximate,
    Absolute,  ///< Approximate, and the error of a result below 1 may be that of 1.
};

/// The operands of one element, converted to `dtype`.
struct Point {
    DType dtype;
    Number a, b, c;
};

/// An element-wise function of Keel's, beside what it should compute.
struct Function {
    using Unary = Array (*)(const Array&);
    using Binary = Array (*)(Operand, Operand);
    using Ternary = Array (*)(Operand, Operand, Operand);

    std::string_view name;
    std::variant<Unary, Binary, Ternary> tested;
    Domain domain;
    Number (*element)(const Point&);
    Precision precision = Precision::Exact;

    std::size_t arity() const { return tested.index() + 1; }
    /// Calls Keel.
    Array operator()(const std::vector<Operand>& operands) const;
};

/// Those that are crossed with every dtype, layout and scalar.
std::span<const Function> functions();
/// The rest, but for astype(), where(), clip(), make_complex() and isclose().
std::span<const Function> further_functions();
/// Both of the above.
std::vector<Function> every_function();
const Function& function(std::string_view name);

/// A table, or a weak scalar. It refers to the table, so use it only as a parameter.
class Argument {
public:
    Argument(const Table& table) : table_(&table) {}
    Argument(Scalar scalar);

    const Table& table() const { return weak() ? scalar_ : *table_; }
    bool weak() const { return table_ == nullptr; }

private:
    const Table* table_ = nullptr;
    Table scalar_;
};

/// The right result, or the code of the error that Keel should throw.
Result<Table> evaluate(const Function& function, const std::vector<Argument>& arguments);
Result<Table> where(const Table& condition, const Argument& a, const Argument& b);
/// The result of `target op= value`, for a value that broadcasts to the target.
Result<Table> update(const Function& function, const Table& target, const Argument& value);

/// That of a function's complex form, if an operand is complex.
Precision precision_of(const Function& function, const std::vector<Argument>& arguments);

/// An in-place operator of Keel's, and the function that it applies.
struct InPlaceOperator {
    std::string_view symbol;
    std::string_view function;
    Array& (*on_array)(Array&, Operand);
    void (SliceWriter::*on_slice)(Operand) &&;
};

std::span<const InPlaceOperator> in_place_operators();

}  // namespace keel::reference
