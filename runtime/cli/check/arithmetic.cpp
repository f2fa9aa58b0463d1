// What must have the same bits on every device: float and integer arithmetic, and casts.

#include "cli/check/groups.hpp"
#include "cli/check/sample.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/evaluation.hpp>
#include <keel/host_data.hpp>
#include <keel/operators.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>

namespace keel::cli {
namespace {

using std::numeric_limits;

constexpr std::int64_t ordinary_count = 501;

template <typename T>
std::vector<T> corners() {
    using Limits = numeric_limits<T>;
    constexpr T most = Limits::max();
    if constexpr (std::integral<T>) {
        constexpr T width = 8 * sizeof(T);
        return {0, 1, 2, 7, T(-1), T(-7), width - 1, width, most / 3, most, Limits::min()};
    } else {
        constexpr T inf = Limits::infinity();
        constexpr T nan = Limits::quiet_NaN();
        constexpr T tiny = Limits::min();
        return {0, -0.0, 0.5, -0.5, 1, -1, 2.5, -3.5, tiny, tiny / 8, most, -most, inf, -inf, nan};
    }
}

/// Each corner case against each other, and then values scattered from `low` to `high`.
template <typename T>
std::pair<Sample<T>, Sample<T>> operand_pairs(Number low, Number high) {
    std::vector<T> left = scattered<T>(ordinary_count, low, high, 1);
    std::vector<T> right = scattered<T>(ordinary_count, low, high, 2);
    for (const T x : corners<T>()) {
        for (const T y : corners<T>()) {
            left.push_back(x);
            right.push_back(y);
        }
    }
    return {Sample<T>(std::move(left)), Sample<T>(std::move(right))};
}

template <typename T>
Expected maximum_of(T x, T y) {
    if (std::isnan(x) || std::isnan(y)) return {numeric_limits<T>::quiet_NaN()};
    // Of two zeros, either will do.
    return {std::max(x, y), x == 0 && y == 0 ? numeric_limits<T>::denorm_min() / Number{2} : 0};
}

template <std::floating_point T>
T remainder_of(T x, T y) {
    const T rest = std::fmod(x, y);
    if (rest == 0) return std::copysign(T{0}, y);
    return (rest < 0) == (y < 0) ? rest : rest + y;
}

template <typename T>
void check_float_arithmetic() {
    const auto [a, b] = operand_pairs<T>(-100, 100);
    // With this, a * b + c is zero, unless the device contracts it and keeps the rounding error.
    std::vector<T> cancelling(a.values.size(), 1);
    for (std::int64_t i = 0; i < ordinary_count; ++i) cancelling[i] = -(a[i] * b[i]);
    const Sample<T> c(cancelling);

    const bool exact = Session::current().device().rounds_division_correctly;
    const auto quotient = [exact](T x, T y) {
        return exact ? Expected{x / y} : within_ulps(Number{x} / y, 2.5, dtype_of<T>);
    };
    const auto root = [exact](T x) {
        return exact ? Expected{std::sqrt(x)} : within_ulps(std::sqrt(Number{x}), 3, dtype_of<T>);
    };
    const auto rounded_twice = [](T x, T y, T z) { return x * y + z; };
    const auto rounded_once = [](T x, T y, T z) { return std::fma(x, y, z); };
    verify({
        elementwise("a + b", a.array + b.array, std::plus<T>(), a, b),
        elementwise("a - b", a.array - b.array, std::minus<T>(), a, b),
        elementwise("a * b", a.array * b.array, std::multiplies<T>(), a, b),
        elementwise("a * b + c", a.array * b.array + c.array, rounded_twice, a, b, c),
    });
    // In another kernel, so that a device which declines these still runs those.
    verify({
        elementwise("a / b", a.array / b.array, quotient, a, b),
        elementwise("sqrt(a)", sqrt(a.array), root, a),
        elementwise("fma(a, b, c)", fma(a.array, b.array, c.array), rounded_once, a, b, c),
        elementwise("maximum(a, b)", maximum(a.array, b.array), maximum_of<T>, a, b),
    });
}

void check_rounding_and_comparisons() {
    const auto [a, b] = operand_pairs<float>(-100, 100);
    const Array& x = a.array;
    const Array& y = b.array;
    verify({
        elementwise("floor(a)", floor(x), floorf, a),
        elementwise("ceil(a)", ceil(x), ceilf, a),
        elementwise("round(a)", round(x), nearbyintf, a),
        elementwise("a % b", x % y, remainder_of<float>, a, b),
        elementwise("a < b", x < y, std::less<>(), a, b),
        elementwise("a != b", x != y, std::not_equal_to<>(), a, b),
        elementwise("copysign(a, b)", copysign(x, y), copysignf, a, b),
        elementwise(
            "where(a <= b, a, -b)", where(x <= y, x, -y),
            [](float p, float q) { return p <= q ? p : -q; }, a, b),
    });
}

/// Integer operations as Keel defines them, where C++ would trap or leave the result open.
template <typename T>
struct Wrapping {
    static std::uint64_t bits(T x) { return static_cast<std::uint64_t>(x); }
    static bool shifts_all_out(T count) { return bits(count) >= 8 * sizeof(T); }

