#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "ops/custom_rule.hpp"
#include "ops/linalg/contraction.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/shapes.hpp"
#include "ops/operands.hpp"

#include <keel/creation.hpp>
#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>
#include <keel/linalg.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <algorithm>

namespace keel::linalg {
namespace {

using kernels::Routine;

// The two sides of `a · x = b`, in one dtype and session, with `b` as matrices.
struct System {
    System(std::string_view function, const Array& left, const Array& right)
        : a(function, left, node_of(function, right).dtype()),
          b(astype(beside(function, right, left), a.dtype())),
          is_vector(right.ndim() == 1) {
        const auto refuse = [&](std::string_view cause) {
            fail(StatusCode::InvalidArgument, "{}: shapes {} and {} {}", function, left.shape(),
                 right.shape(), cause);
        };
        if (right.ndim() == 0) refuse("do not align: the second needs an axis");
        if (is_vector) b = b(slice(), newaxis);
        if (b.shape(-2) != a.rows()) {
            refuse(fmt::format("do not align: {} rows != {}", a.rows(), b.shape(-2)));
        }
        const Shape other = stack_of(b.shape());
        for (std::int64_t axis = -1; -axis <= std::min(std::ssize(other), std::ssize(a.stack()));
             --axis) {
            if (other[axis] != a.stack()[axis] && other[axis] != 1 && a.stack()[axis] != 1) {
                refuse("have stacks that do not broadcast");
            }
        }
        stack = broadcast_shapes(function, a.stack(), other);
        check_shape(function, joined(stack, {std::max(a.rows(), a.columns()), b.shape(-1)}));
    }

    // For a result whose last axis runs over the columns of `b`.
    Array as_given(const Array& x) const { return a.rounded(is_vector ? x(ellipsis, 0) : x); }

    Matrices a;
    Array b;
    bool is_vector;
    Shape stack;
};

// For `a` and `b` of one stack.
Array solved_alike(Routine routine, const Matrices& a, const Array& b) {
    const auto pullback = [routine](const RuleInputs& in) {
        const bool is_lower = routine == Routine::SolveLower;
        const Array turned = matrix_transpose(in.operands[0]);
        const Array of_b = is_lower ? solve_triangular(turned, in.cotangent, {.lower = false})
                                    : solve(turned, in.cotangent);
        const Array of_a = -matmul(of_b, matrix_transpose(in.result));
        return std::vector{is_lower ? tril(of_a) : of_a, of_b};
    };
    const Array x = a.factor(routine, {{a.dtype(), {a.rows(), b.shape(-1)}}}, b.shape(-1), b)[0];
    return with_rule(x, {a.values(), b}, pullback);
}

Array solved(Routine routine, const Matrices& a, const Array& b, const Shape& stack) {
    const std::int64_t n = a.rows();
    const std::int64_t r = b.shape(-1);
    const Shape shape = joined(stack, {n, r});
    if (element_count(a.stack()) != 1) {
        check_shape(a.function(), joined(stack, {n, n}));
        return solved_alike(routine, a.with_values(broadcast_to(a.values(), joined(stack, {n, n}))),
                            broadcast_to(b, shape));
    }
    // One matrix is factorised once, with all right sides next to each other.
    const std::int64_t count = element_count(stack);
    const Array sides = reshape(swapaxes(reshape(b, {count, n, r}), 0, 1), {n, count * r});
    const Array x = solved_alike(routine, a.with_values(reshape(a.values(), {n, n})), sides);
    return reshape(swapaxes(reshape(x, {n, count, r}), 0, 1), shape);
}

Array inverse(const Matrices& a) {
    return solved(Routine::Solve, a, a.identity(a.rows(), a.rows()), a.stack());
}

// By squaring. `exponent` is at least 1.
Array power(Array base, std::uint64_t exponent) {
    for (; exponent % 2 == 0; exponent /= 2) base = matmul(base, base);
    Array result = base;
    for (exponent /= 2; exponent > 0; exponent /= 2) {
        base = matmul(base, base);
        if (exponent % 2 == 1) result = matmul(result, base);
    }
    return result;
}

Array adjoint(const Array& x) {
    return conjugated(matrix_transpose(x));
}

// Decides which singular values count.
class Cutoff {
public:
    Cutoff(const Matrices& a, const RankOptions& options) {
        const auto longer = static_cast<double>(std::max(a.rows(), a.columns()));
        const Operand rtol =
            options.rtol ? options.rtol->operand() : Operand(longer * finfo(a.result_dtype()).eps);
        rtol_ =
            rtol.array() ? of_array(a, *rtol.array()) : of_number(a, rtol.scalar().as<double>());
    }

