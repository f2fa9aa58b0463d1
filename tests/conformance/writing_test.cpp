#include "conformance/reference/checks.hpp"
#include "conformance/reference/trials.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

const Slice reversed = slice({}, {}, -1);

void check_write(Twin target, const Subscript& subscript, const Twin& value,
                 const std::string& context) {
    target.actual.at(subscript) = value.actual;
    assign(target.expected, subscript, value.expected);
    check(target.actual, target.expected, context);
}

/// Runs `x[to] = x[from]`, then `x[to] += x[from] * 3`, on an array that nothing else holds.
void check_overlap(const Shape& shape, const Subscript& to, const Subscript& from) {
    Twin x = twin(counting(int32, shape));
    x.actual.at(to) = x.actual(from);
    assign(x.expected, to, at(x.expected, from));
    check(x.actual, x.expected, "=");

    x.actual.at(to) += x.actual(from) * 3;
    const Table sum =
        evaluate(function("fma"), {at(x.expected, from), Scalar(3), at(x.expected, to)}).value();
    assign(x.expected, to, sum);
    check(x.actual, x.expected, "+=");
}

void check_overlaps(std::int64_t n) {
    check_overlap(n * n, {slice(1, {})}, {slice(-1)});
    check_overlap(n * n, {slice(-1)}, {slice(1, {})});
    check_overlap(n * n, {slice()}, {reversed});
    check_overlap(n * n, {reversed}, {slice()});
    check_overlap(n * n, {slice(2, {})}, {slice(2, {})});
    check_overlap(n * n, {slice()}, {n});
    check_overlap(2 * n * n, {slice({}, {}, 2)}, {slice(n * n)});
    check_overlap(2 * n * n, {slice({}, {}, 2)}, {slice(1, {}, 2)});
    check_overlap(2 * n * n - 1, {slice(n * n - 1, {})}, {slice(n * n)});
    check_overlap({n, n}, {slice(1, {}), slice(1, {})}, {slice(-1), slice(-1)});
    check_overlap({n, n}, {slice(), n - 2}, {1});
    check_overlap({n, n}, {ellipsis}, {1});
    check_overlap({n, n}, {ellipsis}, {slice(), slice(1, 2)});

    Twin x = twin(counting(int32, {n, n}));
    x.actual -= transpose(x.actual);
    check(x.actual,
          evaluate(function("subtract"), {x.expected, permute_dims(x.expected, {1, 0})}).value());
}

TEST_CASE("at writes scalars and broadcast arrays into a slice", "[writing][quick]") {
    Array a = upload(counting(float32, {2, 3}));
    a.at(0, slice(1, 3)) = 7;
    check(a, {float32, {2, 3}, {0, 7, 7, 3, 4, 5}});
    a.at(slice(), slice({}, {}, -2)) = asarray({8, 9});
    check(a, {float32, {2, 3}, {9, 7, 8, 9, 4, 8}});
    a.at(-1, 1) *= 0.5;
    check(a, {float32, {2, 3}, {9, 7, 8, 9, 2, 8}});
    a.at(slice(1, 1)) = -1;
    a += 1;
    check(a, {float32, {2, 3}, {10, 8, 9, 10, 3, 9}});
    a.at(ellipsis) = true;
    check(a, filled(float32, {2, 3}, 1));
}

TEST_CASE("a write takes a target and a value of any layout", "[writing]") {
    Random random(1);
    const std::vector<Subscript> subscripts{
        {}, {2}, {ellipsis, 0}, {slice(1, 3), newaxis, reversed, slice(1, {}, 3)}, {-1, -1, -1}};
    for (const Layout target : all_layouts) {
        for (const Layout source : all_layouts) {
            for (const Subscript& subscript : subscripts) {
                Twin x = sample(random, int16, {4, 3, 19}, Values::Spread, target);
                const Twin value =
                    sample(random, int16, at(x.expected, subscript).shape, Values::Spread, source);
                check_write(std::move(x), subscript, value,
                            words(name(source), "into", name(target)));
            }
        }
    }
}

