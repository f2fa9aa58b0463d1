#include "conformance/reference/checks.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <clocale>
#include <limits>
#include <locale>
#include <string>
#include <vector>

namespace keel::reference {
namespace {

void check_pairs_of_operations(DType dtype, bool fused) {
    Random random(1);
    const Twin a = sample(random, dtype, 203, Values::Spread);
    const Twin b = sample(random, dtype, 203, Values::Spread);
    const Twin c = sample(random, dtype, 203, Values::Spread);
    const Twin constant = sample(random, dtype, {}, Values::Spread);
    const std::array names{"add", "subtract", "multiply", "divide"};
    for (const char* inner : names) {
        for (const char* outer : names) {
            for (const Twin& result :
                 {step(outer, step(inner, a, b, fused), c, fused),
                  step(outer, c, step(inner, a, b, fused), fused),
                  step(outer, step(inner, a, constant, fused), constant, fused),
                  step(outer, step(inner, a, b, fused), step(inner, c, a, fused), fused)}) {
                check(result.actual, result.expected, words(outer, "of", inner));
            }
        }
    }
}

TEST_CASE("a product is rounded before it is added, except in fma", "[fusion][quick]") {
    // (1 + e)(1 - e) - 1 is -e², which rounding the product loses.
    for (const DType dtype : {float32, float64}) {
        const Number e = dtype == float32 ? 0x1p-13L : 0x1p-27L;
        const Array a = upload(filled(dtype, 70, 1 + e));
        const Array b = upload(filled(dtype, 70, 1 - e));
        check(a * b - 1, filled(dtype, 70, 0));
        check(upload(filled(dtype, 70, -1)) + a * b, filled(dtype, 70, 0));
        check(fma(a, b, -1), filled(dtype, 70, -e * e));

        const Array left = upload({dtype, 4, {-1, 1 + e, 1 + e, -1}});
        const Array right = upload({dtype, 4, {1, 1 - e, 1 - e, 1}});
        check(sum(left * right), {dtype, {}, {0}});
    }
}

TEST_CASE("arithmetic has the same bits fused and unfused", "[fusion]") {
    for (const DType dtype : {float32, float64, int16}) {
        check_pairs_of_operations(dtype, true);
        check_pairs_of_operations(dtype, false);
    }
}

TEST_CASE("identities that fail for NaN, infinity or -0 are not applied", "[fusion]") {
    for (const DType dtype : {float32, float64}) {
        const Twin x = twin(edge_values(dtype));
        const Twin zero{zeros({}, dtype), filled(dtype, {}, 0)};
        for (const char* name : {"add", "subtract", "multiply", "divide", "equal", "less_equal"}) {
            check_function(function(name), {x, x});
            check_function(function(name), {x, zero});
            check_function(function(name), {zero, x});
        }
        check(!(x.actual < 1), download(isnan(x.actual) | (x.actual >= 1)));
    }
}

TEST_CASE("scalars are neither combined nor inverted", "[fusion]") {
    Random random(2);
    const Twin x = sample(random, float32, 200, Values::Spread);
    for (const char* name : {"add", "multiply", "divide"}) {
        const Function& f = function(name);
        const Table first = evaluate(f, {x.expected, Scalar(0.1)}).value();
        check(f({f({x.actual, 0.1}), 3}), evaluate(f, {first, Scalar(3)}).value(), name);
    }
}

TEST_CASE("narrow integers wrap at each step of a chain", "[fusion]") {
    const Array x = asarray({100, 200, 255}, uint8);
    check((x + x) >> 1, {uint8, 3, {100, 72, 127}});
    check(x * x > x, {bool_, 3, {0, 0, 0}});
    check(astype(x + 100, float32), {float32, 3, {200, 44, 99}});
    const Array truths = asarray({true, false});
    check(astype(truths + truths, int32), {int32, 2, {1, 0}});
}

TEST_CASE("a kernel that is used again takes the new scalars and shapes", "[fusion]") {
    for (int i = 1; i <= 4; ++i) {
        for (int j = 1; j <= 4; ++j) {
            const Array x = upload(filled(int32, {i, j}, 10));
            check(x * i - j, filled(int32, {i, j}, 10 * i - j));
        }
    }
}

/// Makes the C++ locale, and the C locale where the system has such a one, write 0,5 for a half.
class CommaLocale {
public:
    CommaLocale() {
        for (const char* name : {"de_DE.UTF-8", "fr_FR.UTF-8", "ru_RU.UTF-8"}) {
            if (std::setlocale(LC_NUMERIC, name) != nullptr) break;
        }
    }
    CommaLocale(const CommaLocale&) = delete;
    CommaLocale& operator=(const CommaLocale&) = delete;
    ~CommaLocale() {
        std::locale::global(outer_);
        std::setlocale(LC_NUMERIC, outer_name_.c_str());
    }

private:
    struct Comma : std::numpunct<char> {
    protected:
        char do_decimal_point() const override { return ','; }
    };

