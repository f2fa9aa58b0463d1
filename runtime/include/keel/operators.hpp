#pragma once

#include <keel/array.hpp>
#include <keel/elementwise.hpp>
#include <keel/export.hpp>

#include <concepts>

// Each operator means what it does in NumPy: `/` is true division, and `%` has the divisor's sign.

namespace keel {

namespace detail {

template <typename T>
concept MayHoldArray = std::convertible_to<const T&, const Array&> || std::same_as<T, Operand>;

/// Two numbers are left to C++, also where these operators are in scope.
template <typename B, typename A>
concept OperandBeside =
    (MayHoldArray<A> || MayHoldArray<B>) && std::convertible_to<const A&, Operand> &&
    std::convertible_to<const B&, Operand>;

}  // namespace detail

// clang-format off
inline Array operator+(const Array& x) { return positive(x); }
inline Array operator-(const Array& x) { return negative(x); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator!(const Array& x) { return logical_not(x); }

template <typename A, detail::OperandBeside<A> B>
Array operator+(const A& a, const B& b) { return add(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator-(const A& a, const B& b) { return subtract(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator*(const A& a, const B& b) { return multiply(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator/(const A& a, const B& b) { return divide(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator%(const A& a, const B& b) { return remainder(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator&(const A& a, const B& b) { return bitwise_and(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator|(const A& a, const B& b) { return bitwise_or(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator^(const A& a, const B& b) { return bitwise_xor(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator<<(const A& a, const B& b) { return bitwise_left_shift(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator>>(const A& a, const B& b) { return bitwise_right_shift(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator==(const A& a, const B& b) { return equal(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator!=(const A& a, const B& b) { return not_equal(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator<(const A& a, const B& b) { return less(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator<=(const A& a, const B& b) { return less_equal(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator>(const A& a, const B& b) { return greater(a, b); }
template <typename A, detail::OperandBeside<A> B>
Array operator>=(const A& a, const B& b) { return greater_equal(a, b); }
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