    Array kept(const Array& values) const { return values > rtol_ * values(ellipsis, slice(1)); }

    // `v · diag(1 / s)`, without the values that do not count.
    Array scaled_vectors(const Svd& system) const {
        const Array values = system.s(ellipsis, newaxis, slice());
        return where(kept(system.s)(ellipsis, newaxis, slice()), adjoint(system.vh) / values, 0);
    }

private:
    static Array of_number(const Matrices& a, double rtol) {
        if (!(rtol >= 0)) {
            fail(StatusCode::InvalidArgument, "{}: rtol is {}, and must be 0 or more", a.function(),
                 rtol);
        }
        return full({}, rtol, real_dtype(a.dtype()), a.values().session());
    }

    static Array of_array(const Matrices& a, const Array& rtol) {
        if (is_complex(rtol.dtype())) {
            fail(StatusCode::InvalidType, "{}: rtol must be real, not {}", a.function(),
                 rtol.dtype());
        }
        if (!broadcasts_to(rtol.shape(), a.stack())) {
            fail(StatusCode::InvalidArgument,
                 "{}: rtol has shape {}, which does not broadcast to the stack's {}", a.function(),
                 rtol.shape(), a.stack());
        }
        return astype(beside(a.function(), rtol, a.values()), real_dtype(a.dtype()))(ellipsis,
                                                                                     newaxis);
    }

    Array rtol_;
};

}  // namespace

Array solve(const Array& a, const Array& b) {
    const System system("solve", checked_square("solve", a), b);
    return system.as_given(solved(Routine::Solve, system.a, system.b, system.stack));
}

Array solve_triangular(const Array& a, const Array& b, const TriangularOptions& options) {
    const System system("solve_triangular", checked_square("solve_triangular", a), b);
    Array triangle = system.a.values();
    if (options.unit_diagonal) {
        triangle = where(eye({system.a.rows()}, bool_, a.session()), 1, triangle);
    }
    // Taking the equations and the unknowns in reverse makes an upper triangle a lower one.
    const auto turned = [&](const Array& x, const Axes& axes) {
        return options.lower ? x : flip(x, axes);
    };
    const Array x = solved(Routine::SolveLower, system.a.with_values(turned(triangle, {-2, -1})),
                           turned(system.b, -2), system.stack);
    return system.as_given(turned(x, -2));
}

Array inv(const Array& x) {
    const Matrices a("inv", checked_square("inv", x));
    return a.rounded(inverse(a));
}

Array matrix_power(const Array& x, std::int64_t n) {
    checked_square("matrix_power", x);
    if (n == 0) return broadcast_to(eye({x.shape(-1)}, x.dtype(), x.session()), x.shape());
    const auto bits = static_cast<std::uint64_t>(n);
    if (n > 0) return astype(power(astype(x, widened(x.dtype())), bits), x.dtype());
    const Matrices a("matrix_power", x);
    return a.rounded(power(inverse(a), 0 - bits));
}

Array matrix_rank(const Array& x, const RankOptions& options) {
    const Matrices a = Matrices("matrix_rank", x).in_double();
    const Cutoff cutoff(a, options);
    return sum(cutoff.kept(singular_values(a)), -1);
}

Array pinv(const Array& x, const RankOptions& options) {
    const Matrices a = Matrices("pinv", x).in_double();
    const Cutoff cutoff(a, options);
    const Svd system = singular_system(a, false);
    return a.rounded(matmul(cutoff.scaled_vectors(system), adjoint(system.u)));
}

LeastSquares lstsq(const Array& a, const Array& b, const RankOptions& options) {
    const System system("lstsq", a, b);
    const Matrices wide = system.a.in_double();
    const Cutoff cutoff(wide, options);
    const Svd parts = singular_system(wide, false);
    const Array x = matmul(cutoff.scaled_vectors(parts), matmul(adjoint(parts.u), system.b));
    const Array residuals = sum(square(abs(matmul(wide.values(), x) - system.b)), -2);
    return {system.as_given(x), system.as_given(residuals), sum(cutoff.kept(parts.s), -1),
            system.a.rounded(parts.s)};
}

}  // namespace keel::linalg
