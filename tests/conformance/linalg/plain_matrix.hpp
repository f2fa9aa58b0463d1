#pragma once

#include "conformance/reference/checks.hpp"

#include <keel/array.hpp>
#include <keel/session.hpp>

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Matrices in plain loops over long doubles, and what the tests of linalg share.

namespace keel::reference {

using Wide = std::complex<Number>;

inline constexpr std::array factor_dtypes{float32, float64, complex64, complex128};

Wide element(const Table& x, std::int64_t position);
/// Rounds the values to the dtype. For an integer dtype they must be whole, and wrap.
Table table_of(DType dtype, const Shape& shape, const std::vector<Wide>& values);
/// The dtype of a result that must be floating.
DType floating(DType dtype);
Shape with_axes(Shape stack, const Shape& more);

struct Plain {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<Wide> values;

    Wide& operator()(std::int64_t i, std::int64_t j) { return values[i * columns + j]; }
    Wide operator()(std::int64_t i, std::int64_t j) const { return values[i * columns + j]; }
};

using Formula = std::function<Wide(std::int64_t i, std::int64_t j)>;

Plain matrix_from(std::int64_t rows, std::int64_t columns, const Formula& formula);
Plain identity(std::int64_t n);
/// Matrix `place` of a stack.
Plain matrix_at(const Table& x, std::int64_t place = 0);
/// A matrix with vector `place` of a stack on its diagonal.
Plain diagonal_at(const Table& x, std::int64_t place, std::int64_t rows, std::int64_t columns);
Plain product(const Plain& a, const Plain& b);
Plain adjoint(const Plain& a);
Plain lower_part(const Plain& a);
Plain upper_part(const Plain& a);
/// The Hermitian matrix with this lower triangle.
Plain mirrored(const Plain& a);
/// Frobenius's norm.
Number length(const Plain& a);
Twin twin(const Plain& a, DType dtype);

/// Judges the results of one call.
class Judge {
public:
    /// `dtype` is the input's, and `order` its longer side: errors may grow with its square root.
    Judge(DType dtype, std::int64_t order, std::string context);

    /// Checks the dtype and the shape. Throws if the shape is wrong, as nothing more can be judged.
    Table read(const Array& x, DType dtype, const Shape& shape) const;
    /// Checks that no element is further off than a few roundings of `scale`.
    void near(const Plain& actual, const Plain& expected, Number scale,
              std::string_view what) const;
    void orthonormal_columns(const Plain& q, std::string_view what) const;
    void holds(bool truth, std::string_view what) const;

private:
    Number rounding_;
    std::string context_;
};

/// Makes a session current that may leave factorisations to the CPU.
class LenientSession {
public:
    /// Checks that the call, and reading its result, leave just this many kernels to the CPU.
    void check_factorisations(std::int64_t count, const std::string& context,
                              const std::function<void()>& call) const;

private:
    Session session_;
    Session::Scope scope_{session_};
};

struct Case {
    DType dtype;
    Shape shape;
    Layout layout = Layout::Dense;

    std::string text() const;
    Shape stack() const;
};

/// The first shape in each dtype and each layout, and every shape in the four dtypes that kernels
/// take. When sampling, each shape comes once, and all in one of those dtypes.
std::vector<Case> cases(const std::vector<Shape>& shapes, std::string_view salt);

/// Stacks, single matrices and empty ones.
inline std::vector<Shape> square_shapes() {
    return {{2, 3, 3}, {1, 1}, {2, 1, 2, 2}, {11, 11}, {0, 0}, {2, 0, 0}, {0, 3, 3}};
}

}  // namespace keel::reference
