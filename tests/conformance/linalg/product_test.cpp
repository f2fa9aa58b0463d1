#include "conformance/linalg/plain_matrix.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <map>
#include <utility>

// The elements are small whole numbers, so sums are exact in any order.

namespace keel::reference {
namespace {

constexpr Tolerance exact{.any_zero = true};

using Point = std::map<char, std::int64_t>;

std::int64_t position_of(std::string_view letters, const Shape& shape, const Point& point) {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        position = position * shape[axis] + point.at(letters[axis]) % shape[axis];
    }
    return position;
}

// One loop over every letter. The subscripts name each axis, and the result.
Table plain_einsum(std::string_view subscripts, const std::vector<Table>& operands) {
    std::vector<std::string_view> inputs;
    std::vector<DType> dtypes;
    Point sizes;
    for (const Table& x : operands) {
        inputs.push_back(subscripts.substr(0, x.shape.size()));
        dtypes.push_back(x.dtype);
        for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
            std::int64_t& size = sizes.try_emplace(subscripts[axis], 1).first->second;
            if (size == 1) size = x.shape[axis];
        }
        subscripts.remove_prefix(x.shape.size() + 1);
    }
    const std::string_view output = subscripts.substr(1);
    Shape shape;
    for (const char letter : output) shape.push_back(sizes[letter]);
    std::int64_t points = 1;
    for (const auto& [letter, size] : sizes) points *= size;

    std::vector<Wide> totals(count(shape));
    Point point;
    for (std::int64_t index = 0; index < points; ++index) {
        std::int64_t rest = index;
        for (const auto& [letter, size] : sizes)
            point[letter] = std::exchange(rest, rest / size) % size;
        Wide term = 1;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            term *= element(operands[i], position_of(inputs[i], operands[i].shape, point));
        }
        totals[position_of(output, shape, point)] += term;
    }
    return table_of(promote(dtypes), shape, totals);
}

using Operands = std::vector<Array>;

struct Product {
    std::string_view meaning;
    std::vector<Shape> shapes;
    std::function<Array(const Operands&)> call;
    bool conjugates_first = false;
};

void check_product(const Product& product, const std::vector<DType>& dtypes,
                   Layout layout = Layout::Dense) {
    Random random(11);
    Operands arrays;
    std::vector<Table> tables;
    std::string context = words(product.meaning, name(layout));
    for (const Shape& shape : product.shapes) {
        const DType dtype = dtypes[arrays.size() % dtypes.size()];
        Twin x = sample(random, dtype, shape, Values::Small, layout);
        arrays.push_back(x.actual);
        tables.push_back(std::move(x.expected));
        context += words(dtype, shape);
    }
    if (product.conjugates_first) {
        for (Number& part : tables.front().imaginary) part = -part;
    }
    check(product.call(arrays), plain_einsum(product.meaning, tables), context, exact);
}

// The first is also checked in each layout, and with mixed dtypes.
void check_products(const std::vector<Product>& products, std::string_view salt) {
    for (const DType dtype : sampled(every_dtype, salt)) {
        for (const Product& product : products) {
            check_product(product, {dtype});
            if (is_sampling()) break;
        }
    }
    for (const Product& product : products) check_product(product, {float32});
    for (const Layout layout : all_layouts) {
        if (is_sampling() && layout != Layout::Reversed) continue;
        check_product(products.front(), {float32}, layout);
    }
    check_product(products.front(), {int8, uint8});
    if (is_sampling()) return;
    check_product(products.front(), {float16, bfloat16});
    check_product(products.front(), {complex64, float64});
    check_product(products.front(), {bool_, int32});
}

Product summation(std::string_view subscripts, std::string_view meaning,
                  std::vector<Shape> shapes) {
    return {meaning, std::move(shapes), [=](const Operands& x) { return einsum(subscripts, x); }};
}

Product summation(std::string_view subscripts, std::vector<Shape> shapes) {
    return summation(subscripts, subscripts, std::move(shapes));
}

