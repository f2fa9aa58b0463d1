#include "conformance/reference/functions.hpp"

#include <keel/elementwise.hpp>
#include <keel/operators.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

namespace keel::reference {
namespace {

/// Computes in the float itself, since rounding a wider result would round twice. The halves are
/// computed in float32, and evaluate() rounds them.
template <typename Operation>
Number on_floats(const Point& p, Operation operation) {
    if (p.dtype != float64) return operation(static_cast<float>(p.a), static_cast<float>(p.b));
    return operation(static_cast<double>(p.a), static_cast<double>(p.b));
}

template <typename Operation>
Number on_bits(const Point& p, Operation operation) {
    return from_bits(operation(to_bits(p.a), to_bits(p.b)), p.dtype);
}

template <typename Operation>
Number arithmetic(const Point& p) {
    return is_float(p.dtype) ? on_floats(p, Operation{}) : on_bits(p, Operation{});
}

/// Python's divmod, for a divisor other than zero.
template <typename T>
std::pair<T, T> divmod(T a, T b) {
    T rest = std::fmod(a, b);
    T quotient = (a - rest) / b;
    if (rest == 0) {
        rest = std::copysign(T{0}, b);
    } else if ((rest < 0) != (b < 0)) {
        rest += b;
        quotient -= 1;
    }
    if (quotient == 0) return {std::copysign(T{0}, a / b), rest};
    const T whole = std::floor(quotient);
    return {quotient - whole > T{0.5} ? whole + 1 : whole, rest};
}

Number floored_quotient(const Point& p) {
    if (!is_float(p.dtype)) return p.b == 0 ? 0 : divmod(p.a, p.b).first;
    // With an infinity, the Array API standard's result comes before NumPy's NaN or -1.
    if (p.b == 0 || std::isinf(p.a) || std::isinf(p.b)) return p.a / p.b;
    return on_floats(p, [](auto a, auto b) { return divmod(a, b).first; });
}

Number floored_remainder(const Point& p) {
    if (!is_float(p.dtype)) return p.b == 0 ? 0 : divmod(p.a, p.b).second;
    return p.b == 0 ? nan : on_floats(p, [](auto a, auto b) { return divmod(a, b).second; });
}

Number power(const Point& p) {
    // In double, since glibc gets powl(-inf, -2^63) wrong on x86-64.
    if (is_float(p.dtype)) return std::pow(static_cast<double>(p.a), static_cast<double>(p.b));
    if (p.b < 0 && std::abs(p.a) != 1) return 0;
    std::uint64_t result = 1;
    std::uint64_t base = to_bits(p.a);
    for (std::uint64_t exponent = to_bits(std::abs(p.b)); exponent != 0; exponent /= 2) {
        if (exponent % 2 == 1) result *= base;
        base *= base;
    }
    return from_bits(result, p.dtype);
}

Number multiply_add(const Point& p) {
    if (!is_float(p.dtype)) return from_bits(to_bits(p.a) * to_bits(p.b) + to_bits(p.c), p.dtype);
    return on_floats(p, [&](auto a, auto b) { return std::fma(a, b, decltype(a)(p.c)); });
}

Number signum(const Point& p) {
    if (std::isnan(p.a)) return nan;
    return p.a == 0 ? 0 : std::copysign(1.0L, p.a);
}

Number shift_left(const Point& p) {
    if (p.b < 0 || p.b >= bit_width(p.dtype)) return 0;
    return from_bits(to_bits(p.a) << to_bits(p.b), p.dtype);
}

Number shift_right(const Point& p) {
    const int places = p.b < 0 || p.b > 64 ? 64 : static_cast<int>(p.b);
    return std::floor(std::ldexp(p.a, -places));
}

Number truth(bool value) {
    return value ? 1 : 0;
}

Number invert(const Point& p) {
    return p.dtype == bool_ ? 1 - p.a : from_bits(~to_bits(p.a), p.dtype);
}

Number log_of_sum_of_exps(const Point& p) {
    const Number gap = p.a == p.b ? 0 : std::abs(p.a - p.b);
    return std::max(p.a, p.b) + std::log1p(std::exp(-gap));
}

Number neighbour(const Point& p) {
    if (bit_width(p.dtype) > 16) {
        return on_floats(p, [](auto a, auto b) { return std::nextafter(a, b); });
    }
    if (std::isunordered(p.a, p.b)) return nan;
    if (p.a == p.b) return p.b;
    if (p.a == 0) return std::copysign(from_half_bits(1, p.dtype), p.b);
    const int step = (p.a < p.b) == (p.a > 0) ? 1 : -1;
    return from_half_bits(static_cast<std::uint16_t>(to_half_bits(p.a, p.dtype) + step), p.dtype);
}

Number made_finite(const Point& p) {
    return std::isnan(p.a) ? 0 : std::clamp(p.a, lowest(p.dtype), highest(p.dtype));
}

using enum Domain;
using enum Precision;
using P = const Point&;

// Integer results may lie outside their dtype's range here: evaluate() wraps them.
constexpr auto function_table = std::to_array<Function>({
    {"add", add, Any, arithmetic<std::plus<>>},
    {"subtract", subtract, NoBool, arithmetic<std::minus<>>},
    {"multiply", multiply, Any, arithmetic<std::multiplies<>>},
    {"divide", divide, Quotient, [](P p) { return on_floats(p, std::divides{}); }},
    {"floor_divide", floor_divide, BoolAsInt8, floored_quotient},
    {"remainder", keel::remainder, BoolAsInt8, floored_remainder},
    {"pow", keel::pow, BoolAsInt8, power, Approximate},
    {"fma", keel::fma, Any, multiply_add},
    {"negative", negative, NoBool, [](P p) { return -p.a; }},
    {"positive", positive, NoBool, [](P p) { return p.a; }},
    {"abs", keel::abs, Any, [](P p) { return std::abs(p.a); }},
    {"sign", sign, NoBool, signum},
    {"square", square, BoolAsInt8,
     [](P p) { return arithmetic<std::multiplies<>>({p.dtype, p.a, p.a, 0}); }},
    {"reciprocal", reciprocal, Quotient,
     [](P p) { return on_floats({p.dtype, 1, p.a, 0}, std::divides{}); }},
    {"maximum", maximum, Any, [](P p) { return p.a > p.b || std::isnan(p.a) ? p.a : p.b; },
     ExceptSignOfZero},
    {"minimum", minimum, Any, [](P p) { return p.a < p.b || std::isnan(p.a) ? p.a : p.b; },
     ExceptSignOfZero},
    {"floor", keel::floor, Any, [](P p) { return std::floor(p.a); }},
    {"ceil", keel::ceil, Any, [](P p) { return std::ceil(p.a); }},
    {"trunc", keel::trunc, Any, [](P p) { return std::trunc(p.a); }},
    {"round", keel::round, Any, [](P p) { return std::nearbyint(p.a); }},
    {"sqrt", keel::sqrt, Floating,
     [](P p) { return on_floats(p, [](auto a, auto) { return std::sqrt(a); }); }},
    {"exp", keel::exp, Floating, [](P p) { return std::exp(p.a); }, Approximate},
    {"expm1", keel::expm1, Floating, [](P p) { return std::expm1(p.a); }, Approximate},
    {"log", keel::log, Floating, [](P p) { return std::log(p.a); }, Approximate},
    {"log1p", keel::log1p, Floating, [](P p) { return std::log1p(p.a); }, Approximate},
    {"log2", keel::log2, Floating, [](P p) { return std::log2(p.a); }, Approximate},
    {"log10", keel::log10, Floating, [](P p) { return std::log10(p.a); }, Approximate},
    {"sin", keel::sin, Floating, [](P p) { return std::sin(p.a); }, Approximate},
    {"cos", keel::cos, Floating, [](P p) { return std::cos(p.a); }, Approximate},
    {"tan", keel::tan, Floating, [](P p) { return std::tan(p.a); }, Approximate},
    {"asin", keel::asin, Floating, [](P p) { return std::asin(p.a); }, Approximate},
    {"acos", keel::acos, Floating, [](P p) { return std::acos(p.a); }, Approximate},
    {"atan", keel::atan, Floating, [](P p) { return std::atan(p.a); }, Approximate},
    {"sinh", keel::sinh, Floating, [](P p) { return std::sinh(p.a); }, Approximate},
    {"cosh", keel::cosh, Floating, [](P p) { return std::cosh(p.a); }, Approximate},
    {"tanh", keel::tanh, Floating, [](P p) { return std::tanh(p.a); }, Approximate},
    {"asinh", keel::asinh, Floating, [](P p) { return std::asinh(p.a); }, Approximate},
    {"acosh", keel::acosh, Floating, [](P p) { return std::acosh(p.a); }, Approximate},
    {"atanh", keel::atanh, Floating, [](P p) { return std::atanh(p.a); }, Approximate},
    {"erf", keel::erf, Floating, [](P p) { return std::erf(p.a); }, Approximate},
    {"atan2", keel::atan2, Floating, [](P p) { return std::atan2(p.a, p.b); }, Approximate},
    {"hypot", keel::hypot, Floating, [](P p) { return std::hypot(p.a, p.b); }, Approximate},
    {"copysign", keel::copysign, Floating, [](P p) { return std::copysign(p.a, p.b); }},
    {"isnan", keel::isnan, Test, [](P p) { return truth(std::isnan(p.a)); }},
    {"isinf", keel::isinf, Test, [](P p) { return truth(std::isinf(p.a)); }},
    {"isfinite", keel::isfinite, Test, [](P p) { return truth(std::isfinite(p.a)); }},
    {"signbit", keel::signbit, Test, [](P p) { return truth(std::signbit(p.a)); }},
    {"equal", equal, Compare, [](P p) { return truth(p.a == p.b); }},
    {"not_equal", not_equal, Compare, [](P p) { return truth(p.a != p.b); }},
    {"less", less, Compare, [](P p) { return truth(p.a < p.b); }},
    {"less_equal", less_equal, Compare, [](P p) { return truth(p.a <= p.b); }},
    {"greater", greater, Compare, [](P p) { return truth(p.a > p.b); }},
    {"greater_equal", greater_equal, Compare, [](P p) { return truth(p.a >= p.b); }},
    {"logical_and", logical_and, Test, [](P p) { return truth(p.a != 0 && p.b != 0); }},
    {"logical_or", logical_or, Test, [](P p) { return truth(p.a != 0 || p.b != 0); }},
    {"logical_xor", logical_xor, Test, [](P p) { return truth((p.a != 0) != (p.b != 0)); }},
    {"logical_not", logical_not, Test, [](P p) { return truth(p.a == 0); }},
    {"bitwise_and", bitwise_and, Bits, [](P p) { return on_bits(p, std::bit_and{}); }},
    {"bitwise_or", bitwise_or, Bits, [](P p) { return on_bits(p, std::bit_or{}); }},
    {"bitwise_xor", bitwise_xor, Bits, [](P p) { return on_bits(p, std::bit_xor{}); }},
    {"bitwise_left_shift", bitwise_left_shift, Shift, shift_left},
    {"bitwise_right_shift", bitwise_right_shift, Shift, shift_right},
    {"bitwise_invert", bitwise_invert, Bits, invert},
});

constexpr auto further_table = std::to_array<Function>({
    {"rsqrt", keel::rsqrt, Floating, [](P p) { return 1 / std::sqrt(p.a); }, Approximate},
    {"cbrt", keel::cbrt, Floating, [](P p) { return std::cbrt(p.a); }, Approximate},
    {"exp2", keel::exp2, Floating, [](P p) { return std::exp2(p.a); }, Approximate},
    {"erfc", keel::erfc, Floating, [](P p) { return std::erfc(p.a); }, Approximate},
    {"sigmoid", sigmoid, Floating, [](P p) { return 1 / (1 + std::exp(-p.a)); }, Approximate},
    {"logaddexp", logaddexp, Floating, log_of_sum_of_exps, Absolute},
    {"nextafter", keel::nextafter, Floating, neighbour},
    {"nan_to_num", +[](const Array& x) { return nan_to_num(x); }, Any, made_finite},
    {"real", keel::real, Any, [](P p) { return p.a; }},
    {"imag", keel::imag, Any, [](P) { return 0.0L; }},
    {"conj", keel::conj, Any, [](P p) { return p.a; }},
    {"angle", angle, Floating, [](P p) { return std::atan2(0.0L, p.a); }, Approximate},
});

constexpr auto in_place_table = std::to_array<InPlaceOperator>({
    {"+=", "add", &keel::operator+=, &SliceWriter::operator+=},
    {"-=", "subtract", &keel::operator-=, &SliceWriter::operator-=},
    {"*=", "multiply", &keel::operator*=, &SliceWriter::operator*=},
    {"/=", "divide", &keel::operator/=, &SliceWriter::operator/=},
    {"%=", "remainder", &keel::operator%=, &SliceWriter::operator%=},
    {"&=", "bitwise_and", &keel::operator&=, &SliceWriter::operator&=},
    {"|=", "bitwise_or", &keel::operator|=, &SliceWriter::operator|=},
    {"^=", "bitwise_xor", &keel::operator^=, &SliceWriter::operator^=},
    {"<<=", "bitwise_left_shift", &keel::operator<<=, &SliceWriter::operator<<=},
    {">>=", "bitwise_right_shift", &keel::operator>>=, &SliceWriter::operator>>=},
});

}  // namespace

std::span<const Function> functions() {
    return function_table;
}

std::span<const Function> further_functions() {
    return further_table;
}

std::vector<Function> every_function() {
    std::vector<Function> all(function_table.begin(), function_table.end());
    all.insert(all.end(), further_table.begin(), further_table.end());
    return all;
}

const Function& function(std::string_view name) {
    for (const auto table : {functions(), further_functions()}) {
        for (const Function& entry : table) {
            if (entry.name == name) return entry;
        }
    }
    throw std::logic_error("no reference for " + std::string(name));
}

std::span<const InPlaceOperator> in_place_operators() {
    return in_place_table;
}

}  // namespace keel::reference
