#include "conformance/reference/checks.hpp"

#include "support/catch.hpp"

#include <keel/evaluation.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace keel::reference {
namespace {

Number allowed_error(Number size, DType dtype, const Tolerance& tolerance) {
    return std::max({size, tolerance.scale, least_normal(dtype)}) * epsilon_of(dtype) *
           tolerance.epsilons;
}

bool matches(Number actual, Number expected, DType dtype, const Tolerance& tolerance) {
    if (kind(dtype) < Kind::Float) return actual == expected;
    if (actual == expected) {
        return tolerance.any_zero || std::signbit(actual) == std::signbit(expected);
    }
    if (!std::isfinite(expected)) return std::isnan(actual) && std::isnan(expected);
    return std::abs(actual - expected) <= allowed_error(std::abs(expected), dtype, tolerance);
}

bool matches(const Table& actual, const Table& expected, std::size_t i,
             const Tolerance& tolerance) {
    const DType dtype = actual.dtype;
    if (!is_complex(dtype)) return matches(actual.values[i], expected.values[i], dtype, tolerance);
    const Number modulus = std::hypot(expected.values[i], expected.imaginary[i]);
    if (tolerance.epsilons == 0 || !std::isfinite(modulus)) {
        return matches(actual.values[i], expected.values[i], dtype, tolerance) &&
               matches(actual.imaginary[i], expected.imaginary[i], dtype, tolerance);
    }
    return std::hypot(actual.values[i] - expected.values[i],
                      actual.imaginary[i] - expected.imaginary[i]) <=
           allowed_error(modulus, dtype, tolerance);
}

std::string element_text(const Table& table, std::size_t i) {
    std::ostringstream out;
    out << std::setprecision(20) << table.values[i];
    if (is_complex(table.dtype)) out << std::showpos << table.imaginary[i] << 'j';
    return out.str();
}

std::string error_problem(StatusCode code, const std::vector<std::string_view>& parts,
                          const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        const std::string& message = error.status().message();
        if (error.code() != code) {
            return words("the code is", error.code(), "and should be", code, "in:", message);
        }
        for (const std::string_view part : parts) {
            if (message.find(part) == std::string::npos) {
                return words(std::quoted(part), "is missing from:", message);
            }
        }
        return {};
    }
    return words("nothing was thrown; expected", code);
}

}  // namespace

Tolerance tolerance_of(Precision precision, DType result) {
    const int epsilons = bit_width(result) == 16 ? 1 : 16;
    return {.any_zero = precision == Precision::ExceptSignOfZero,
            .epsilons = precision >= Precision::Approximate ? epsilons : 0,
            .scale = precision == Precision::Absolute ? 1.0L : 0.0L};
}

std::string difference(const Table& actual, const Table& expected, const Tolerance& tolerance) {
    if (actual.dtype != expected.dtype || actual.shape != expected.shape ||
        actual.values.size() != expected.values.size() ||
        actual.imaginary.size() != expected.imaginary.size()) {
        return words("the result is", actual.dtype, actual.shape, "and should be", expected.dtype,
                     expected.shape, "with", expected.values.size(), "real and",
                     expected.imaginary.size(), "imaginary parts");
    }
    std::size_t wrong = 0;
    std::size_t first = 0;
    for (std::size_t i = 0; i < actual.values.size(); ++i) {
        if (matches(actual, expected, i, tolerance)) continue;
        if (wrong++ == 0) first = i;
    }
    if (wrong == 0) return {};
    return words("element", first, "of", actual.dtype, actual.shape, "is",
                 element_text(actual, first), "and should be", element_text(expected, first),
                 "- in all,", wrong, "differ");
}

void check_no_problem(const std::string& problem, const std::string& context, Location location) {
    INFO(location.file_name() << ':' << location.line() << ": " << context);
    INFO(problem);
    CHECK(problem.empty());
}

void check(const Array& actual, const Table& expected, const std::string& context,
           const Tolerance& tolerance, Location location) {
    check_outcome([&] { return actual; }, expected, {}, context, tolerance, location);
}

void check_error(StatusCode code, const std::vector<std::string_view>& parts,
                 const std::function<void()>& call, const std::string& context, Location location) {
    check_no_problem(error_problem(code, parts, call), context, location);
}

void check_outcome(const std::function<Array()>& call, const Result<Table>& expected,
                   std::string_view name, const std::string& context, const Tolerance& tolerance,
                   Location location) {
    std::string problem;
    try {
        problem = expected ? difference(download(call()), *expected, tolerance)
                           : error_problem(expected.status().code(), {name}, call);
    } catch (const Error& error) {
        problem = words("threw:", error.what());
    }
    check_no_problem(problem, words(name, context), location);
}

void check_function(const Function& function, const std::vector<Twin>& operands,
                    const std::string& context, Location location) {
    std::vector<Operand> actual;
    std::vector<Argument> expected;
    std::string description;
    for (const Twin& operand : operands) {
        actual.emplace_back(operand.actual);
        expected.emplace_back(operand.expected);
        description += words(operand.expected.dtype, operand.expected.shape);
    }
    const Result<Table> result = evaluate(function, expected);
    check_outcome([&] { return function(actual); }, result, function.name, description + context,
                  tolerance_of(precision_of(function, expected), result ? result->dtype : float32),
                  location);
}

Twin step(const char* name, const Twin& a, const Twin& b, bool fused) {
    const Array result = function(name)({a.actual, b.actual});
    return {fused ? result : eval(result),
            evaluate(function(name), {a.expected, b.expected}).value()};
}

}  // namespace keel::reference