TEST_CASE("dot sums over the last axis and the last but one", "[products][sampled]") {
    const auto call = [](const Operands& x) { return dot(x[0], x[1]); };
    check_products({{"aik,bkj->aibj", {{2, 3, 5}, {3, 5, 2}}, call},
                    {"k,k->", {{7}, {7}}, call},
                    {"ik,k->i", {{3, 5}, {5}}, call},
                    {"k,bkj->bj", {{5}, {2, 5, 3}}, call},
                    {",ij->ij", {{}, {2, 3}}, call},
                    {"ik,kj->ij", {{2, 0}, {0, 3}}, call},
                    {"ik,kj->ij", {{0, 2}, {2, 3}}, call}},
                   "dot");
}

TEST_CASE("vecdot conjugates its first operand, and broadcasts the other axes",
          "[products][sampled]") {
    const auto along = [](int axis) {
        return [=](const Operands& x) { return linalg::vecdot(x[0], x[1], axis); };
    };
    const std::vector<Product> products{{"abk,bk->ab", {{2, 1, 5}, {3, 5}}, along(-1), true},
                                        {"akb,kb->ab", {{2, 5, 3}, {5, 3}}, along(-2), true},
                                        {"ka,k->a", {{5, 2}, {5}}, along(0), true},
                                        {"ak,k->a", {{2, 0}, {0}}, along(-1), true}};
    check_products(products, "vecdot");
    check_product(products.front(), {complex64});
}

TEST_CASE("tensordot sums over a count of axes, or over pairs of them", "[products][sampled]") {
    const auto last = [](int n) {
        return [=](const Operands& x) { return tensordot(x[0], x[1], n); };
    };
    const auto pairs = [](const Dims& a, const Dims& b) {
        return [=](const Operands& x) { return tensordot(x[0], x[1], a, b); };
    };
    check_products({{"kil,ljk->ij", {{2, 3, 5}, {5, 4, 2}}, pairs({-1, 0}, {0, 2})},
                    {"ikl,klj->ij",
                     {{3, 2, 5}, {2, 5, 4}},
                     [](const Operands& x) { return tensordot(x[0], x[1]); }},
                    {"ik,kj->ij", {{3, 2}, {2, 3}}, last(1)},
                    {"kl,kl->", {{3, 2}, {3, 2}}, last(2)},
                    {"ij,k->ijk", {{3, 2}, {2}}, last(0)},
                    {",->", {{}, {}}, pairs({}, {})},
                    {"ik,jk->ij", {{3, 0}, {2, 0}}, pairs({1}, {1})}},
                   "tensordot");
}

TEST_CASE("outer multiplies each element by each, and conjugates none", "[linalg][sampled]") {
    const auto call = [](const Operands& x) { return linalg::outer(x[0], x[1]); };
    check_products({{"i,j->ij", {{3}, {5}}, call},
                    {"i,j->ij", {{1}, {1}}, call},
                    {"i,j->ij", {{0}, {2}}, call}},
                   "outer");
}

TEST_CASE("einsum sums over the letters that the result lacks", "[products][sampled]") {
    check_products(
        {summation("bij,bjk->kbi", {{2, 3, 5}, {2, 5, 4}}), summation("ij->ji", {{2, 3}}),
         summation("ijk->j", {{2, 3, 4}}), summation("ij,ij->i", {{3, 4}, {3, 4}}),
         summation("ij,ji->ij", {{3, 4}, {4, 3}}), summation("ia,jb->ji", {{2, 3}, {4, 2}}),
         summation("ij,jk,kl,l->i", {{3, 2}, {2, 4}, {4, 3}, {3}}),
         summation("ia,ja,ka->ijk", {{2, 3}, {3, 3}, {2, 3}}), summation(",i,->i", {{}, {3}, {}}),
         summation("ij,jk->ik", {{2, 0}, {0, 3}}), summation("ij,j->i", {{0, 2}, {2}})},
        "einsum");
}

