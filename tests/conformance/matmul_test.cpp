#include "conformance/reference/checks.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Most floats here are small whole numbers, whose sums are exact in any order, so that a single
// missing or repeated term shows.

namespace keel::reference {
namespace {

constexpr std::array working_dtypes{float32, float64, uint32, uint64};

Shape joined(Shape batch, std::int64_t rows, std::int64_t columns) {
    batch.push_back(rows);
    batch.push_back(columns);
    return batch;
}

Shape batch_of(Shape shape) {
    shape.pop_back();
    shape.pop_back();
    return shape;
}

/// `a @ b` for whole numbers, with at least two axes each.
Table plain_product(const Table& a, const Table& b) {
    const DType dtype = promote({a.dtype, b.dtype});
    const Shape batch = broadcast_shapes(batch_of(a.shape), batch_of(b.shape));
    const std::int64_t m = a.shape[a.shape.size() - 2];
    const std::int64_t n = b.shape.back();
    const std::int64_t depth = a.shape.back();
    const auto integers = [](const Table& x, const Shape& shape) {
        std::vector<std::uint64_t> bits;
        for (const Number value : broadcast_to(x, shape).values) bits.push_back(to_bits(value));
        return bits;
    };
    const std::vector<std::uint64_t> left = integers(a, joined(batch, m, depth));
    const std::vector<std::uint64_t> right = integers(b, joined(batch, depth, n));

    Table product{dtype, joined(batch, m, n), {}};
    for (std::int64_t row = 0; row < count(batch) * m; ++row) {
        std::vector<std::uint64_t> sums(n);
        for (std::int64_t k = 0; k < depth; ++k) {
            const std::uint64_t factor = left[row * depth + k];
            const std::uint64_t* terms = right.data() + (row / m * depth + k) * n;
            for (std::int64_t j = 0; j < n; ++j) sums[j] += factor * terms[j];
        }
        for (const std::uint64_t sum : sums) {
            const std::uint64_t bits = dtype == bool_ && sum != 0 ? 1 : sum;
            product.values.push_back(from_bits(bits, is_float(dtype) ? int64 : dtype));
        }
    }
    return product;
}

/// Integers of every size, so that their products wrap.
Values exact_values(DType dtype) {
    return is_float(dtype) ? Values::Small : Values::Spread;
}

void check_product(const Twin& a, const Twin& b, const std::string& context = {}) {
    check(matmul(a.actual, b.actual), plain_product(a.expected, b.expected),
          words(a.expected.dtype, a.expected.shape, "@", b.expected.dtype, b.expected.shape,
                context));
}

struct Sizes {
    std::int64_t m;
    std::int64_t n;
    std::int64_t k;
    Shape batch{};
};

/// The table's matrices as Keel reads them in place: row-major, and column-major.
std::array<Array, 2> both_orders(const Table& table, OptionalSession session = {}) {
    Dims axes = all_axes(table.shape.size());
    std::swap(axes[axes.size() - 2], axes.back());
    return {upload(table, session), matrix_transpose(upload(permute_dims(table, axes), session))};
}

void check_all_orders(Random& random, DType dtype, const Sizes& sizes) {
    const Values values = exact_values(dtype);
    const Table a = random_table(random, dtype, joined(sizes.batch, sizes.m, sizes.k), values);
    const Table b = random_table(random, dtype, joined(sizes.batch, sizes.k, sizes.n), values);
    const Table expected = plain_product(a, b);
    const std::array lefts = both_orders(a);
    const std::array rights = both_orders(b);
    for (const int i : {0, 1}) {
        for (const int j : {0, 1}) {
            check(matmul(lefts[i], rights[j]), expected,
                  words(dtype, a.shape, "@", b.shape, "transposed:", i, j));
        }
    }
}

void check_all_sizes(const std::vector<Sizes>& list) {
    Random random(1);
    for (const DType dtype : working_dtypes) {
        for (const Sizes& sizes : list) check_all_orders(random, dtype, sizes);
    }
}

/// With every digit in use, any change in the order of the additions would show.
void check_same_bits_for_any_threads(DType dtype, const Sizes& sizes) {
    Random random(2);
    const Table a =
        random_table(random, dtype, joined(sizes.batch, sizes.m, sizes.k), Values::Spread);
    const Table b =
        random_table(random, dtype, joined(sizes.batch, sizes.k, sizes.n), Values::Spread);
    std::vector<Table> expected;
    for (const int threads : {1, 2, 5, 24}) {
        const Session session = strict_session(threads);
        const std::array lefts = both_orders(a, session);
        const std::array rights = both_orders(b, session);
        for (std::size_t order = 0; order < 4; ++order) {
            const Array product = matmul(lefts[order / 2], rights[order % 2]);
            if (threads == 1) {
                expected.push_back(download(product));
            } else {
                check(product, expected[order],
                      words(dtype, a.shape, "@", b.shape, "order", order, "threads", threads));
            }
        }
    }
}

TEST_CASE("matmul gives the textbook product", "[matmul][quick]") {
    const Array a = asarray({{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}});
    const Array b = asarray({{7.0, 8.0}, {9.0, 10.0}, {11.0, 12.0}});
    check(matmul(a, b), {float64, {2, 2}, {58, 64, 139, 154}});
}

TEST_CASE("matmul takes every dtype, and integers wrap", "[matmul][quick]") {
    Random random(3);
    for (const DType dtype : all_dtypes) {
        for (const Sizes& sizes : {Sizes{7, 19, 5}, Sizes{5, 1, 37}, Sizes{1, 70, 11}}) {
            check_all_orders(random, dtype, sizes);
        }
    }
}

TEST_CASE("a product of bools is true for any number of true terms", "[matmul]") {
    for (const std::int64_t depth : {1, 2, 256, 65536}) {
        check(matmul(ones({1, depth}, bool_), ones({depth, 2}, bool_)), filled(bool_, {1, 2}, 1));
    }
    check(matmul(asarray({true, false}), asarray({false, true})), filled(bool_, {}, 0));
}

TEST_CASE("matmul promotes its operands as arithmetic does", "[matmul]") {
    Random random(4);
    for (const DType left : all_dtypes) {
        for (const DType right : all_dtypes) {
            // A float cannot hold the sums of large integers exactly.
            const auto operand = [&](DType dtype, const Shape& shape) {
                Table table = random_table(random, int8, shape, Values::Small);
                if (kind(dtype) < Kind::Signed) {
                    for (Number& value : table.values) value = std::abs(value);
                }
                return twin(astype(table, dtype));
            };
            const Twin a = operand(left, {3, 4});
            check_product(a, operand(right, {4, 2}));
        }
    }
}

TEST_CASE("a 1-D operand of matmul is a row on the left and a column on the right",
          "[matmul][quick]") {
    Random random(5);
    const Twin vector = sample(random, float32, {5}, Values::Small);
    const Table row = reshape(vector.expected, {1, 5});
    const Table column = reshape(vector.expected, {5, 1});
    const Twin stack = sample(random, float32, {2, 5, 5}, Values::Small);
    const Table matrix = at(stack.expected, {1});

    check(matmul(vector.actual, vector.actual), reshape(plain_product(row, column), {}));
    check(matmul(vector.actual, stack.actual(1)), reshape(plain_product(row, matrix), {5}));
    check(matmul(stack.actual(1), vector.actual), reshape(plain_product(matrix, column), {5}));
    check(matmul(vector.actual, stack.actual), reshape(plain_product(row, stack.expected), {2, 5}));
    check(matmul(stack.actual, vector.actual),
          reshape(plain_product(stack.expected, column), {2, 5}));
}

TEST_CASE("matmul broadcasts its batch axes, however they lie", "[matmul]") {
    Random random(6);
    const std::vector<std::array<Shape, 2>> batches{
        {{{4}, {4}}},       {{{4}, {}}},        {{{}, {4}}},
        {{{1}, {3}}},       {{{2, 3}, {2, 3}}}, {{{2, 1}, {1, 3}}},
        {{{2, 3}, {2, 1}}}, {{{3}, {2, 1, 1}}}, {{{2, 1, 2, 1, 2, 2}, {2, 2, 1, 1, 2}}}};
    for (const auto& [left, right] : batches) {
        for (const Sizes& sizes :
             {Sizes{3, 4, 5}, Sizes{1, 3, 2}, Sizes{3, 1, 2}, Sizes{2, 3, 1}}) {
            for (const Layout layout : all_layouts) {
                const Shape a_shape = joined(left, sizes.m, sizes.k);
                const Shape b_shape = joined(right, sizes.k, sizes.n);
                const Twin a = sample(random, float32, a_shape, Values::Small, layout);
                const Twin b = sample(random, float32, b_shape, Values::Small, layout);
                check_product(a, b, words(name(layout)));
                check_product(a, twin(b.expected), words(name(layout), "on the left"));
            }
        }
    }
}

TEST_CASE("matmul follows reversed, stepped and permuted batch axes", "[matmul]") {
    Random random(7);
    const Twin a = sample(random, float64, {4, 4, 3, 5}, Values::Small);
    const Twin b = sample(random, float64, {4, 4, 5, 2}, Values::Small);
    const Twin shared = sample(random, float64, {5, 2}, Values::Small);
    const auto view = [](const Twin& x, const Subscript& subscript) {
        return Twin{x.actual(subscript), at(x.expected, subscript)};
    };
    const Slice reversed = slice({}, {}, -1);
    for (const Subscript& subscript : std::vector<Subscript>{{reversed},
                                                             {slice(), reversed},
                                                             {reversed, reversed},
                                                             {slice(1, {}, 2), slice(1, 4)}}) {
        check_product(view(a, subscript), view(b, subscript));
        check_product(view(a, subscript), shared);
    }
    check_product(view(a, {reversed, reversed, slice(1, 2)}), shared);
    const Dims swapped{1, 0, 2, 3};
    check_product({keel::permute_dims(a.actual, swapped), permute_dims(a.expected, swapped)}, b);
}

TEST_CASE("matmul of views is the same as of copies", "[matmul]") {
    Random random(8);
    for (const Sizes& sizes :
         {Sizes{7, 19, 9}, Sizes{1, 70, 9}, Sizes{33, 1, 21}, Sizes{1, 1, 40}}) {
        for (const Layout left : all_layouts) {
            for (const Layout right : all_layouts) {
                const Twin a = sample(random, float32, {sizes.m, sizes.k}, Values::Small, left);
                const Twin b = sample(random, float32, {sizes.k, sizes.n}, Values::Small, right);
                check_product(a, b, words(name(left), name(right)));
            }
        }
    }
}

TEST_CASE("what lies beside a slice never reaches its product", "[matmul]") {
    Random random(9);
    const auto framed_in_nan = [](const Table& table) {
        Table frame = filled(float32, {table.shape[0] + 2, table.shape[1] + 2}, nan);
        const Subscript inside{slice(1, -1), slice(1, -1)};
        assign(frame, inside, table);
        const std::array orders = both_orders(frame);
        return std::array{orders[0](inside), orders[1](inside)};
    };
    for (const Sizes& sizes :
         {Sizes{7, 19, 21}, Sizes{1, 75, 13}, Sizes{35, 3, 53}, Sizes{9, 1, 19}}) {
        const Table a = random_table(random, float32, {sizes.m, sizes.k}, Values::Small);
        const Table b = random_table(random, float32, {sizes.k, sizes.n}, Values::Small);
        for (const Array& left : framed_in_nan(a)) {
            for (const Array& right : framed_in_nan(b)) {
                check(matmul(left, right), plain_product(a, b), words(a.shape, b.shape));
            }
        }
    }
}

TEST_CASE("infinity and NaN reach exactly the sums that they are in", "[matmul]") {
    Array a = ones({3, 2}, float32);
    a.at(0, 0) = std::numeric_limits<float>::infinity();
    a.at(1, 1) = std::numeric_limits<float>::quiet_NaN();
    const Array b = asarray({{1.0F, 0.0F, -1.0F}, {1.0F, 1.0F, 0.0F}});
    check(matmul(a, b), {float32, {3, 3}, {inf, nan, -inf, nan, nan, nan, 2, 1, -1}});
}

TEST_CASE("matmul with an empty axis gives zeros or nothing", "[matmul][quick]") {
    for (const DType dtype : {float32, int64, bool_}) {
        const auto product = [&](const Shape& a, const Shape& b) {
            return matmul(ones(a, dtype), ones(b, dtype));
        };
        check(product({4, 0}, {0, 4}), filled(dtype, {4, 4}, 0));
        check(product({0}, {0}), filled(dtype, {}, 0));
        check(product({0, 3}, {3, 2}), filled(dtype, {0, 2}, 0));
        check(product({2, 3}, {3, 0}), filled(dtype, {2, 0}, 0));
        check(product({0, 2, 3}, {1, 3, 4}), filled(dtype, {0, 2, 4}, 0));
    }
}

TEST_CASE("matmul into recycled memory that holds NaN gives no NaN", "[matmul]") {
    Random random(10);
    for (const Sizes& sizes :
         {Sizes{20, 20, 20}, Sizes{1, 300, 20}, Sizes{300, 1, 20}, Sizes{9, 9, 600}}) {
        const Twin a = sample(random, float32, {sizes.m, sizes.k}, Values::Small);
        const Twin b = sample(random, float32, {sizes.k, sizes.n}, Values::Small);
        eval(upload(filled(float32, {sizes.m, sizes.n}, nan)));
        check_product(a, b);
    }
}

TEST_CASE("matmul keeps every digit of a float32", "[matmul][quick]") {
    check(matmul(asarray({1024.5F}, {1, 1}), ones({1, 1}, float32)), {float32, {1, 1}, {1024.5}});
    Random random(11);
    const Twin x = sample(random, float32, {20, 20}, Values::NearOne);
    check(matmul(x.actual, eye(20, float32)), x.expected);
}

TEST_CASE("matmul is right at every size of edge", "[matmul][large]") {
    Random random(12);
    for (const DType dtype : working_dtypes) {
        for (std::int64_t m = 1; m <= 7; ++m) {
            for (const std::int64_t n :
                 {2, 3, 4, 7, 8, 12, 15, 16, 17, 24, 31, 32, 40, 48, 63, 64, 65}) {
                check_all_orders(random, dtype, {m, n, 3});
            }
            for (std::int64_t n = 1; n <= 5; ++n) check_all_orders(random, dtype, {m + 4, n, 83});
        }
        for (std::int64_t k = 1; k <= 18; ++k) check_all_orders(random, dtype, {1, 69, k});
    }
}

TEST_CASE("matmul is right for thin, flat and deep shapes", "[matmul][large]") {
    check_all_sizes({{13, 130, 1},
                     {13, 130, 2},
                     {19, 35, 33},
                     {37, 10, 170},
                     {10, 37, 170},
                     {50, 17, 65},
                     {7, 9, 530},
                     {1, 1, 4200},
                     {9, 1, 4200},
                     {3, 2, 300, {5}},
                     {4, 4, 4, {200}},
                     {7, 17, 3, {30}},
                     {1, 1, 20, {70}},
                     {1, 70, 9, {7}},
                     {40, 3, 70, {3}}});
}

/// Sizes that cross the blocks of depth, rows and columns, and are worth several threads.
const std::vector<Sizes>& large_sizes() {
    static const std::vector<Sizes> sizes{
        {203, 531, 541},       // several blocks each way
        {2101, 531, 65},       // more rows than are packed at once
        {530, 70, 300},        // a transposed left operand that is not shared
        {150, 600, 530, {2}},  // large products in a batch
        {70, 90, 100, {7}},    // a batch that does not divide among the threads
        {5, 6, 7, {9000}},     // many small products
        {1003, 10, 1100},      // tall and thin
        {10, 787, 1100},       // flat
        {3, 11003, 41},        // a flat result that outgrows the cache
        {1, 33001, 19},       {1, 1030, 1030},
        {1030, 1, 1030},      {700, 701, 2},  // little more than an outer product
        {1, 1, 300'001},                      // the depth is all there is to share
        {3, 3, 70'001},       {20, 21, 5000, {3}}};
    return sizes;
}

TEST_CASE("matmul is right across its blocks and threads", "[matmul][large]") {
    Random random(13);
    for (const DType dtype : working_dtypes) {
        for (const Sizes& sizes : large_sizes()) check_all_orders(random, dtype, sizes);
    }
}

TEST_CASE("matmul gives the same bits for any number of threads", "[matmul][large]") {
    for (const DType dtype : {float32, float64}) {
        for (const Sizes& sizes : large_sizes()) check_same_bits_for_any_threads(dtype, sizes);
    }
}

TEST_CASE("long float32 sums in matmul stay accurate", "[matmul][large]") {
    // One running sum of these terms would be 4% off.
    constexpr std::int64_t depth = 1 << 22;
    for (const std::int64_t size : {1, 2}) {
        const Array rows = full({size, depth}, 0.1F, float32);
        const Array columns = ones({depth, size}, float32);
        const Table expected = filled(float32, {size, size}, Number{0.1F} * depth);
        check(matmul(rows, columns), expected, words(size), {.epsilons = 64});
    }
}

TEST_CASE("matmul says which shapes it cannot multiply", "[matmul][quick]") {
    const auto check_refusal = [](const Shape& a, const Shape& b, std::string_view message) {
        check_error(StatusCode::InvalidArgument, {message}, [&] { matmul(ones(a), ones(b)); });
    };
    check_refusal({3, 4}, {5, 2}, "matmul: shapes (3, 4) and (5, 2) do not align: 4 != 5");
    check_refusal({3}, {4}, "matmul: shapes (3,) and (4,) do not align: 3 != 4");
    check_refusal({2, 1}, {3, 2}, "matmul: shapes (2, 1) and (3, 2) do not align: 1 != 3");
    check_refusal({2, 3, 4}, {3, 4, 5},
                  "matmul: shapes (2, 3, 4) and (3, 4, 5) have batch axes that do not broadcast");
    check_refusal({}, {3}, "matmul: shapes () and (3,) must each have an axis");
    check_refusal({3}, {}, "matmul: shapes (3,) and () must each have an axis");
}

}  // namespace
}  // namespace keel::reference