    static T polynomial(T x, T y) { return T(bits(x) * bits(y) + bits(x) - bits(y)); }
    static T magnitude(T x) { return std::cmp_less(x, 0) ? T(0 - bits(x)) : x; }
    static T floor_divide(T x, T y) {
        if (y == 0) return 0;
        if (std::cmp_equal(y, -1)) return T(0 - bits(x));
        const bool rounded_up = x % y != 0 && std::cmp_less(x, 0) != std::cmp_less(y, 0);
        return T(x / y - (rounded_up ? 1 : 0));
    }
    static T remainder(T x, T y) {
        return y == 0 ? 0 : T(bits(x) - bits(floor_divide(x, y)) * bits(y));
    }
    static T shift_left(T x, T y) { return shifts_all_out(y) ? 0 : T(bits(x) << y); }
    static T shift_right(T x, T y) {
        if (shifts_all_out(y)) return T(std::cmp_less(x, 0) ? -1 : 0);
        return T(x >> y);
    }
    static T logic(T x, T y) { return T((x & y) ^ (x | ~y)); }
};

template <typename T>
void check_integer_arithmetic() {
    const auto [a, b] = operand_pairs<T>(numeric_limits<T>::min(), numeric_limits<T>::max());
    const Array& x = a.array;
    const Array& y = b.array;
    using Host = Wrapping<T>;
    verify({
        elementwise("a * b + a - b", x * y + x - y, Host::polynomial, a, b),
        elementwise("floor_divide(a, b)", floor_divide(x, y), Host::floor_divide, a, b),
        elementwise("a % b", x % y, Host::remainder, a, b),
        elementwise("abs(a)", abs(x), Host::magnitude, a),
    });
    verify({
        elementwise("a << b", x << y, Host::shift_left, a, b),
        elementwise("a >> b", x >> y, Host::shift_right, a, b),
        elementwise("(a & b) ^ (a | ~b)", (x & y) ^ (x | ~y), Host::logic, a, b),
        elementwise("a < b", x < y, std::less<T>(), a, b),
    });
}

template <typename To, typename From>
To convert(From x) {
    if constexpr (Integer<To> && std::floating_point<From>) {
        if (std::isnan(x)) return 0;
        using Limits = numeric_limits<To>;
        return static_cast<To>(std::clamp<Number>(x, Limits::min(), Limits::max()));
    } else {
        return static_cast<To>(x);
    }
}

template <typename From, typename... To>
void check_casts_from(Number reach) {
    std::vector<From> values = corners<From>();
    // At every magnitude, so that some lie on each side of each dtype's range.
    for (const From value : scattered<From>(ordinary_count, -reach, reach, 3)) {
        values.push_back(From(std::ldexp(Number(value), -int(values.size() % 64))));
    }
    const Sample<From> a(values);
    const std::string formula = "a cast from " + std::string(to_string(dtype_of<From>));
    verify({elementwise(formula, astype(a.array, dtype_of<To>), convert<To, From>, a)...});
}

}  // namespace

void check_floats() {
    check_float_arithmetic<float>();
    check_float_arithmetic<double>();
    check_rounding_and_comparisons();
}

void check_integers() {
    check_integer_arithmetic<std::int8_t>();
    check_integer_arithmetic<std::uint32_t>();
    check_integer_arithmetic<std::int64_t>();
}

void check_casts() {
    check_casts_from<float, std::int32_t, std::uint8_t, std::uint64_t, bool>(0x1p66);
    check_casts_from<std::int64_t, float, std::int16_t, std::uint32_t, bool>(0x1p62);
    check_casts_from<double, float, std::int64_t, std::uint32_t, std::int8_t>(0x1p66);
}

}  // namespace keel::cli