TEST_CASE("einsum takes diagonals, an ellipsis, axes of size 1 and an implicit result",
          "[products]") {
    for (const Product& product :
         {summation("ii->i", {{3, 3}}), summation("ii", "ii->", {{3, 3}}),
          summation("iji,jj->i", {{3, 2, 3}, {2, 2}}), summation("ba", "ba->ab", {{2, 3}}),
          summation("aB", "aB->Ba", {{2, 3}}),
          summation(" kj , ji ", "kj,ji->ik", {{2, 3}, {3, 4}}), summation("", "->", {Shape()}),
          summation("i...->...", "iab->ab", {{2, 3, 4}}),
          summation("i...j", "iaj->aij", {{2, 3, 4}}), summation("...ij->ji", "ij->ji", {{2, 3}}),
          summation("...ij,j...->i...", "abij,jb->iab", {{2, 1, 3, 4}, {4, 5}}),
          summation("ij,jk->ik", {{2, 1}, {3, 4}}), summation("ij,ij->ji", {{1, 3}, {2, 1}}),
          summation("ij,jk->ik", {{1, 1}, {1, 1}}), summation("i,i->i", {{1}, {0}})}) {
        check_product(product, {float32});
    }
    const Array x = asarray({{1.0f, 2.0f}, {3.0f, 4.0f}});
    check(einsum("ij,jk", x, x), {float32, {2, 2}, {7, 10, 15, 22}});
}

TEST_CASE("products of halves are summed in float32", "[products]") {
    const Array x = upload({float16, {3}, {2048, 1, 1}});
    const Array small = upload({float16, {3}, {0x1p-12, 0, 0}});
    check(vecdot(x, ones_like(x)), {float16, {}, {2050}});
    check(einsum("i,i,j->", x, x, small), {float16, {}, {1024}});
}

TEST_CASE("einsum contracts in an order that keeps its intermediates small", "[products]") {
    const std::int64_t n = 200;
    const Session session = strict_session();
    const Array tall = eval(ones({n, 2}, float32, session));
    const Array wide = eval(ones({2, n}, float32, session));
    const std::vector<std::pair<std::string_view, Operands>> chains{
        {"ij,jk,kl->il", {tall, wide, tall}},
        {"kl,ij,jk->il", {tall, tall, wide}},
        {"jk,ij,kl->il", {wide, tall, tall}}};
    for (const auto& [subscripts, operands] : chains) {
        const std::int64_t before = session.stats().bytes_allocated;
        check(einsum(subscripts, operands), filled(float32, {n, 2}, 2 * n));
        // From the left, the first of them would make n × n floats.
        CHECK(session.stats().bytes_allocated - before < n * n);
    }
}

TEST_CASE("einsum crosses the tiles of a matrix product", "[products][large]") {
    check_product(summation("bik,jkb->jbi", {{2, 67, 19}, {35, 19, 2}}), {float32});
}

Table plain_cross(const Table& a, const Table& b) {
    const Shape shape = broadcast_shapes(a.shape, b.shape);
    const Table u = broadcast_to(a, shape);
    const Table v = broadcast_to(b, shape);
    std::vector<Wide> values(count(shape));
    for (std::int64_t i = 0; i < count(shape); ++i) {
        const std::int64_t next = i - i % 3 + (i + 1) % 3;
        const std::int64_t last = i - i % 3 + (i + 2) % 3;
        values[i] = element(u, next) * element(v, last) - element(u, last) * element(v, next);
    }
    return table_of(promote({a.dtype, b.dtype}), shape, values);
}

TEST_CASE("cross works along any axis of size 3, and broadcasts the others", "[linalg][sampled]") {
    Random random(2);
    const auto check_cross = [&](DType dtype, const Shape& first, const Shape& second,
                                 Layout layout) {
        const Twin a = sample(random, dtype, first, Values::Small, layout);
        const Twin b = sample(random, dtype, second, Values::Small);
        check(linalg::cross(a.actual, b.actual), plain_cross(a.expected, b.expected),
              words(dtype, first, name(layout)), exact);
    };
    for (const DType dtype : sampled(std::span(every_dtype).subspan(1), "cross")) {
        check_cross(dtype, {2, 1, 3}, {5, 3}, Layout::Dense);
    }
    check_cross(float32, {0, 3}, {3}, Layout::Dense);
    check_cross(float32, {4, 3}, {3}, Layout::Stepped);
    check(linalg::cross(asarray({1, 0, 0}), asarray({0, 1, 0})), {int32, {3}, {0, 0, 1}});
    check(linalg::cross(asarray({{1, 0}, {0, 2}, {0, 0}}), asarray({0, 0, 1}), 0),
          {int32, {3, 2}, {0, 2, -1, 0, 0, 0}});
}