    std::string outer_name_ = std::setlocale(LC_NUMERIC, nullptr);
    std::locale outer_ = std::locale::global(std::locale(std::locale::classic(), new Comma));
};

TEST_CASE("scalars keep their bits under a comma-decimal locale", "[fusion]") {
    using Limits = std::numeric_limits<double>;
    const CommaLocale locale;
    REQUIRE(words(0.5) == "0,5 ");
    // A session of its own has compiled nothing under the usual locale.
    const Session session = strict_session();
    for (const DType dtype : {float32, float64}) {
        const Twin x = twin(counting(dtype, 9), session);
        for (const double scalar : {1.0 / 3, Limits::quiet_NaN(), Limits::infinity()}) {
            const Table product =
                evaluate(function("multiply"), {x.expected, Scalar(scalar)}).value();
            const Table expected = evaluate(function("add"), {product, Scalar(scalar)}).value();
            check(x.actual * scalar + scalar, expected);
            check(eval(x.actual * scalar) + scalar, expected);
        }
    }
}

TEST_CASE("arrays evaluated together each get their own value", "[fusion][quick]") {
    const Array x = asarray({{1, 2, 3}, {4, 5, 6}});
    const Array shared = x * x;
    const Array a = shared + 1;
    const Array b = shared > 9;
    const Array c = sum(shared, 0);
    const Array d = transpose(shared);
    eval(a, b, c, d, a, x);
    check(a, {int32, {2, 3}, {2, 5, 10, 17, 26, 37}});
    check(b, {bool_, {2, 3}, {0, 0, 0, 1, 1, 1}});
    check(c, {int64, 3, {17, 29, 45}});
    check(d, {int32, {3, 2}, {1, 16, 4, 25, 9, 36}});
    check(shared, {int32, {2, 3}, {1, 4, 9, 16, 25, 36}});
}

TEST_CASE("an expression may have more inputs and outputs than a kernel can", "[fusion]") {
    constexpr int inputs = 300;
    std::vector<Array> partial{upload(filled(int32, 37, 0))};
    for (int i = 1; i <= inputs; ++i)
        partial.push_back(partial.back() + upload(filled(int32, 37, i)) * i);
    if (GENERATE(false, true)) eval(partial);
    for (const int i : {inputs, 1, 17, 64, 65, 299}) {
        const int sum_of_squares = i * (i + 1) * (2 * i + 1) / 6;
        check(partial.at(i), filled(int32, 37, sum_of_squares));
    }
}

TEST_CASE("a value that is used twice at each of many steps is not expanded", "[fusion]") {
    Array doubled = asarray({1.0, 3.0});
    Array mirrored = doubled;
    for (int i = 0; i < 100; ++i) {
        doubled = doubled + doubled;
        mirrored = mirrored + flip(mirrored);
    }
    check(doubled, {float64, 2, {0x1p100, 0x3p100}});
    check(mirrored, {float64, 2, {0x1p101, 0x1p101}});
}

TEST_CASE("explain leaves the value as it is", "[fusion]") {
    const Array y = sum(asarray({1, 2, 3}) * 2);
    CHECK_FALSE(explain(y).empty());
    check(y, {int64, {}, {12}});
}

TEST_CASE("a result that simplifies to an input is not overwritten by one evaluated with it") {
    for (const DType dtype : {int32, float32}) {
        Array moved;
        Array same;
        {
            const Array a = eval(asarray({1, 2, 3}, dtype));
            moved = a + 10;
            same = negative(negative(a));
        }
        eval({moved, same});
        CHECK(moved.to_vector<int>() == std::vector{11, 12, 13});
        CHECK(same.to_vector<int>() == std::vector{1, 2, 3});
    }
}

}  // namespace
}  // namespace keel::reference
