#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>

#include <optional>

// Operands are broadcast against each other and promoted as in NumPy 2. Integers wrap. float16 and
// bfloat16 are computed in float32, and rounded after each function. Complex numbers go wherever
// the Array API standard allows them, with C99's branch cuts and special values.

namespace keel {

/// Converts the elements. Floats become integers by truncation, saturating at the ends of the
/// range, with 0 for NaN. Complex numbers convert only to each other and to bool: see real().
KEEL_API Array astype(const Array& x, DType dtype);

/// `a` where `condition` is not zero, else `b`.
KEEL_API Array where(const Array& condition, Operand a, Operand b);

// Arithmetic.
KEEL_API Array add(Operand a, Operand b);
KEEL_API Array subtract(Operand a, Operand b);
KEEL_API Array multiply(Operand a, Operand b);
/// True division: integers give float64.
KEEL_API Array divide(Operand a, Operand b);
/// Rounds down. An integer divided by zero is zero. With an infinite operand it is the plain
/// quotient, as the Array API standard says and unlike NumPy.
KEEL_API Array floor_divide(Operand a, Operand b);
/// Has the sign of `b`. An integer's remainder by zero is zero.
KEEL_API Array remainder(Operand a, Operand b);
/// With integers, a negative number as the exponent is an error, and a negative element of an
/// array of exponents gives the true power, truncated.
KEEL_API Array pow(Operand a, Operand b);
/// `a * b + c` with one rounding, which Keel never does unasked.
KEEL_API Array fma(Operand a, Operand b, Operand c);
KEEL_API Array negative(const Array& x);
KEEL_API Array positive(const Array& x);
KEEL_API Array abs(const Array& x);
KEEL_API Array sign(const Array& x);
KEEL_API Array square(const Array& x);
/// `1 / x`: integers give float64.
KEEL_API Array reciprocal(const Array& x);

// NaN in any operand gives NaN.
KEEL_API Array maximum(Operand a, Operand b);
KEEL_API Array minimum(Operand a, Operand b);
/// Keeps the dtype of `x`. Either bound may be `{}`.
KEEL_API Array clip(const Array& x, std::optional<Operand> min, std::optional<Operand> max = {});

// Rounding. Integers stay as they are.
KEEL_API Array floor(const Array& x);
KEEL_API Array ceil(const Array& x);
KEEL_API Array trunc(const Array& x);
/// Halves go to the even neighbour.
KEEL_API Array round(const Array& x);

// Floating-point functions. Integers of 8 bits give float16, of 16 float32, and wider ones float64.
KEEL_API Array sqrt(const Array& x);
/// `1 / sqrt(x)`.
KEEL_API Array rsqrt(const Array& x);
KEEL_API Array cbrt(const Array& x);
KEEL_API Array exp(const Array& x);
KEEL_API Array exp2(const Array& x);
KEEL_API Array expm1(const Array& x);
KEEL_API Array log(const Array& x);
KEEL_API Array log1p(const Array& x);
KEEL_API Array log2(const Array& x);
KEEL_API Array log10(const Array& x);
KEEL_API Array sin(const Array& x);
KEEL_API Array cos(const Array& x);
KEEL_API Array tan(const Array& x);
KEEL_API Array asin(const Array& x);
KEEL_API Array acos(const Array& x);
KEEL_API Array atan(const Array& x);
KEEL_API Array sinh(const Array& x);
KEEL_API Array cosh(const Array& x);
KEEL_API Array tanh(const Array& x);
KEEL_API Array asinh(const Array& x);
KEEL_API Array acosh(const Array& x);
KEEL_API Array atanh(const Array& x);
KEEL_API Array erf(const Array& x);
KEEL_API Array erfc(const Array& x);
/// `1 / (1 + exp(-x))`, without overflow.
KEEL_API Array sigmoid(const Array& x);
KEEL_API Array atan2(Operand a, Operand b);
KEEL_API Array hypot(Operand a, Operand b);
KEEL_API Array copysign(Operand a, Operand b);
/// `log(exp(a) + exp(b))`, without overflow.
KEEL_API Array logaddexp(Operand a, Operand b);
/// The neighbour of `a` in the direction of `b`.
KEEL_API Array nextafter(Operand a, Operand b);

struct NanToNumOptions {
    double nan = 0;
    std::optional<double> posinf{};  ///< By default the dtype's greatest finite number.
    std::optional<double> neginf{};  ///< By default its least.
};

/// Replaces NaN and the infinities, in each part of a complex number.
KEEL_API Array nan_to_num(const Array& x, const NanToNumOptions& options = {});

// Complex numbers. The last four also take real ones.
/// From real operands, in the narrowest complex dtype that holds both.
KEEL_API Array make_complex(Operand real, Operand imag);
KEEL_API Array real(const Array& x);
KEEL_API Array imag(const Array& x);
KEEL_API Array conj(const Array& x);
/// `atan2(imag(x), real(x))`.
KEEL_API Array angle(const Array& x);

// Tests and comparisons, which give bool. Integers of any two types are compared exactly.
KEEL_API Array isnan(const Array& x);
KEEL_API Array isinf(const Array& x);
KEEL_API Array isfinite(const Array& x);
KEEL_API Array signbit(const Array& x);
KEEL_API Array equal(Operand a, Operand b);
KEEL_API Array not_equal(Operand a, Operand b);
KEEL_API Array less(Operand a, Operand b);
KEEL_API Array less_equal(Operand a, Operand b);
KEEL_API Array greater(Operand a, Operand b);
KEEL_API Array greater_equal(Operand a, Operand b);

struct CloseOptions {
    double rtol = 1e-5;
    double atol = 1e-8;
    bool equal_nan = false;  ///< Whether NaN is close to NaN.
};

/// `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.
KEEL_API Array isclose(Operand a, Operand b, const CloseOptions& options = {});
/// Whether that holds for all elements. It waits for the result.
KEEL_API bool allclose(Operand a, Operand b, const CloseOptions& options = {});

// Logic, on the truth of any dtype.
KEEL_API Array logical_and(Operand a, Operand b);
KEEL_API Array logical_or(Operand a, Operand b);
KEEL_API Array logical_xor(Operand a, Operand b);
KEEL_API Array logical_not(const Array& x);

// Bits, of integers and bool. A negative shift, or one by the width or more, shifts all bits out.
KEEL_API Array bitwise_and(Operand a, Operand b);
KEEL_API Array bitwise_or(Operand a, Operand b);
KEEL_API Array bitwise_xor(Operand a, Operand b);
KEEL_API Array bitwise_left_shift(Operand a, Operand b);
KEEL_API Array bitwise_right_shift(Operand a, Operand b);
KEEL_API Array bitwise_invert(const Array& x);

}  // namespace keel
