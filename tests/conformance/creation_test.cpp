#include "conformance/reference/checks.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace keel::reference {
namespace {

Number compute(const char* name, DType dtype, Number a, Number b) {
    return function(name).element({dtype, a, b, 0});
}

/// NumPy rounds the first two values to the dtype, and goes on by their difference.
Table numpy_arange(double start, double stop, double step, DType dtype) {
    const auto size = static_cast<std::int64_t>(std::ceil((stop - start) / step));
    const Number first = convert(start, float64, dtype);
    const Number second = convert(start + step, float64, dtype);
    const Number delta = compute("subtract", dtype, second, first);
    Table result = counting(dtype, size);
    for (Number& value : result.values) {
        value = compute("add", dtype, first, compute("multiply", dtype, value, delta));
    }
    result.values.at(1) = second;
    return result;
}

Table numpy_linspace(double start, double stop, int size, bool endpoint) {
    const double step = (stop - start) / (endpoint ? size - 1 : size);
    Table result = counting(float64, size);
    for (Number& value : result.values) {
        value = compute("add", float64, compute("multiply", float64, value, step), start);
    }
    if (endpoint) result.values.back() = stop;
    return result;
}

/// `x`, with zeros wherever column minus row is not from `low` to `high`.
Table band(Table x, std::int64_t low, std::int64_t high) {
    const std::int64_t columns = x.shape.back();
    const std::int64_t rows = x.shape[x.shape.size() - 2];
    for (std::int64_t place = 0; place < count(x.shape); ++place) {
        const std::int64_t diagonal = place % columns - place / columns % rows;
        if (diagonal >= low && diagonal <= high) continue;
        x.values[place] = 0;
        if (is_complex(x.dtype)) x.imaginary[place] = 0;
    }
    return x;
}

Table diagonal_of(const Table& x, std::int64_t k) {
    Table places{int64};
    for (std::int64_t place = 0; place < count(x.shape); ++place) {
        if (place % x.shape[1] - place / x.shape[1] == k) places.values.push_back(place);
    }
    return picked(x, reshape(places, Shape(places.values.size())));
}

Table on_diagonal(const Table& x, std::int64_t k) {
    const std::int64_t side = x.shape[0] + std::abs(k);
    Table result = filled(x.dtype, {side, side}, 0);
    for (std::int64_t i = 0; i < x.shape[0]; ++i) {
        assign(result, {k < 0 ? i - k : i, k < 0 ? i : i + k}, at(x, {i}));
    }
    return result;
}

void check_triangles(const Twin& x, std::int64_t k) {
    check(tril(x.actual, {.k = k}), band(x.expected, INT64_MIN, k), words("tril", k));
    check(triu(x.actual, {.k = k}), band(x.expected, k, INT64_MAX), words("triu", k));
}

TEST_CASE("the creation functions give their values and default dtypes", "[creation][quick]") {
    check(zeros({2, 3}), filled(float64, {2, 3}, 0));
    check(ones(3), filled(float64, 3, 1));
    check(keel::empty(2), filled(float64, 2, 0));
    check(full(2, true), filled(bool_, 2, 1));
    check(full(2, 7), filled(int64, 2, 7));
    check(full(2, 0.5F), filled(float64, 2, 0.5));
    check(arange(3), {int64, 3, {0, 1, 2}});
    check(arange(2.5), {float64, 3, {0, 1, 2}});
    check(linspace(0, 1, 3), {float64, 3, {0, 0.5, 1}});
    check(eye(2), {float64, {2, 2}, {1, 0, 0, 1}});
}

TEST_CASE("constant arrays take any dtype and shape", "[creation]") {
    for (const DType dtype : all_dtypes) {
        for (const Shape& shape : {Shape(), Shape(2, 0), Shape(3, 347), highest_rank_shape()}) {
            const Table zero = filled(dtype, shape, 0);
            const Table one = filled(dtype, shape, 1);
            const Table five = filled(dtype, shape, convert(5, int64, dtype));
            check(zeros(shape, dtype), zero);
            check(keel::empty(shape, dtype), zero);
            check(ones(shape, dtype), one);
            check(full(shape, 5, dtype), five);

            const Array model = upload(five);
            check(zeros_like(model), zero);
            check(empty_like(model), zero);
            check(ones_like(model), one);
            check(full_like(model, 5), five);
            check(zeros_like(model, int16), filled(int16, shape, 0));
            check(empty_like(model, int16), filled(int16, shape, 0));
            check(ones_like(model, int16), filled(int16, shape, 1));
            check(full_like(model, 5, int16), filled(int16, shape, 5));
        }
    }
}

TEST_CASE("full keeps every bit of its value", "[creation]") {
    check(full(1, INT64_MAX), {int64, 1, {INT64_MAX}});
    check(full(1, UINT64_MAX), {uint64, 1, {UINT64_MAX}});
    check(full(1, -0.0), {float64, 1, {-0.0}});
    check(full(1, 0.1, float32), {float32, 1, {0.1F}});
    check(full(1, -2.7, int32), {int32, 1, {-2}});
    check_error(StatusCode::Overflow, {"full", "300", "uint8"}, [] { full(1, 300, uint8); });
}

TEST_CASE("arange counts up, down or not at all", "[creation]") {
    check(arange(2, 5), {int64, 3, {2, 3, 4}});
    check(arange(1, 10, 4), {int64, 3, {1, 5, 9}});
    check(arange(1, 9, 4), {int64, 2, {1, 5}});
    check(arange(3, -4, -3), {int64, 3, {3, 0, -3}});
    check(arange(5, 0, -2, uint8), {uint8, 3, {5, 3, 1}});
    check(arange(254, 256, uint8), {uint8, 2, {254, 255}});
    check(arange(0, 1, 0.25), {float64, 4, {0, 0.25, 0.5, 0.75}});
    check(arange(0), {int64, 0});
    check(arange(-3), {int64, 0});
    check(arange(1, 5, -1), {int64, 0});
    check(arange(1.0, 0.5), {float64, 0});
    for (const DType dtype : all_dtypes) {
        if (dtype != bool_) check(arange(101, dtype), counting(dtype, 101));
    }
}

TEST_CASE("arange is exact over the whole range of int64", "[creation]") {
    check(arange(INT64_MAX - 2, INT64_MAX), {int64, 2, {INT64_MAX - 2, INT64_MAX - 1}});
    check(arange(INT64_MIN, INT64_MAX, INT64_MAX), {int64, 3, {INT64_MIN, -1, INT64_MAX - 1}});
    check(arange(INT64_MAX, INT64_MIN, INT64_MIN), {int64, 2, {INT64_MAX, -1}});
    check(arange(UINT64_MAX - 2, UINT64_MAX, uint64),
          {uint64, 2, {UINT64_MAX - 2, UINT64_MAX - 1}});
}

TEST_CASE("arange of floats has NumPy's bits", "[creation]") {
    check(arange(1, 1.45, 0.1),
          {float64, 5, {1, 1.1, 1.2000000000000002, 1.3000000000000003, 1.4000000000000004}});
    Random random(1);
    for (int round = 0; round < 40; ++round) {
        const double start = static_cast<double>(random.between(-300, 300)) / 70;
        const double step =
            static_cast<double>(random.between(1, 99)) / (round % 2 == 0 ? 90 : -90);
        const double stop = start + step * static_cast<double>(random.between(3, 400));
        for (const DType dtype : {float32, float64}) {
            check(arange(start, stop, step, dtype), numpy_arange(start, stop, step, dtype),
                  words("round", round));
        }
    }
}

TEST_CASE("linspace has NumPy's bits, and ends exactly at its end", "[creation]") {
    check(linspace(0.1, 0.9, 7), {float64,
                                  7,
                                  {0.1, 0.23333333333333334, 0.3666666666666667, 0.5,
                                   0.6333333333333333, 0.7666666666666666, 0.9}});
    Random random(2);
    for (int round = 0; round < 40; ++round) {
        const double start = static_cast<double>(random.between(-300, 300)) / 70;
        const double stop = static_cast<double>(random.between(-300, 300)) / 30;
        const auto size = static_cast<int>(random.between(2, 400));
        const bool endpoint = round % 2 == 0;
        for (const DType dtype : {float32, float64}) {
            check(linspace(start, stop, size, dtype, {}, {.endpoint = endpoint}),
                  astype(numpy_linspace(start, stop, size, endpoint), dtype),
                  words("round", round));
        }
    }
}

TEST_CASE("linspace handles few points, no span and a step that underflows", "[creation]") {
    constexpr double tiny = std::numeric_limits<double>::denorm_min();
    check(linspace(2, 5, 0), {float64, 0});
    check(linspace(2, 5, 1), {float64, 1, {2}});
    check(linspace(2, 5, 1, {}, {}, {.endpoint = false}), {float64, 1, {2}});
    check(linspace(2, 2, 3), {float64, 3, {2, 2, 2}});
    check(linspace(0, 10, 4, int32), {int32, 4, {0, 3, 6, 10}});
    check(linspace(0, tiny, 4), {float64, 4, {0, 0, tiny, tiny}});
}

TEST_CASE("eye puts its ones on the chosen diagonal", "[creation]") {
    for (const Shape& shape : {Shape(0, 2), Shape(1, 1), Shape(3, 5), Shape(5, 3), Shape(19, 19)}) {
        for (const std::int64_t k :
             {INT64_MIN, INT64_C(-5), INT64_C(-2), INT64_C(0), INT64_C(1), INT64_C(4), INT64_MAX}) {
            Table expected = counting(int32, shape);
            for (Number& value : expected.values) {
                const auto place = static_cast<std::int64_t>(value);
                value = place % shape[1] - place / shape[1] == k ? 1 : 0;
            }
            check(eye(shape[0], shape[1], int32, {}, {.k = k}), expected, words("k =", k));
        }
    }
    for (const DType dtype : all_dtypes) {
        check(eye(2, dtype, {}, {.k = 1}), {dtype, {2, 2}, {0, 1, 0, 0}});
    }
}

TEST_CASE("a view of a formula has the values of the same view of its result", "[creation]") {
    const Subscript window{slice({}, {}, -2), slice(1, {}, 3)};
    const auto formulas = [] {
        return std::vector{reshape(arange(3, 73), {7, 10}), reshape(linspace(-1, 1, 70), {7, 10}),
                           reshape(arange(0.1, 7.05, 0.1, float32), {7, 10}), eye(7, 10)};
    };
    for (std::size_t i = 0; i < formulas().size(); ++i) {
        const Table whole = download(formulas()[i]);
        check(formulas()[i](window), at(whole, window));
        check(reshape(transpose(formulas()[i]), -1), reshape(permute_dims(whole, {1, 0}), 70));
    }
}

TEST_CASE("the creation functions make halves and complex numbers", "[creation][sampled]") {
    for (const DType dtype :
         sampled(std::array{float16, bfloat16, complex64, complex128}, "make")) {
        for (const Shape& shape : {Shape(), Shape(2, 0), Shape(3, 347)}) {
            const Table tenths = astype(filled(float64, shape, 0.1), dtype);
            check(zeros(shape, dtype), filled(dtype, shape, 0));
            check(keel::empty(shape, dtype), filled(dtype, shape, 0));
            check(ones_like(upload(tenths)), filled(dtype, shape, 1));
            check(full(shape, 0.1, dtype), tenths);
        }
        check(eye(2, dtype, {}, {.k = 1}), astype({int8, {2, 2}, {0, 1, 0, 0}}, dtype));
        check(linspace(-1, 0.7, 301, dtype), astype(numpy_linspace(-1, 0.7, 301, true), dtype));
    }
    check(full(2, std::complex(0.1F, -0.0F)), {complex128, 2, {0.1F, 0.1F}, {-0.0, -0.0}});
    check(full_like(ones(1, complex64), std::complex(2.0, 0.1)), {complex64, 1, {2}, {0.1F}});
}

TEST_CASE("arange of halves does not stall where their digits end", "[creation][sampled]") {
    for (const DType dtype : sampled(std::array{float16, bfloat16}, "arange")) {
        check(arange(2100, dtype), counting(dtype, 2100));
        check(arange(1, -1, -0.5, dtype), {dtype, 4, {1, 0.5, 0, -0.5}});
    }
}

TEST_CASE("linspace runs between complex ends, and arange refuses them", "[creation]") {
    const std::complex<double> start(0.1, 2);
    const std::complex<double> stop(-3, 0.7);
    for (const bool endpoint : {true, false}) {
        Table expected = astype(numpy_linspace(0.1, -3, 67, endpoint), complex128);
        expected.imaginary = numpy_linspace(2, 0.7, 67, endpoint).values;
        // NumPy's own step is a complex quotient, so the last bit is open.
        check(linspace(start, stop, 67, {}, {}, {.endpoint = endpoint}), expected, "",
              {.epsilons = 2, .scale = 3});
    }
    check(linspace(start, stop, 67)(-1), {complex128, {}, {-3}, {0.7}});
    check(linspace(1, std::complex(0.0, 2.0), 3, complex64),
          {complex64, 3, {1, 0.5, 0}, {0, 1, 2}});
    check(linspace(start, stop, 1), {complex128, 1, {0.1}, {2}});
    check(linspace(start, stop, 0), {complex128, 0});
    check_error(StatusCode::InvalidType, {"arange", "complex"}, [&] { arange(stop); });
    check_error(StatusCode::InvalidType, {"arange", "complex"}, [&] { arange(0, 1, start); });
    check_error(StatusCode::InvalidType, {"arange", "complex64"}, [] { arange(3, complex64); });
}

TEST_CASE("an array like another is in its session, unless told", "[creation]") {
    const Session home = strict_session();
    const Session other = strict_session();
    const Array x = ones(2, int8, home);
    for (const Array& like : {zeros_like(x), ones_like(x), empty_like(x), full_like(x, 3)}) {
        CHECK(like.session() == home);
    }
    for (const Array& like : {zeros_like(x, {}, other), ones_like(x, {}, other),
                              empty_like(x, {}, other), full_like(x, 3, {}, other)}) {
        CHECK(like.session() == other);
        CHECK(like.dtype() == int8);
    }
    check(full_like(x, 3, int64, other), filled(int64, 2, 3));
}

TEST_CASE("meshgrid spreads each array along its own axis", "[creation][sampled]") {
    Random random(3);
    for (const DType dtype : sampled(every_dtype, "meshgrid")) {
        const Twin x = sample(random, dtype, 5, Values::Spread, Layout::Reversed);
        const Twin y = sample(random, dtype, 3, Values::Spread);
        const std::vector<Array> xy = meshgrid({x.actual, y.actual});
        REQUIRE(xy.size() == 2);
        check(xy[0], broadcast_to(x.expected, {3, 5}));
        check(xy[1], broadcast_to(reshape(y.expected, {3, 1}), {3, 5}));
    }
    const std::vector<Array> axes{arange(2), arange(3), arange(4, float32)};
    const std::vector<Array> ij = meshgrid(axes, {.indexing = MeshIndexing::Ij});
    check(ij.at(0) * 12 + ij.at(1) * 4 + ij.at(2), counting(float64, {2, 3, 4}));
    check(meshgrid(axes).at(2), broadcast_to(counting(float32, 4), {3, 2, 4}));
    check(meshgrid({arange(3)}).at(0), counting(int64, 3));
    check(meshgrid({arange(3), arange(0)}).at(0), {int64, {0, 3}});
    CHECK(meshgrid({}).empty());
    check_error(StatusCode::InvalidArgument, {"meshgrid", "(2, 2)"},
                [] { meshgrid({arange(2), eye(2)}); });
    check_error(StatusCode::InvalidArgument, {"meshgrid", "33"},
                [] { meshgrid(std::vector(33, arange(1))); });
}

// With edge values, so that a product with a mask, which keeps NaN, would show.
TEST_CASE("tril, triu and diag take every dtype", "[creation][sampled]") {
    Random random(4);
    for (const DType dtype : sampled(every_dtype, "triangles")) {
        const Twin x = sample(random, dtype, {7, 9}, Values::Edges);
        const Twin vector = sample(random, dtype, 9, Values::Edges);
        check_triangles(x, 1);
        check(diag(x.actual), diagonal_of(x.expected, 0));
        check(diag(vector.actual), on_diagonal(vector.expected, 0));
    }
}

TEST_CASE("tril, triu and diag take any diagonal, shape and layout", "[creation][sampled]") {
    Random random(5);
    for (const Layout layout : all_layouts) {
        if (is_sampling() && layout != Layout::Transposed) continue;
        for (const Shape& shape : {Shape(0, 2), Shape(1, 1), Shape(3, 5), Shape(19, 17)}) {
            const Twin x = sample(random, int16, shape, Values::Spread, layout);
            for (const std::int64_t k :
                 std::array<std::int64_t, 7>{INT64_MIN, -3, -1, 0, 4, 5, INT64_MAX}) {
                check_triangles(x, k);
                check(diag(x.actual, {.k = k}), diagonal_of(x.expected, k), words("diag", k));
            }
        }
        check_triangles(sample(random, int16, {2, 3, 4, 5}, Values::Spread, layout), -1);
    }
    for (const std::int64_t size : {0, 1, 18}) {
        const Twin x = sample(random, int16, size, Values::Spread, Layout::Stepped);
        for (const std::int64_t k : {-2, 0, 3}) {
            check(diag(x.actual, {.k = k}), on_diagonal(x.expected, k), words("k =", k));
        }
    }
}

TEST_CASE("triangles are right across tiles", "[creation][tiling]") {
    Random random(6);
    check_triangles(sample(random, float32, {33, 65}, Values::Spread, Layout::Transposed), 2);
}

TEST_CASE("tril, triu and diag say which shapes they cannot take", "[creation]") {
    check_error(invalid, {"tril", "(3,)"}, [] { tril(ones(3)); });
    check_error(invalid, {"triu", "()"}, [] { triu(ones({})); });
    check_error(invalid, {"diag", "()"}, [] { diag(ones({})); });
    check_error(invalid, {"diag", "(2, 2, 2)"}, [] { diag(ones({2, 2, 2})); });
    for (const std::int64_t k : {INT64_MIN, INT64_C(1) << 40, INT64_MAX}) {
        check_error(invalid, {"diag"}, [&] { diag(ones(3), {.k = k}); }, words(k));
    }
}

TEST_CASE("impossible sizes and steps are errors at the call", "[creation]") {
    using Limits = std::numeric_limits<double>;
    constexpr std::int64_t huge = std::int64_t{1} << 32;
    check_error(invalid, {"zeros", "(2, -1)"}, [] { zeros({2, -1}); });
    check_error(invalid, {"full", "(0, -1)"}, [] { full({0, -1}, 1); });
    check_error(invalid, {"ones", "(4294967296, 4294967296)"}, [] { ones({huge, huge}); });
    check_error(invalid, {"empty", "32"}, [] { keel::empty(Shape::filled(33, 1)); });
    check_error(invalid, {"eye"}, [] { eye(-1); });
    check_error(invalid, {"eye"}, [] { eye(huge); });
    check_error(invalid, {"linspace"}, [] { linspace(0, 1, -1); });
    check_error(invalid, {"arange", "step"}, [] { arange(0, 5, 0); });
    check_error(invalid, {"arange", "step"}, [] { arange(0.0, 5.0, 0.0); });
    check_error(invalid, {"arange"}, [] { arange(Limits::infinity()); });
    check_error(invalid, {"arange"}, [] { arange(Limits::quiet_NaN()); });
    check_error(invalid, {"arange"}, [] { arange(0, 1, 1e-300); });
    check_error(StatusCode::Overflow, {"arange", "uint8"}, [] { arange(254, 257, uint8); });
    check_error(invalid, {"arange"}, [] { arange(INT64_MIN, INT64_MAX); });
    check_error(invalid, {"add"}, [] { add(ones({huge, 1}), ones(huge)); });
}

}  // namespace
}  // namespace keel::reference
