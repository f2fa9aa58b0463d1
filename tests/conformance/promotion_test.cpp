#include "conformance/reference/checks.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace keel::reference {
namespace {

std::string text(Scalar scalar) {
    return words("the", scalar.dtype(), "scalar", Argument(scalar).table().values.front());
}

void check_with_scalar(const Function& function, const Twin& x, Scalar scalar) {
    const Result<Table> expected = evaluate(function, {x.expected, scalar});
    const Tolerance tolerance =
        tolerance_of(function.precision, expected ? expected->dtype : float32);
    check_outcome([&] { return function({x.actual, scalar}); }, expected, function.name,
                  words(x.expected.dtype, "and", text(scalar)), tolerance);
    check_outcome([&] { return function({scalar, x.actual}); },
                  evaluate(function, {scalar, x.expected}), function.name,
                  words(text(scalar), "and", x.expected.dtype), tolerance);
}

/// Compares the dtype or the refusal alone, which runs no kernel.
std::string dtype_problem(const Function& function, const std::vector<Operand>& operands,
                          const std::vector<Argument>& arguments) {
    const Result<Table> expected = evaluate(function, arguments);
    const std::string right = expected ? words(expected->dtype) : words(expected.status().code());
    std::string actual;
    try {
        actual = words(function(operands).dtype());
    } catch (const Error& error) {
        actual = words(error.code());
    }
    return actual == right ? "" : words(function.name, "gives", actual, "for", right);
}

TEST_CASE("result_type is NumPy's table", "[promotion][quick]") {
    for (const DType a : every_dtype) {
        for (const DType b : every_dtype) {
            CAPTURE(a, b);
            CHECK(result_type(a, b) == promote({a, b}));
            CHECK(can_cast(a, b) == (promote({a, b}) == b));
        }
    }
}

TEST_CASE("dtypes have NumPy's names and sizes", "[promotion]") {
    std::string names;
    for (const DType dtype : every_dtype) {
        names += words(dtype);
        CHECK(static_cast<int>(itemsize(dtype)) * 8 == bit_width(dtype));
    }
    CHECK(names ==
          "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 "
          "float16 bfloat16 complex64 complex128 ");
}

TEST_CASE("both operands are converted before they are combined", "[promotion]") {
    Random random(1);
    for (const DType left : all_dtypes) {
        for (const DType right : all_dtypes) {
            check_function(function("subtract"), {sample(random, left, 70, Values::Edges),
                                                  sample(random, right, 70, Values::Spread)});
        }
    }
}

TEST_CASE("three operands are promoted together, not in pairs", "[promotion]") {
    const Array a = ones(1, int16);
    const Array b = ones(1, uint16);
    const Array c = ones(1, float32);
    check(fma(a, b, c), {float32, 1, {2}});
    check(keel::concat({a, b, c}), {float32, 3, {1, 1, 1}});
}

TEST_CASE("a scalar is weak, and a 0-d array is not", "[promotion][quick]") {
    check(ones(1, float32) * 0.5, {float32, 1, {0.5}});
    check(ones(1, float32) * asarray(0.5), {float64, 1, {0.5}});
    check(ones(1, uint8) + std::int64_t{255}, {uint8, 1, {0}});
    check(ones(1, uint8) + asarray(255), {int32, 1, {256}});
    check(ones(1, int8) * 0.5F, {float64, 1, {0.5}});
    check(ones(1, bool_) + 1, {int64, 1, {2}});
    check(ones(1, bool_) + true, {bool_, 1, {1}});
    check(full(1, 0.1, float32) == 0.1, {bool_, 1, {1}});
    check(fma(ones(1, float32), 2, 0.5), {float32, 1, {2.5}});
    check(where(ones(1, bool_), 0.5, zeros(1, float32)), {float32, 1, {0.5}});
}

TEST_CASE("scalars that meet no array are bool, int64 or float64", "[promotion]") {
    check(add(1, 2), {int64, {}, {3}});
    check(add(1, 0.5F), {float64, {}, {1.5}});
    check(logical_or(true, false), {bool_, {}, {1}});
    check(where(asarray({true, false}), 1, 2), {int64, 2, {1, 2}});
}

TEST_CASE("an integer scalar that does not fit the result is an error", "[promotion]") {
    const Array bytes = asarray({44, 255}, uint8);
    check_error(StatusCode::Overflow, {"add", "300", "uint8"}, [&] { add(bytes, 300); });
    check_error(StatusCode::Overflow, {"multiply", "-1", "uint8"}, [&] { multiply(-1, bytes); });
    check_error(StatusCode::Overflow, {"where", "300"}, [&] { where(bytes, bytes, 300); });
    check_error(StatusCode::Overflow, {"add", "18446744073709551615", "int64"},
                [] { add(ones(1, int64), UINT64_MAX); });
    check(ones(1, uint64) * UINT64_MAX, {uint64, 1, {UINT64_MAX}});
    check(bytes / 256, {float64, 2, {44 / 256.0, 255 / 256.0}});
}

TEST_CASE("a comparison takes any integer scalar at its true value", "[promotion]") {
    for (const DType dtype : {bool_, int8, uint8, int64, uint64}) {
        const Twin x = twin(edge_values(dtype));
        for (const Function& function : functions()) {
            if (function.domain != Domain::Compare) continue;
            for (const Scalar scalar : std::vector<Scalar>{-1, 256, INT64_MIN, UINT64_MAX}) {
                check_with_scalar(function, x, scalar);
            }
        }
    }
}

// These include the identities and exponents that a simplifier looks for.
TEST_CASE("binary functions take a scalar of each kind on either side", "[promotion]") {
    using Limits = std::numeric_limits<double>;
    const std::vector<Scalar> scalars{false,
                                      true,
                                      0,
                                      1,
                                      2,
                                      3,
                                      -1,
                                      64,
                                      256,
                                      -129,
                                      INT64_MAX,
                                      0.0,
                                      -0.0,
                                      1.0,
                                      2.0,
                                      0.5,
                                      -1.0,
                                      0.1,
                                      1e300,
                                      1e-300,
                                      Limits::infinity(),
                                      Limits::quiet_NaN()};
    for (const DType dtype : all_dtypes) {
        const Twin x = twin(edge_values(dtype));
        for (const Function& function : functions()) {
            if (function.arity() != 2) continue;
            for (const Scalar scalar : scalars) check_with_scalar(function, x, scalar);
        }
    }
}

TEST_CASE("every function has NumPy's dtype for every pair of dtypes and each kind of scalar",
          "[promotion]") {
    std::vector<Twin> operands;
    operands.reserve(every_dtype.size());
    for (const DType dtype : every_dtype) operands.push_back({ones(1, dtype), filled(dtype, 1, 1)});
    for (const Function& function : every_function()) {
        for (const Twin& a : operands) {
            if (function.arity() != 2) {
                check_no_problem(
                    dtype_problem(function, {a.actual, a.actual, a.actual}, {a.expected}),
                    words(a.expected.dtype));
                continue;
            }
            for (const Twin& b : operands) {
                check_no_problem(
                    dtype_problem(function, {a.actual, b.actual}, {a.expected, b.expected}),
                    words(a.expected.dtype, b.expected.dtype));
            }
            for (const Scalar scalar :
                 std::vector<Scalar>{true, 3, 0.25, Float16(3), std::complex(1.0F, 1.0F)}) {
                check_no_problem(dtype_problem(function, {scalar, a.actual}, {scalar, a.expected}),
                                 words(text(scalar), a.expected.dtype));
            }
        }
    }
}

TEST_CASE("halves and complex numbers are converted before they are combined",
          "[promotion][sampled]") {
    Random random(2);
    for (const DType left : {float16, bfloat16, complex64, complex128}) {
        for (const DType right : sampled(every_dtype, words("mixed", left))) {
            check_function(function("subtract"), {sample(random, left, 70, Values::Edges),
                                                  sample(random, right, 70, Values::Spread)});
        }
    }
}

TEST_CASE("a scalar takes on the dtype of a half or a complex number", "[promotion][sampled]") {
    const std::vector<Scalar> scalars{
        true, 0, 1, 70'000, -0.0, 0.1, 1e300, std::complex(0.1, -3.0), std::complex(1.0, 0.0)};
    for (const char* name : {"add", "multiply", "divide", "equal"}) {
        if (is_sampling() && name != std::string("divide")) continue;
        for (const DType dtype :
             sampled(std::array{float16, bfloat16, complex64, complex128}, name)) {
            const Twin x = twin(edge_values(dtype));
            for (const Scalar scalar : scalars) check_with_scalar(function(name), x, scalar);
        }
    }
}

TEST_CASE("result_type takes dtypes, arrays and weak numbers, in any order", "[promotion]") {
    const std::complex<double> i(0, 1);
    CHECK(result_type(int8) == int8);
    CHECK(result_type(zeros(1, float16), 1e9) == float16);
    CHECK(result_type(1, uint8, true) == uint8);
    CHECK(result_type(0.5, int8) == float64);
    CHECK(result_type(i, bfloat16) == complex64);
    CHECK(result_type(float64, i) == complex128);
    CHECK(result_type(int8, i) == complex128);
    CHECK(result_type(0.5, int8, float16) == float16);
    CHECK(result_type(int8, uint8, float16) == float16);
    CHECK(result_type(int16, uint16, complex64) == complex64);
    CHECK(result_type(1, 2.0) == float64);
    for (const DType a : every_dtype) {
        std::string wrong;
        for (const DType b : every_dtype) {
            for (const DType c : every_dtype) {
                if (result_type(a, b, c) != promote({a, b, c})) wrong += words(b, "and", c, ";");
            }
        }
        check_no_problem(wrong, words(a));
    }
    check_error(StatusCode::InvalidArgument, {"result_type"},
                [] { result_type(std::vector<TypeSource>{}); });
}

TEST_CASE("isdtype knows the standard's classes", "[promotion]") {
    using enum DTypeClass;
    constexpr std::array classes{Bool, UnsignedInteger, SignedInteger, RealFloating,
                                 ComplexFloating};
    for (const DType dtype : every_dtype) {
        CAPTURE(dtype);
        const Kind own = kind(dtype);
        for (std::size_t i = 0; i < classes.size(); ++i) {
            CHECK(isdtype(dtype, classes.at(i)) == (i == static_cast<std::size_t>(own)));
        }
        CHECK(isdtype(dtype, Integral) == (own == Kind::Signed || own == Kind::Unsigned));
        CHECK(isdtype(dtype, Numeric) == (own != Kind::Bool));
        CHECK(isdtype(dtype, Bool | RealFloating) == (own == Kind::Bool || own == Kind::Float));
    }
}

TEST_CASE("finfo and iinfo give each dtype's limits, and refuse the other kinds", "[promotion]") {
    const auto check_limits = [](const std::vector<Number>& actual,
                                 const std::vector<Number>& right, DType dtype) {
        check_no_problem(difference({float64, Shape(actual.size()), actual},
                                    {float64, Shape(right.size()), right}),
                         words(dtype));
    };
    for (const DType dtype : every_dtype) {
        const auto bits = static_cast<Number>(bit_width(part_dtype(dtype)));
        if (kind(dtype) >= Kind::Float) {
            const FloatInfo info = finfo(dtype);
            CHECK(info.dtype == part_dtype(dtype));
            check_limits(
                {static_cast<Number>(info.bits), info.eps, info.min, info.max,
                 info.smallest_normal},
                {bits, epsilon_of(dtype), lowest(dtype), highest(dtype), least_normal(dtype)},
                dtype);
        } else {
            check_error(StatusCode::InvalidType, {"finfo", to_string(dtype)},
                        [&] { finfo(dtype); });
        }
        if (kind(dtype) == Kind::Signed || kind(dtype) == Kind::Unsigned) {
            const IntegerInfo info = iinfo(dtype);
            CHECK(info.dtype == dtype);
            check_limits({static_cast<Number>(info.bits), static_cast<Number>(info.min),
                          static_cast<Number>(info.max)},
                         {bits, lowest(dtype), highest(dtype)}, dtype);
        } else {
            check_error(StatusCode::InvalidType, {"iinfo", to_string(dtype)},
                        [&] { iinfo(dtype); });
        }
    }
}

}  // namespace
}  // namespace keel::reference
