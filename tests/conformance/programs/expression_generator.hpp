#pragma once

#include "conformance/programs/terms.hpp"
#include "conformance/reference/samples.hpp"

#include <keel/session.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace keel::reference {

/// What the arrays of one program are like.
struct Palette {
    std::vector<std::int64_t> sizes;  ///< Few, so that shapes often agree.
    std::int64_t min_rank;
    std::int64_t max_rank;
    std::int64_t max_elements;
    DType usual_dtype;
    std::span<const DType> other_dtypes = all_dtypes;
};

/// Draws valid expressions over a program's variables. It keeps no handle to any array, so what
/// Keel may overwrite depends on the program alone.
///
/// No statement here draws twice, since compilers differ in the order in which they evaluate
/// arguments, and a seed must mean the same program under each. On another device it may mean
/// another, since only the CPU factorises, and some shapes depend on values.
class ExpressionGenerator {
public:
    /// A variable with no `actual` is not in use.
    ExpressionGenerator(Random& random, Palette palette, const std::vector<Term>& variables);

    /// Makes most leaves read this variable, or none in particular.
    void favour(std::optional<std::size_t> variable) { favourite_ = variable; }

    Term expression(int depth);
    /// An expression or a number that broadcasts to `shape`.
    Term operand(const Shape& shape, int depth);
    /// New data, or a formula.
    Term input();
    Term view(const Term& x);
    Subscript subscript(const Shape& shape);
    /// Index arrays or a mask among other entries, for an array that has axes and elements.
    Selection index_arrays(const Term& x, int depth);
    /// A view of `x` that has just this shape.
    Term stretched(const Term& x, const Shape& shape);

private:
    Shape any_shape();
    DType any_dtype();
    Dims some_axes(std::size_t rank);
    Dims permutation(std::size_t rank);
    Slice window(std::int64_t size, std::int64_t length);

    Term leaf();
    Term input(const Shape& shape);
    Term reshaped(const Term& x);
    /// A view of `x` that broadcasts to `shape`.
    Term fitted(Term x, const Shape& shape);

    const Function& any_function();
    Term elementwise(const Term& x, int depth);
    Term selection(const Term& x, int depth);
    Term used_twice(Term x);
    Term reduced(const Term& x);
    Term joined(const Term& x, int depth);
    Term product(const Term& x, int depth);

    // In axis_expressions.cpp. From along_axis() on, `x` must have axes and elements.
    Term positions(std::int64_t size, const Shape& shape, int depth);
    Term mask(const Shape& shape, int depth);
    Term maths(const Term& x);
    Term along_axis(const Term& x, int depth);
    Term gathered(const Term& x, std::int64_t axis, int depth);
    Term ordered(const Term& x, std::int64_t axis, int depth);
    Term rearranged(const Term& x, std::int64_t axis);
    Term row_wise(const Term& x, int depth);
    Term library_kernel(const Term& x, std::int64_t axis);

    Random& random_;
    Palette palette_;
    const std::vector<Term>& variables_;
    std::optional<std::size_t> favourite_;
    int temporaries_ = 0;
    bool factorises_ = Session::current().device().id.starts_with("cpu:");
};

}  // namespace keel::reference