TEST_CASE("a write converts its value to the array's dtype", "[writing]") {
    for (const DType from : all_dtypes) {
        const Twin value = twin(edge_values(from));
        for (const DType to : all_dtypes) {
            check_write(twin(counting(to, {value.expected.shape[0], 2})), {slice(), 1}, value,
                        words("from", from));
        }
    }
    Array bytes = zeros(2, uint8);
    bytes.at(0) = 2.7;
    check(bytes, {uint8, 2, {2, 0}});
}

TEST_CASE("a write of any length leaves its neighbours alone", "[writing]") {
    Random random(2);
    for (const DType dtype : {uint8, float32, int64}) {
        for (const int size : {1, 3, 7, 15, 17, 31, 33, 63, 65, 255, 257, 1025}) {
            check_write(sample(random, dtype, {2, size + 70}, Values::Spread),
                        {slice(), slice(3, size + 3)}, sample(random, dtype, size, Values::Spread),
                        words("length", size));
        }
    }
}

TEST_CASE("formulas, 0-d, empty and rank-32 arrays can be written", "[writing]") {
    const Twin nine = twin({int64, {}, {9}});
    check_write({zeros({2, 2}, int64), filled(int64, {2, 2}, 0)}, {0, 1}, nine, "zeros");
    check_write({arange(4), counting(int64, 4)}, {slice(1, 3)}, nine, "arange");
    check_write(twin({int64, {}, {1}}), {}, nine, "0-d");
    check_write(twin({int64, {0, 3}}), {slice(), 1}, nine, "empty");
    check_write(twin(counting(int64, highest_rank_shape())), {1, ellipsis, 2}, nine, "rank 32");
    check_write(twin(counting(int64, 3)), {slice(2)}, twin({int64, 1, {5}}), "size 1");
}

TEST_CASE("leading axes of size 1 on the right side are dropped, as in NumPy", "[writing]") {
    Array a = zeros({2, 2}, int32);
    a.at(0) = asarray({1, 2}, {1, 1, 2});
    check(a, {int32, {2, 2}, {1, 2, 0, 0}});
}

TEST_CASE("in-place operators keep the dtype, and refuse to lose the kind", "[writing]") {
    Random random(3);
    for (const InPlaceOperator& op : in_place_operators()) {
        for (const DType dtype : all_dtypes) {
            for (const DType other : {dtype, int8, uint64, float64}) {
                const Twin value = sample(random, other, 11, Values::Edges);
                const Table before = random_table(random, dtype, {2, 11}, Values::Spread);
                const auto whole = [&] {
                    Array a = upload(before);
                    return op.on_array(a, value.actual);
                };
                check_outcome(whole, update(function(op.function), before, value.expected), {},
                              words(dtype, op.symbol, other));
            }
        }
    }
}

TEST_CASE("each in-place operator works on a slice", "[writing]") {
    Random random(4);
    const Subscript window{slice(1, {}), slice({}, {}, -2)};
    for (const InPlaceOperator& op : in_place_operators()) {
        for (const DType dtype : {bool_, int32, float32}) {
            Twin x = sample(random, dtype, {3, 9}, Values::Spread);
            Result<Table> expected =
                update(function(op.function), at(x.expected, window), Scalar(3));
            if (expected) {
                assign(x.expected, window, *expected);
                expected = x.expected;
            }
            const auto call = [&] {
                (x.actual.at(window).*op.on_slice)(3);
                return x.actual;
            };
            check_outcome(call, expected, {}, words(dtype, op.symbol));
        }
    }
}

TEST_CASE("copies, slices and pending results never see a write", "[writing][quick]") {
    // Each is tried alone, since any one of them would keep the buffer from being reused.
    const std::vector<Array (*)(const Array&)> observers{
        [](const Array& a) { return a; },
        [](const Array& a) { return a(slice(1, {})); },
        [](const Array& a) { return eval(a(reversed)); },
        [](const Array& a) { return eval(reshape(a, {2, 2})); },
        [](const Array& a) { return eval(astype(+a, a.dtype())); },
        [](const Array& a) { return eval(keel::concat({a})); },
        [](const Array& a) { return eval(max(a(newaxis), 0)); },
        [](const Array& a) { return a.to(strict_session()); },
        [](const Array& a) { return a * 2; },
        [](const Array& a) { return sum(a); },
        [](const Array& a) { return matmul(a, a); }};
    for (std::size_t i = 0; i < observers.size(); ++i) {
        const Table expected = download(observers[i](asarray({1, 2, 3, 4})));
        for (const bool whole : {false, true}) {
            Array a = asarray({1, 2, 3, 4});
            const Array observer = observers[i](a);
            if (whole) a *= asarray({1, 0, 0, 1});
            if (!whole) a.at(slice(1, 3)) = 0;
            check(a, {int32, 4, {1, 0, 0, 4}});
            check(observer, expected, words("observer", i));
        }
    }
}