Table plain_diagonal(const Table& x, std::int64_t offset) {
    const Shape stack = Case{x.dtype, x.shape}.stack();
    const std::int64_t rows = x.shape[-2];
    const std::int64_t columns = x.shape[-1];
    std::vector<std::int64_t> places;
    for (std::int64_t i = 0; i < rows * columns; ++i) {
        if (i % columns - i / columns == offset) places.push_back(i);
    }
    Table positions{int64, with_axes(stack, {places.size()})};
    for (std::int64_t matrix = 0; matrix < count(stack); ++matrix) {
        for (const std::int64_t i : places) positions.values.push_back(matrix * rows * columns + i);
    }
    return picked(x, positions);
}

DType sum_dtype_of(DType dtype) {
    if (kind(dtype) >= Kind::Float) return dtype;
    return kind(dtype) == Kind::Unsigned ? uint64 : int64;
}

TEST_CASE("diagonal and trace take any offset", "[linalg][sampled]") {
    Random random(4);
    for (const Case& c : cases({{2, 3, 5}, {2, 4, 2}, {2, 1, 1}, {2, 0, 3}, {0, 2, 2}}, "trace")) {
        const Twin x = sample(random, c.dtype, c.shape, Values::Small, c.layout);
        for (const std::int64_t offset : Dims{0, 1, -1, 4, -3, 5, INT64_MAX, INT64_MIN}) {
            const Table elements = plain_diagonal(x.expected, offset);
            const std::string context = words(c.text(), offset);
            check(linalg::diagonal(x.actual, {.offset = offset}), elements, context);
            check(linalg::trace(x.actual, {.offset = offset}),
                  plain_einsum("ak->a", {astype(elements, sum_dtype_of(c.dtype))}), context, exact);
        }
    }
    const Array bytes = upload({int8, {2, 2}, {100, 1, 2, 100}});
    check(linalg::trace(bytes), {int64, {}, {200}});
    check(linalg::trace(bytes, {.dtype = int8}), {int8, {}, {-56}});
}

TEST_CASE("a diagonal is a view", "[linalg]") {
    const Array x = upload(counting(float32, {3, 3}));
    const std::int64_t before = x.session().stats().launches;
    const Array total = sum(linalg::diagonal(x));
    CHECK(total.item<float>() == 12);
    CHECK(x.session().stats().launches - before == 1);
}

TEST_CASE("matrix_power multiplies a matrix by itself, on the device", "[linalg][sampled]") {
    Random random(6);
    for (const Case& c : cases({{2, 3, 3}, {1, 1}, {2, 0, 0}, {0, 2, 2}}, "matrix_power")) {
        const Twin x = sample(random, c.dtype, c.shape, Values::Small, c.layout);
        for (const int n : {0, 1, 2, 3, 4}) {
            std::vector<Wide> values;
            for (std::int64_t place = 0; place < count(c.stack()); ++place) {
                Plain power = identity(c.shape[-1]);
                for (int i = 0; i < n; ++i) power = product(power, matrix_at(x.expected, place));
                values.insert(values.end(), power.values.begin(), power.values.end());
            }
            check(linalg::matrix_power(x.actual, n), table_of(c.dtype, c.shape, values),
                  words(c.text(), n), exact);
        }
    }
    check(linalg::matrix_power(upload({int64, {2, 2}, {1, 1, 1, 0}}), 90),
          {int64,
           {2, 2},
           {4660046610375530309.0L, 2880067194370816120.0L, 2880067194370816120.0L,
            1779979416004714189.0L}});
}

