#pragma once

#include "conformance/reference/functions.hpp"
#include "conformance/reference/reductions.hpp"
#include "conformance/reference/scans.hpp"
#include "conformance/reference/table.hpp"

#include <keel/array.hpp>
#include <keel/scalar.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Each function here does one operation three times: in Keel, in the reference, and as source text.
// Where the rules leave the sign of a zero open, it adds 0, so that every result has exact bits.

namespace keel::reference {

struct Term {
    Array actual;
    Table expected;
    std::string text;
    /// Set when the term is a C++ number, which has no `actual`.
    std::optional<Scalar> scalar{};

    DType dtype() const { return expected.dtype; }
    const Shape& shape() const { return expected.shape; }
    Operand operand() const { return scalar ? Operand(*scalar) : Operand(actual); }
    Argument argument() const { return scalar ? Argument(*scalar) : Argument(expected); }
};

Term number(Scalar scalar);

/// As in C++: "{2, 3}", and "(0, slice(1, {}, 2))".
std::string source_text(const Dims& dims);
std::string source_text(const Subscript& subscript);

Term at(const Term& x, const Subscript& subscript);
Term reshape(const Term& x, const Shape& shape);
Term permute_dims(const Term& x, const Dims& axes);
Term flip(const Term& x, const Dims& axes);
Term broadcast_to(const Term& x, const Shape& shape);
/// Takes the real part first where Keel would refuse to drop the other.
Term astype(const Term& x, DType dtype);
Term concat(const std::vector<Term>& parts, std::size_t axis);
Term reduce(const Reduction& reduction, const Term& x, const Dims& axes, bool keepdims);
/// First makes floats into small whole numbers, whose products add up exactly in any order.
Term exact_matmul(const Term& a, const Term& b);

/// Makes floats into small whole numbers, unless they are, so that they add up exactly.
Term small_and_whole(const Term& x);
Term without_negative_zero(const Term& x);

Term cumulative(Running total, const Term& x, std::int64_t axis);
/// Of real numbers.
Term sort(const Term& x, std::int64_t axis, bool descending);
Term argsort(const Term& x, std::int64_t axis, bool descending);
/// The indices that top_k() gives.
Term top_k(const Term& x, std::int64_t k, std::int64_t axis, bool largest);
Term take(const Term& x, const Term& indices, std::int64_t axis);
Term take_along_axis(const Term& x, const Term& indices, std::int64_t axis);
Term put_along_axis(const Term& x, const Term& indices, const Term& values, std::int64_t axis);
/// The coordinates along one axis that nonzero() gives.
Term nonzero(const Term& x, std::int64_t axis);

/// For functions whose bits the reference cannot know, and whose values have tests of their own.
/// In a program they must give what they give for a stored copy of `x`. `text` has a $ for `x`.
Term as_when_alone(const Term& x, const std::string& text,
                   const std::function<Array(const Array&)>& function);

/// A subscript that may hold arrays, which stay as pending as they are.
struct Selection {
    Subscript actual;
    Subscript expected;
    std::vector<std::string> texts;

    void append(const Index& index);
    void append(const Term& indices);
    std::string text() const;
};

Term at(const Term& x, const Selection& selection);

// Nothing, where the reference refuses the operands, or has no exact result for them.
std::optional<Term> call(const Function& function, const std::vector<Term>& operands);
std::optional<Term> where(const Term& condition, const Term& a, const Term& b);

}  // namespace keel::reference