TEST_CASE("writing to a slice held in a variable leaves its parent alone", "[writing]") {
    const Array parent = asarray({{1, 2}, {3, 4}});
    Array row = parent(0);
    row.at(1) = 9;
    Array column = eval(parent(slice(), 0));
    column += 10;
    check(row, {int32, 2, {1, 9}});
    check(column, {int32, 2, {11, 13}});
    check(parent, {int32, {2, 2}, {1, 2, 3, 4}});
}

TEST_CASE("rows can be swapped through a variable", "[writing]") {
    Array a = asarray({{1, 2}, {3, 4}});
    const Array first = a(0);
    a.at(0) = a(1);
    a.at(1) = first;
    check(a, {int32, {2, 2}, {3, 4, 1, 2}});
}

TEST_CASE("the right side may overlap the slice", "[writing]") {
    check_overlaps(3);
    check_overlaps(47);
}

TEST_CASE("the right side may overlap a slice that threads share", "[writing][large]") {
    check_overlaps(371);
}

TEST_CASE("a loop of writes that each read the last needs no eval", "[writing]") {
    Array powers = ones(200, uint64);
    Table expected = filled(uint64, 200, 1);
    for (int i = 1; i < 200; ++i) {
        powers.at(i) = powers(i - 1) * 3;
        expected.values.at(i) = from_bits(to_bits(expected.values.at(i - 1)) * 3, uint64);
    }
    check(powers, expected);
}

TEST_CASE("a write that is refused leaves the array as it was", "[writing]") {
    Array a = upload(counting(uint8, {2, 3}));
    check_error(invalid, {"(3,)", "(2,)"}, [&] { a.at(0) = ones(2, uint8); });
    check_error(invalid, {"(3,)", "(2, 3)"}, [&] { a.at(0) = a; });
    check_error(invalid, {"(3,)", "(2, 3)"}, [&] { a.at(0) += a; });
    check_error(invalid, {"(2, 3)", "(4, 2, 3)"}, [&] { a += ones({4, 2, 3}, uint8); });
    check_error(invalid, {"(2, 3)", "(1, 2, 3)"}, [&] { a += ones({1, 2, 3}, uint8); });
    check_error(StatusCode::Overflow, {"300", "uint8"}, [&] { a.at(0) = 300; });
    check_error(StatusCode::Overflow, {"-1", "uint8"}, [&] { a += -1; });
    check_error(invalid, {}, [&] { a.at(0) = Array(); });
    check_error(StatusCode::OutOfRange, {"(2, 3)"}, [&] { a.at(2) = 0; });
    check_error(StatusCode::InvalidType, {"float64", "uint8"}, [&] { a /= 2; });
    check_error(StatusCode::InvalidType, {"float64", "uint8"}, [&] { a.at(0) *= 0.5; });
    check(a, counting(uint8, {2, 3}));
}

/// Checks that the step allocates and transfers far less than a matrix of 1 MiB, in few launches.
void check_cheap(const Session& session, const std::function<void()>& step,
                 Location location = Location::current()) {
    const Stats before = session.stats();
    step();
    const Stats after = session.stats();
    INFO("line " << location.line());
    CHECK(after.bytes_allocated - before.bytes_allocated < 64 * 1024);
    CHECK(after.bytes_transferred - before.bytes_transferred < 16 * 1024);
    CHECK(after.launches - before.launches <= 12);
}

