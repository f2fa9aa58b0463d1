#pragma once

#include <keel/array.hpp>
#include <keel/kernel.hpp>
#include <keel/linalg.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace keel::linalg {

/// What a factorisation gives for each matrix.
struct Part {
    DType dtype;
    Shape shape;
};

/// A stack of matrices in a dtype that a Factor kernel takes, on behalf of a public function.
class Matrices {
public:
    /// `with` is the dtype of another operand, for promotion. Throws if `x` is no stack of
    /// matrices.
    Matrices(std::string_view function, const Array& x, DType with = bool_);

    std::string_view function() const noexcept { return function_; }
    const Array& values() const noexcept { return values_; }
    DType dtype() const { return values_.dtype(); }
    /// That of floating results: dtype(), or the narrower one that it stands in for.
    DType result_dtype() const noexcept { return result_dtype_; }
    const Shape& stack() const noexcept { return stack_; }
    std::int64_t rows() const { return values_.shape(-2); }
    std::int64_t columns() const { return values_.shape(-1); }
    std::int64_t shorter_side() const;
    bool empty() const { return values_.size() == 0; }

    /// The same, with other values of the same dtype.
    Matrices with_values(const Array& values) const;

    /// The same in double precision, for factors that are computed with before they are rounded.
    Matrices in_double() const;

    /// Runs the routine now. `r` is its last extent, and `b` its second input if it has one, in
    /// this stack and dtype. If there is nothing to factorise, all parts are zeros.
    std::vector<Array> factor(kernels::Routine routine, const std::vector<Part>& parts,
                              std::int64_t r = 0, const Array& b = {}) const;

    /// A stack of identity matrices.
    Array identity(std::int64_t height, std::int64_t width) const;

    /// A result goes back to the precision that was given.
    Array rounded(const Array& result) const;

private:
    std::string_view function_;
    DType result_dtype_;
    Array values_;
    Shape stack_;
};

// These are not rounded.
Array singular_values(const Matrices& a);
Svd singular_system(const Matrices& a, bool full_matrices);

}  // namespace keel::linalg
