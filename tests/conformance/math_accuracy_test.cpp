#include "conformance/reference/checks.hpp"
#include "conformance/reference/samples.hpp"
#include "conformance/reference/table.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <limits>
#include <numbers>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// The right values come from the C library's long double functions. The bounds are the CPU's.

namespace keel::reference {
namespace {

using Numbers = std::vector<Number>;

/// A function of one operand ignores the second.
struct MathFunction {
    std::string_view name;
    Array (*tested)(const Array&, const Array&);
    Number (*right)(Number, Number);
    bool binary;
};

template <Array (*Tested)(const Array&), Number (*Right)(Number)>
constexpr MathFunction unary(std::string_view name) {
    return {name, [](const Array& x, const Array& /*y*/) { return Tested(x); },
            [](Number x, Number /*y*/) { return Right(x); }, false};
}

template <Array (*Tested)(Operand, Operand), Number (*Right)(Number, Number)>
constexpr MathFunction binary(std::string_view name) {
    return {name, [](const Array& x, const Array& y) { return Tested(x, y); }, Right, true};
}

Number rsqrtl(Number x) {
    return 1 / std::sqrt(x);
}

constexpr std::array math_functions{
    unary<exp, expl>("exp"),        unary<expm1, expm1l>("expm1"), unary<log, logl>("log"),
    unary<log1p, log1pl>("log1p"),  unary<log2, log2l>("log2"),    unary<log10, log10l>("log10"),
    unary<sin, sinl>("sin"),        unary<cos, cosl>("cos"),       unary<tan, tanl>("tan"),
    unary<asin, asinl>("asin"),     unary<acos, acosl>("acos"),    unary<atan, atanl>("atan"),
    unary<sinh, sinhl>("sinh"),     unary<cosh, coshl>("cosh"),    unary<tanh, tanhl>("tanh"),
    unary<asinh, asinhl>("asinh"),  unary<acosh, acoshl>("acosh"), unary<atanh, atanhl>("atanh"),
    unary<erf, erfl>("erf"),        binary<pow, powl>("pow"),      binary<atan2, atan2l>("atan2"),
    binary<hypot, hypotl>("hypot"), unary<cbrt, cbrtl>("cbrt"),    unary<exp2, exp2l>("exp2"),
    unary<erfc, erfcl>("erfc"),     unary<rsqrt, rsqrtl>("rsqrt"),
};

const MathFunction& math_function(std::string_view name) {
    return math_functions.at(std::ranges::find(math_functions, name, &MathFunction::name) -
                             math_functions.begin());
}

struct Format {
    DType dtype;
    int digits;
    int min_exponent;  ///< The least normal number is 2 to this power.
    int max_exponent;  ///< 2 to this power overflows.