TEST_CASE("a small indexed read or write of a large array costs the slice", "[writing][sampled]") {
    const Session session = strict_session();
    const Session::Scope scope(session);
    const Array rows = asarray({3, 500, 7});
    const Array columns = asarray({1, 2, -1});
    const Array mask = eval(arange(512) == 9);
    for (const bool transposed : thinned<bool>({false, true}, "cost")) {
        INFO("transposed: " << transposed);
        Array a = asarray(std::vector<float>(512 * 512, 1), {512, 512});
        if (transposed) a = transpose(a);
        const auto check_picked = [&](Number expected) {
            check(a(rows, columns), filled(float32, 3, expected));
        };
        check_cheap(session, [&] { check_picked(1); });
        check_cheap(session, [&] { check(transpose(a)(columns, rows), filled(float32, 3, 1)); });
        check_cheap(session, [&] { check(take(a, rows, 1), filled(float32, {512, 3}, 1)); });
        check_cheap(session, [&] {
            a.at(rows, columns) = 2;
            check_picked(2);
        });
        check_cheap(session, [&] {
            a.at(rows, columns).add(a(rows, columns));
            check_picked(4);
        });
        check_cheap(session, [&] {
            a.at(rows) += a(0);
            check_picked(5);
        });
        check_cheap(session, [&] {
            a.at(mask) = a(1) * 6;
            check(a(9), filled(float32, 512, 6));
        });
        check_cheap(session, [&] {
            const Array row = a(9);
            const Array corner = a(9, 0);
            a.at(9) = row + corner;
            check(a(9), filled(float32, 512, 12));
            check(row, filled(float32, 512, 6));
            check(corner, {float32, {}, {6}});
        });
    }
}

// Two unblocked Cholesky factorisations of the leading n by n elements, into their lower triangle.

void factor_by_columns(Array& a, std::int64_t n) {
    for (std::int64_t j = 0; j < n; ++j) {
        const Slice below = slice(j + 1, n);
        const Array row = a(j, slice(j));
        const Array pivot = sqrt(a(j, j) - sum(row * row));
        a.at(j, j) = pivot;
        a.at(below, j) = (a(below, j) - sum(a(below, slice(j)) * row, 1)) / pivot;
    }
}

void factor_by_updates(Array& a, std::int64_t n) {
    for (std::int64_t j = 0; j < n; ++j) {
        const Slice below = slice(j + 1, n);
        a.at(j, j) = sqrt(a(j, j));
        const Array pivot = a(j, j);
        a.at(below, j) /= pivot;
        const Array column = a(below, j);
        a.at(below, below) -= column(slice(), newaxis) * column;
    }
}

/// Factors the corner of a `size` by `size` matrix, and gives how far the memory in use grew, as a
/// part of that matrix. The factor holds small integers, so nothing is rounded.
double growth_in_factoring(void (*factor)(Array&, std::int64_t), std::int64_t n,
                           std::int64_t size) {
    Random random(5);
    Table lower = random_table(random, float64, {n, n}, Values::Small);
    std::vector<double> product(size * size);
    for (std::int64_t i = 0; i < n; ++i) {
        for (std::int64_t j = i; j < n; ++j) lower.values[i * n + j] = i == j ? 2 : 0;
        for (std::int64_t j = 0; j <= i; ++j) {
            Number total = 0;
            for (std::int64_t k = 0; k <= j; ++k) {
                total += lower.values[i * n + k] * lower.values[j * n + k];
            }
            product[i * size + j] = product[j * size + i] = static_cast<double>(total);
        }
    }
    const Session session = strict_session();
    Array a = asarray(product, {size, size}, session);
    session.reset_peak_bytes();
    const std::int64_t before = session.stats().bytes_in_use;
    factor(a, n);
    eval(a);
    const std::int64_t growth = session.stats().peak_bytes - before;
    check(tril(a(slice(n), slice(n))), lower, {}, {.any_zero = true});
    return static_cast<double>(growth) / static_cast<double>(product.size() * sizeof(double));
}

TEST_CASE("a Cholesky factorisation of a corner does not copy the matrix", "[writing]") {
    CHECK(growth_in_factoring(factor_by_columns, 7, 256) < 0.25);
    CHECK(growth_in_factoring(factor_by_updates, 7, 256) < 0.25);
}

TEST_CASE("a Cholesky factorisation written with at makes no full copy",
          "[writing][large][sampled]") {
    if (is_sampling()) KEEL_SKIP("the factorisation of a corner runs the same kernels");
    CHECK(growth_in_factoring(factor_by_columns, 96, 96) < 0.5);
    CHECK(growth_in_factoring(factor_by_updates, 96, 96) < 0.5);
}

}  // namespace
}  // namespace keel::reference