void refused(const std::vector<std::string_view>& parts, const std::function<void()>& call,
             StatusCode code = StatusCode::InvalidArgument) {
    check_error(code, parts, call);
}

TEST_CASE("products refuse bad arguments in their own names", "[products]") {
    const Array a = ones({2, 3});
    const Array b = ones({4, 3});
    refused({"dot: ", "(2, 3) and (4, 3)", "3 != 4"}, [&] { dot(a, b); });
    refused({"dot: "}, [&] { dot(a, Array()); });
    refused({"vecdot: ", "3 != 1"}, [&] { vecdot(a, ones({2, 1})); });
    refused({"vecdot: ", "broadcast"}, [&] { vecdot(a, b); });
    refused({"vecdot: ", "axis -2", "(3,)"}, [&] { vecdot(a, ones({3}), -2); }, invalid_axis);
    refused({"tensordot: ", "2 != 4"}, [&] { tensordot(a, b); });
    refused({"tensordot: ", "is 3", "0 to 2"}, [&] { tensordot(a, b, 3); }, StatusCode::OutOfRange);
    refused({"tensordot: ", "is -1"}, [&] { tensordot(a, b, -1); }, StatusCode::OutOfRange);
    refused({"tensordot: ", "axis 2"}, [&] { tensordot(a, b, {2}, {1}); }, invalid_axis);
    refused({"tensordot: ", "(0, 1) and (1,)"}, [&] { tensordot(a, b, {0, 1}, {1}); });
    refused({"tensordot: ", "repeated"}, [&] { tensordot(a, a, {1, -1}, {0, 1}); });
    const Array deep = ones(Shape::filled(17, 1));
    refused({"tensordot: ", "34 axes"}, [&] { tensordot(deep, deep, 0); });
    refused({"outer: ", "(2, 3)", "one axis"}, [&] { linalg::outer(a, ones({2})); });
    refused({"cross: ", "size 2", "must have 3"}, [&] { linalg::cross(a, a, 0); });
    refused({"cross: ", "broadcast"}, [&] { linalg::cross(a, b); });
    refused({"cross: ", "bool"}, [&] { linalg::cross(a > 0, a > 0); }, StatusCode::InvalidType);
    refused({"diagonal: ", "(3,)"}, [] { linalg::diagonal(ones({3})); });
    refused({"trace: ", "(3,)"}, [] { linalg::trace(ones({3})); });
    refused(
        {"trace: ", "complex64", "float32"},
        [] { linalg::trace(ones({2, 2}, complex64), {.dtype = float32}); },
        StatusCode::InvalidType);
    refused({"matrix_power: ", "square"}, [&] { linalg::matrix_power(a, 0); });
}

TEST_CASE("einsum says what is wrong with its subscripts", "[products]") {
    const Array a = ones({2, 3});
    const std::vector<std::pair<std::string_view, std::string_view>> faults{
        {"ij", "for 1 operand, not 2"},
        {"ij,jk,kl", "for 3 operands, not 2"},
        {"i,jk", "1 axis of operand 0, which has shape (2, 3)"},
        {"ij,i...jk", "3 axes of operand 1"},
        {"ij,jk", "'j' size 3, but size 2 in operand 1"},
        {"i...,...j", "an axis of ... size 3, but size 2"},
        {"ii,jk", "repeat 'i' over axes of different sizes"},
        {"ij,ij->ii", "repeat 'i' in the result"},
        {"ij,ij->k", "'k' in the result but in no operand"},
        {"i...,i...->i", "need ... in the result"},
        {"i1,ij", "\"1\""},
        {"i..,ij", "\"..\""},
        {"......,ij", "one ..."},
        {"ij,ij->i,j", "\",j\""},
        {"ij,ij->i->j", "\"->j\""}};
    for (const auto& fault : faults) {
        refused({"einsum: ", fault.first, fault.second}, [&] { einsum(fault.first, a, a); });
    }
    refused({"einsum: ", "not 0"}, [] { einsum("", Operands()); });
    refused({"einsum: "}, [&] { einsum("ij,ij", a, Array()); });
}

}  // namespace
}  // namespace keel::reference
