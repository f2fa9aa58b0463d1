#include "conformance/reference/checks.hpp"
#include "conformance/reference/complex_functions.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

// The right values come from the C library's long double functions, which follow C99's Annex G.

namespace keel::reference {
namespace {

using Z = ComplexValue;

constexpr int allowed_epsilons = 8;

/// Of an argument's part.
enum class Class : std::uint8_t { Zero, Infinite, NaN, NotFinite, Any };
enum class Part : std::uint8_t { Real, Imaginary };

/// Where C99 or the Array API standard leaves the sign of a part open.
struct OpenSign {
    std::string_view function;
    Class real;
    Class imaginary;
    Part part;
};

using enum Class;
using enum Part;

constexpr auto open_signs = std::to_array<OpenSign>({
    {"exp", Infinite, NotFinite, Real},   {"exp", Infinite, NotFinite, Imaginary},
    {"expm1", Infinite, NotFinite, Real}, {"expm1", Infinite, NotFinite, Imaginary},
    {"expm1", Zero, Zero, Real},          {"log1p", Zero, Zero, Real},
    {"sign", Zero, Zero, Real},           {"sign", Zero, Zero, Imaginary},
    {"sqrt", Infinite, NaN, Imaginary},   {"sinh", Any, NotFinite, Real},
    {"sin", NotFinite, Any, Imaginary},   {"cosh", Zero, NotFinite, Imaginary},
    {"cosh", NaN, Zero, Imaginary},       {"cosh", Infinite, Infinite, Real},
    {"cos", NotFinite, Zero, Imaginary},  {"cos", Zero, NaN, Imaginary},
    {"cos", Infinite, Infinite, Real},    {"tanh", Infinite, Any, Imaginary},
    {"tan", Any, Infinite, Real},         {"acos", Infinite, NaN, Imaginary},
    {"acosh", Zero, NaN, Imaginary},      {"asin", Infinite, NaN, Imaginary},
    {"asinh", NaN, Infinite, Real},       {"atanh", NaN, Infinite, Real},
    {"atan", Infinite, NaN, Imaginary},
});

bool belongs(Number x, Class wanted) {
    const std::array answers{x == 0, std::isinf(x), std::isnan(x), !std::isfinite(x), true};
    return answers.at(static_cast<std::size_t>(wanted));
}

bool sign_is_open(std::string_view name, Z z, Part part) {
    return std::ranges::any_of(open_signs, [&](const OpenSign& open) {
        return open.function == name && open.part == part && belongs(z.real(), open.real) &&
               belongs(z.imag(), open.imaginary);
    });
}

/// A part that is exactly zero, infinite or NaN must be just that, with its sign.
bool part_matches(Number actual, Number right, Number allowed, DType dtype, bool any_sign) {
    if (std::isnan(right)) return std::isnan(actual);
    if (any_sign) actual = std::copysign(actual, right);
    if (right == 0 || std::isinf(right)) {
        return actual == right && std::signbit(actual) == std::signbit(right);
    }
    return actual == convert(right, float64, dtype) || std::abs(actual - right) <= allowed;
}

bool matches(Z actual, Z right, Z argument, std::string_view name, DType dtype) {
    const auto finite = [](Number x) { return std::isfinite(x) ? x : 0; };
    const Number modulus = std::hypot(finite(right.real()), finite(right.imag()));
    const Number allowed = std::clamp(modulus, least_normal(dtype), highest(dtype)) *
                           epsilon_of(dtype) * allowed_epsilons;
    return part_matches(actual.real(), right.real(), allowed, dtype,
                        sign_is_open(name, argument, Real)) &&
           part_matches(actual.imag(), right.imag(), allowed, dtype,
                        sign_is_open(name, argument, Imaginary));
}

Table table_of(const std::vector<Z>& values, DType dtype) {
    Table table{complex128, Shape(values.size())};
    for (const Z z : values) {
        table.values.push_back(convert(z.real(), float64, dtype));
        table.imaginary.push_back(convert(z.imag(), float64, dtype));
    }
    return astype(table, dtype);
}

/// The first few arguments at which the function is wrong.
std::string mistakes(const Function& function, const Table& arguments) {
    const ComplexForm& form = *complex_form(function.name);
    const DType dtype = arguments.dtype;
    const Array x = upload(arguments);
    const Table result = download(function({x}));
    if (result.dtype != (form.gives_real ? part_dtype(dtype) : dtype) ||
        result.shape != arguments.shape) {
        return words("the result is", result.dtype, result.shape);
    }
    const Table actual = astype(result, dtype);
    std::string text;
    int wrong = 0;
    for (std::size_t i = 0; i < actual.values.size(); ++i) {
        const Z z = element_of(arguments, i);
        // The standard gives an infinity no direction.
        if (function.name == "sign" && std::isinf(std::abs(z))) continue;
        const Z right = form.element(z, z, dtype);
        if (matches(element_of(actual, i), right, z, function.name, dtype) || ++wrong > 6) continue;
        text += words(std::setprecision(17), z, "gives", element_of(actual, i), "for", right, "\n");
    }
    return wrong == 0 ? text : words(text, wrong, "are wrong");
}

/// Those of one operand that the standard has.
template <typename Arguments>
void check_maths_functions(Arguments arguments) {
    for (const Function& function : every_function()) {
        const ComplexForm* form = complex_form(function.name);
        if (form == nullptr || form->precision == Precision::Exact || function.arity() > 1)
            continue;
        if (function.name == "rsqrt" || function.name == "exp2") continue;
        for (const DType dtype : sampled(complexes, function.name)) {
            check_no_problem(mistakes(function, table_of(arguments(dtype), dtype)),
                             words(function.name, dtype));
        }
    }
}

/// Every pair of these sizes, with every pair of signs.
std::vector<Z> grid(const std::vector<Number>& sizes) {
    std::vector<Z> points;
    for (const Number a : sizes) {
        for (const Number b : sizes)
            points.insert(points.end(), {{a, b}, {a, -b}, {-a, b}, {-a, -b}});
    }
    return points;
}

/// Covers the whole range, and is densest where the plain formulas cancel or overflow.
Number draw_part(Random& random, DType dtype) {
    const Number top = std::log2(highest(dtype));
    const Number digits = -std::log2(epsilon_of(dtype));
    const Number sign = random.percent(50) ? 1 : -1;
    switch (random.below(9)) {
        case 0: return sign * std::exp2(uniform(random, -top - digits, top));
        case 1: return sign * std::exp2(uniform(random, -2 * digits, 2 * digits));
        case 2: return sign * std::exp2(uniform(random, -digits, 0));
        case 3: return sign * (1 + uniform(random, -1, 1) * std::exp2(-uniform(random, 0, digits)));
        case 4: return sign * (std::log(highest(dtype)) + uniform(random, -2, 2));
        case 5: return sign * std::numbers::pi_v<Number> / 2 * static_cast<Number>(random.below(9));
        case 6: return uniform(random, -30, 30);
        default: return uniform(random, -2, 2);
    }
}

std::vector<Z> draw(Random& random, DType dtype, int count) {
    std::vector<Z> points(static_cast<std::size_t>(count));
    for (Z& z : points) {
        z = {draw_part(random, dtype), draw_part(random, dtype)};
        // On the unit circle a logarithm's real part cancels.
        if (random.percent(5)) z = std::polar(1.0L, z.real());
    }
    return points;
}

TEST_CASE("complex functions have C99's special values, and both sides of each branch cut",
          "[complex][math][sampled]") {
    check_maths_functions([](DType) { return grid({0, 0.5, 1, 2.5, inf, nan}); });
}

TEST_CASE("complex functions are accurate from the least arguments to the greatest",
          "[complex][math][sampled]") {
    Random random(1);
    check_maths_functions([&](DType dtype) {
        const Number tiny = least_normal(dtype);
        std::vector<Z> points = grid({0, tiny * epsilon_of(dtype), std::sqrt(tiny) / 8, 1,
                                      8 / std::sqrt(tiny), highest(dtype)});
        const std::vector<Z> more = draw(random, dtype, is_sampling() ? 100 : 1'500);
        points.insert(points.end(), more.begin(), more.end());
        return points;
    });
}

TEST_CASE("complex functions are accurate on many arguments", "[complex][math][sampled][.full]") {
    Random random(2);
    check_maths_functions([&](DType dtype) { return draw(random, dtype, 50'000); });
}

TEST_CASE("rsqrt and exp2 also take complex numbers", "[complex][math][sampled]") {
    Random random(4);
    for (const char* name : {"rsqrt", "exp2"}) {
        for (const DType dtype : sampled(complexes, name)) {
            const Table on_the_cut{dtype, 2, {-4, -4}, {0, -0.0L}};
            check_function(
                function(name),
                {twin(concat({on_the_cut, random_table(random, dtype, 131, Values::Spread)}, 0))});
        }
    }
}

TEST_CASE("a complex power is as accurate as its logarithm allows", "[complex][math][sampled]") {
    Random random(3);
    for (const DType dtype : sampled(complexes, "pow")) {
        // The logarithm of each result is below 14 in size, which bounds how an error grows.
        std::vector<Z> bases = grid({0, 0.5, 2});
        std::vector<Z> exponents(bases.size(), 0.5L);
        exponents.insert(exponents.end(), bases.size(), 0);
        const std::vector<Z> again = bases;
        bases.insert(bases.end(), again.begin(), again.end());
        for (int i = 0; i < 200; ++i) {
            const Number size = std::exp2(uniform(random, -4, 4));
            bases.push_back(std::polar(size, uniform(random, -4, 4)));
            const Number real = uniform(random, -2, 2);
            exponents.emplace_back(real, i % 2 == 0 ? 0 : uniform(random, -2, 2));
        }
        const Twin a = twin(table_of(bases, dtype));
        const Twin b = twin(table_of(exponents, dtype));
        check(pow(a.actual, b.actual), evaluate(function("pow"), {a.expected, b.expected}).value(),
              "", {.epsilons = 32});

        const Twin z = sample(random, dtype, 67, Values::Spread);
        check(pow(z.actual, 2), evaluate(function("square"), {z.expected}).value());
        for (const Scalar exponent : std::vector<Scalar>{0.5, -1, 3, std::complex(2.0, 1.0)}) {
            check(pow(z.actual, exponent),
                  evaluate(function("pow"), {z.expected, exponent}).value(),
                  words(exponent.as<double>()), {.epsilons = 32});
        }
    }
}

TEST_CASE("tanh at infinity keeps the sign of the imaginary part", "[complex]") {
    // sin(2 * 2) is negative, so C99 has the opposite signs.
    const Array z = make_complex(INFINITY, asarray({2.0F, -2.0F}));
    CHECK(signbit(imag(tanh(z))).to_vector<bool>() == std::vector{false, true});
    CHECK(signbit(imag(tanh(-z))).to_vector<bool>() == std::vector{true, false});
}

}  // namespace
}  // namespace keel::reference
