#pragma once

#include <keel/array.hpp>
#include <keel/elementwise.hpp>
#include <keel/export.hpp>

// Each operator means what it does in NumPy: `/` is true division, and `%` has the divisor's sign.

namespace keel {

// clang-format off
inline Array operator+(const Array& x) { return positive(x); }
inline Array operator-(const Array& x) { return negative(x); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator!(const Array& x) { return logical_not(x); }

inline Array operator+(Operand a, Operand b) { return add(a, b); }
inline Array operator-(Operand a, Operand b) { return subtract(a, b); }
inline Array operator*(Operand a, Operand b) { return multiply(a, b); }
inline Array operator/(Operand a, Operand b) { return divide(a, b); }
inline Array operator%(Operand a, Operand b) { return remainder(a, b); }
inline Array operator&(Operand a, Operand b) { return bitwise_and(a, b); }
inline Array operator|(Operand a, Operand b) { return bitwise_or(a, b); }
inline Array operator^(Operand a, Operand b) { return bitwise_xor(a, b); }
inline Array operator<<(Operand a, Operand b) { return bitwise_left_shift(a, b); }
inline Array operator>>(Operand a, Operand b) { return bitwise_right_shift(a, b); }
inline Array operator==(Operand a, Operand b) { return equal(a, b); }
inline Array operator!=(Operand a, Operand b) { return not_equal(a, b); }
inline Array operator<(Operand a, Operand b) { return less(a, b); }
inline Array operator<=(Operand a, Operand b) { return less_equal(a, b); }
inline Array operator>(Operand a, Operand b) { return greater(a, b); }
inline Array operator>=(Operand a, Operand b) { return greater_equal(a, b); }

// Two halves are computed as floats. Without these, the operators above would claim them too.
template <int A, int B> constexpr float operator+(Half<A> a, Half<B> b) { return float{a} + b; }
template <int A, int B> constexpr float operator-(Half<A> a, Half<B> b) { return float{a} - b; }
template <int A, int B> constexpr float operator*(Half<A> a, Half<B> b) { return float{a} * b; }
template <int A, int B> constexpr float operator/(Half<A> a, Half<B> b) { return float{a} / b; }
template <int A, int B> constexpr bool operator==(Half<A> a, Half<B> b) { return float{a} == b; }
template <int A, int B> constexpr bool operator!=(Half<A> a, Half<B> b) { return float{a} != b; }
template <int A, int B> constexpr bool operator<(Half<A> a, Half<B> b) { return float{a} < b; }
template <int A, int B> constexpr bool operator<=(Half<A> a, Half<B> b) { return float{a} <= b; }
template <int A, int B> constexpr bool operator>(Half<A> a, Half<B> b) { return float{a} > b; }
template <int A, int B> constexpr bool operator>=(Half<A> a, Half<B> b) { return float{a} >= b; }
// clang-format on

// These rebind `a` and keep its shape and dtype. As in NumPy, the result may be narrowed (float64
// to float32) but not lose its kind (float to integer).
KEEL_API Array& operator+=(Array& a, Operand b);
KEEL_API Array& operator-=(Array& a, Operand b);
KEEL_API Array& operator*=(Array& a, Operand b);
KEEL_API Array& operator/=(Array& a, Operand b);
KEEL_API Array& operator%=(Array& a, Operand b);
KEEL_API Array& operator&=(Array& a, Operand b);
KEEL_API Array& operator|=(Array& a, Operand b);
KEEL_API Array& operator^=(Array& a, Operand b);
KEEL_API Array& operator<<=(Array& a, Operand b);
KEEL_API Array& operator>>=(Array& a, Operand b);

}  // namespace keel