    Number rounded(Number x) const {
        if (dtype == float32) return static_cast<float>(x);
        return static_cast<double>(x);
    }
    Number from_bits(std::uint64_t bits) const {
        if (dtype == float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        return std::bit_cast<double>(bits);
    }
    Number ulp(Number x) const {
        return std::ldexp(1.0L, std::max(std::ilogb(x), min_exponent) - digits + 1);
    }
    Array array(const Numbers& values) const {
        return upload({dtype, {static_cast<std::int64_t>(values.size())}, values});
    }
};

constexpr Format floats{float32, 24, -126, 128};
constexpr Format doubles{float64, 53, -1022, 1024};
constexpr std::array formats{floats, doubles};

Number ulp_bound(std::string_view name, const Format& format) {
    return format.dtype == float32 && (name == "tanh" || name == "erf") ? 8 : 4;
}

bool is_special(Number x) {
    return x == 0 || !std::isfinite(x);
}

bool identical(Number a, Number b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Infinite for the wrong sign, and for anything but the very zero, infinity or NaN that is right.
Number ulp_error(Number actual, Number right, const Format& format) {
    if (identical(actual, format.rounded(right))) return 0;
    if (is_special(right) || std::isnan(actual) || std::signbit(actual) != std::signbit(right))
        return inf;
    const Number size = std::min(std::abs(actual), std::ldexp(1.0L, format.max_exponent));
    return std::abs(size - std::abs(right)) / format.ulp(right);
}

struct Operands {
    Numbers x;
    Numbers y;
};

Numbers right_values(const MathFunction& function, const Operands& operands) {
    Numbers right(operands.x.size());
    std::ranges::transform(operands.x, operands.y, right.begin(), function.right);
    return right;
}

Array apply(const MathFunction& function, const Operands& operands, const Format& format) {
    return function.tested(format.array(operands.x), format.array(operands.y));
}

/// Checks the worst element. A bound of 0 asks for the right values, correctly rounded.
void check_within(Number bound, const Array& result, const Numbers& right, const Operands& operands,
                  const Format& format) {
    const Table actual = download(result);
    REQUIRE(actual.dtype == format.dtype);
    REQUIRE(actual.values.size() == right.size());
    REQUIRE(!right.empty());
    Numbers errors(right.size());
    std::ranges::transform(actual.values, right, errors.begin(),
                           [&](Number a, Number b) { return ulp_error(a, b, format); });
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    INFO(std::setprecision(17) << format.dtype << ", x = " << operands.x[worst]
                               << ", y = " << operands.y[worst] << ": " << actual.values[worst]
                               << " for " << right[worst]);
    CHECK(errors[worst] <= bound);
}

void check_accuracy(const MathFunction& function, const Operands& operands, const Format& format) {
    INFO(function.name);
    check_within(ulp_bound(function.name, format), apply(function, operands, format),
                 right_values(function, operands), operands, format);
}

Number either_sign(Random& random, Number x) {
    return random.percent(50) ? x : -x;
}

/// A number at any relative distance from `centre`, from a half down to the last digit.
Number near(Random& random, Number centre, const Format& format) {
    return centre * (1 + either_sign(random, std::exp2(uniform(random, -format.digits, -1))));
}

/// Covers the whole range, and is densest where approximations change form or break down.
Number draw(Random& random, const Format& format) {
    constexpr Number ln2 = std::numbers::ln2_v<Number>;
    const Number size = [&] {
        switch (random.below(11)) {
            case 0: return format.from_bits(random.bits());
            case 1: return uniform(random, 0, 1);
            case 2: return uniform(random, 0, 10);
            case 3: return std::exp2(uniform(random, -64, 64));
            case 4: return near(random, 1, format);
            // The arguments of exp, down to its least result; then where exp and cosh overflow.
            case 5: return uniform(random, 0, (format.max_exponent + format.digits) * ln2);
            case 6: return near(random, format.max_exponent * ln2, format);
            case 7: return near(random, (format.max_exponent + 1) * ln2, format);
            // The zeros and poles of sin, cos and tan.
            case 8:
                return std::floor(std::exp2(uniform(random, 0, 40))) * std::numbers::pi_v<Number> /
                       2;
            case 9: return std::exp2(format.min_exponent + uniform(random, -format.digits, 8));
            default: return std::exp2(format.max_exponent - uniform(random, 0, 8));
        }
    }();
    return format.rounded(either_sign(random, size));
}

/// Two independent operands would mostly make pow overflow, and one dwarf the other in the rest.
Number draw_partner(Random& random, std::string_view name, Number x, const Format& format) {
    if (random.percent(30)) return draw(random, format);
    if (name != "pow") return format.rounded(x * uniform(random, -4, 4));
    const Number log2_of_result =
        random.percent(25)
            ? near(random, format.max_exponent, format)
            : uniform(random, format.min_exponent - format.digits, format.max_exponent);
    const Number y = log2_of_result / std::log2(std::abs(x));
    return format.rounded(x < 0 ? std::round(y) : y);
}

Operands draw_operands(Random& random, const MathFunction& function, const Format& format,
                       int count) {
    Operands operands;
    for (int i = 0; i < count; ++i) {
        const Number x = draw(random, format);
        operands.x.push_back(x);
        operands.y.push_back(function.binary ? draw_partner(random, function.name, x, format) : 0);
    }
    return operands;
}

void check_all_functions(std::uint64_t seed, int count) {
    Random random(seed);
    for (const MathFunction& function : math_functions) {
        for (const Format& format : formats) {
            check_accuracy(function, draw_operands(random, function, format, count), format);
        }
    }
}

/// What C99's special cases tell apart, with odd and even integers up to where fractions end.
Numbers landmarks(const Format& format) {
    const Number least_normal = std::ldexp(1.0L, format.min_exponent);
    const Number last_odd = std::ldexp(1.0L, format.digits) - 1;
    Numbers values{nan};
    for (const Number size : {0.0L, format.ulp(least_normal), least_normal, 0.5L,
                              1 - format.ulp(0.5L), 1.0L, 1 + format.ulp(1), 2.0L, 2.5L, 3.0L,
                              last_odd / 2, last_odd, last_odd + 1, highest(format.dtype), inf}) {
        values.insert(values.end(), {size, -size});
    }
    return values;
}

Operands landmark_operands(const MathFunction& function, const Format& format) {
    Operands operands;
    for (const Number y : function.binary ? landmarks(format) : Numbers{2}) {
        for (const Number x : landmarks(format)) {
            operands.x.push_back(x);
            operands.y.push_back(y);
        }
    }
    return operands;
}

/// Reads the rows of one dtype, such as `np.float32,0x3f800000,0x402df854,3`, and checks them.
void check_table(const std::filesystem::path& path, const MathFunction& function,
                 const Format& format) {
    INFO(path);
    std::ifstream file(path);
    REQUIRE(file.is_open());
    Operands operands;
    Numbers right;
    for (std::string line; std::getline(file, line);) {
        std::ranges::replace(line, ',', ' ');
        std::istringstream row(line);
        std::string dtype;
        std::uint64_t input = 0;
        std::uint64_t output = 0;
        row >> dtype >> std::hex >> input >> output;
        if (dtype != (format.dtype == float32 ? "np.float32" : "np.float64")) continue;
        if (row.fail()) FAIL("cannot read the row " << line);
        operands.x.push_back(format.from_bits(input));
        operands.y.push_back(0);
        right.push_back(format.from_bits(output));
    }
    check_within(ulp_bound(function.name, format), apply(function, operands, format), right,
                 operands, format);
}

TEST_CASE("maths functions keep their bounds on a few arguments of every kind", "[math][quick]") {
    check_all_functions(1, 200);
}

TEST_CASE("maths functions keep their bounds over the whole range", "[math]") {
    check_all_functions(2, 20'000);
}

TEST_CASE("maths functions keep their bounds on millions of arguments", "[math][.full]") {
    for (int seed = 100; seed < 110; ++seed) check_all_functions(seed, 200'000);
}

TEST_CASE("maths functions have C99's special values", "[math][quick]") {
    for (const MathFunction& function : math_functions) {
        for (const Format& format : formats) {
            const Operands all = landmark_operands(function, format);
            check_accuracy(function, all, format);

            // Results such as exp(0), tanh(inf), pow(1, y) and hypot(x, 0) have no error at all.
            Operands exact;
            for (std::size_t i = 0; i < all.x.size(); ++i) {
                const Number right = function.right(all.x[i], all.y[i]);
                const bool special = is_special(all.x[i]) || is_special(all.y[i]) ||
                                     (function.name == "pow" && std::abs(all.x[i]) == 1);
                if (!special || !identical(right, format.rounded(right))) continue;
                exact.x.push_back(all.x[i]);
                exact.y.push_back(all.y[i]);
            }
            INFO(function.name);
            check_within(0, apply(function, exact, format), right_values(function, exact), exact,
                         format);
        }
    }
}

TEST_CASE("maths functions agree with NumPy's validation tables", "[math]") {
    const char* data = std::getenv("KEEL_TEST_DATA");
    if (data == nullptr || *data == '\0') KEEL_SKIP("KEEL_TEST_DATA is not set");
    for (const std::string table :
         {"arccosh", "arcsin", "arctan", "cosh", "exp", "log", "log1p", "log2", "sin", "tanh"}) {
        const auto path = std::filesystem::path(data) / "ulp" / (table + ".csv");
        const MathFunction& function =
            math_function(table.starts_with("arc") ? "a" + table.substr(3) : table);
        for (const Format& format : formats) check_table(path, function, format);
    }
}

TEST_CASE("a maths result depends on neither its position nor its neighbours", "[math][large]") {
    Random random(3);
    for (const MathFunction& function : math_functions) {
        for (const Format& format : formats) {
            INFO(function.name);
            // Ordinary arguments of several sizes, which alone would take a vector's fastest path.
            Operands plain;
            for (int i = 0; i < 600; ++i) {
                plain.x.push_back(format.rounded(uniform(random, 0, std::pow(10, i / 100))));
                plain.y.push_back(format.rounded(uniform(random, -3, 3)));
            }
            const Numbers alone = download(apply(function, plain, format)).values;

            Operands mixed = draw_operands(random, function, format, 3 * 600);
            for (std::size_t i = 0; i < 600; ++i) {
                mixed.x[3 * i] = plain.x[i];
                mixed.y[3 * i] = plain.y[i];
            }
            check_within(0, eval(apply(function, mixed, format))(slice({}, {}, 3)), alone, plain,
                         format);

            // Every length of partial vector, each from another start.
            const Array x = format.array(plain.x);
            const Array y = format.array(plain.y);
            std::vector<Array> pieces;
            for (std::int64_t start = 0, length = 1; start < 600; start += length++) {
                const Slice piece = slice(start, start + length);
                pieces.push_back(eval(function.tested(x(piece), y(piece))));
            }
            check_within(0, concat(pieces), alone, plain, format);
        }
    }
}

TEST_CASE("tanh and erf never pass 1, and reach it", "[math][quick]") {
    for (const Format& format : formats) {
        for (const auto function : {&keel::tanh, &keel::erf}) {
            const Array approach = linspace(3, 20, 20'001, format.dtype);
            CHECK(max(function(approach)).item<double>() == 1);
            CHECK(min(function(-approach)).item<double>() == -1);

            const Array large = format.array({20, 1e3, 1e30, highest(format.dtype), inf});
            check(function(large), filled(format.dtype, {5}, 1));
            check(function(-large), filled(format.dtype, {5}, -1));
        }
    }
}

TEST_CASE("sin and cos never pass 1, and reach it", "[math]") {
    constexpr double pi = std::numbers::pi;
    for (const Format& format : formats) {
        const Array offsets = linspace(-1e-3, 1e-3, 20'001, format.dtype);
        CHECK(max(sin(offsets + pi / 2)).item<double>() == 1);
        CHECK(min(cos(offsets + pi)).item<double>() == -1);
        CHECK(sin(full({}, pi / 2, format.dtype)).item<double>() == 1);
        CHECK(cos(full({}, pi, format.dtype)).item<double>() == -1);
    }
}

TEST_CASE("maths functions neither overflow nor underflow before their results do", "[math]") {
    using Catch::Matchers::WithinRel;
    CHECK_THAT(asinh(asarray(1e20F)).item<double>(), WithinRel(46.745, 1e-4));
    CHECK_THAT(cosh(asarray(89.0F)).item<double>(), WithinRel(2.2448e38, 1e-4));
    CHECK_THAT(exp(asarray(709.78)).item<double>(), WithinRel(1.7928e308, 1e-4));
    CHECK_THAT(log(asarray(1e-42F)).item<double>(), WithinRel(-96.708, 1e-4));
    CHECK(exp(asarray(-103.5F)).item<float>() == std::numeric_limits<float>::denorm_min());
    CHECK(exp(asarray(-744.5)).item<double>() == std::numeric_limits<double>::denorm_min());
    for (const Format& format : formats) {
        const Array largest = format.array({highest(format.dtype)});
        CHECK(isfinite(pow(largest, ones_like(largest))).item<bool>());
        CHECK(isfinite(hypot(largest, ones_like(largest))).item<bool>());
        check(exp(format.array({-inf})), {format.dtype, {1}, {0}});
        check(sqrt(format.array({inf})), {format.dtype, {1}, {inf}});
    }
}

TEST_CASE("pow by 2, 0.5 or -1 is correctly rounded, with C99's special values", "[math][quick]") {
    Random random(4);
    for (const Format& format : formats) {
        for (const double exponent : {2.0, 0.5, -1.0}) {
            Operands operands{landmarks(format), {}};
            for (int i = 0; i < 500; ++i) operands.x.push_back(draw(random, format));
            operands.y.assign(operands.x.size(), exponent);
            // A little over a half, since the right values are themselves rounded.
            check_within(0.501L, pow(format.array(operands.x), exponent),
                         right_values(math_function("pow"), operands), operands, format);
        }
    }
}

}  // namespace
}  // namespace keel::reference
