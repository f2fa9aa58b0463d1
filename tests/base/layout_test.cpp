#include "base/layout.hpp"

#include "base/shape_rules.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <random>
#include <vector>

namespace keel {
namespace {

struct Part {
    Shape shape;
    Layout layout;

    // Every position, in row-major order.
    std::vector<std::int64_t> positions() const {
        std::vector<std::int64_t> all{layout.offset};
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            std::vector<std::int64_t> longer;
            for (const std::int64_t start : all) {
                for (std::int64_t i = 0; i < shape[axis]; ++i) {
                    longer.push_back(start + i * layout.strides[axis]);
                }
            }
            all = longer;
        }
        return all;
    }
};

// Any strides that stay within `size` elements.
Part random_part(std::mt19937& random, std::int64_t size) {
    const auto pick = [&](std::int64_t low, std::int64_t high) {
        return std::uniform_int_distribution(low, high)(random);
    };
    while (true) {
        Part part{{}, {{}, pick(0, size - 1)}};
        for (auto rank = pick(0, 3); rank > 0; --rank) {
            part.shape.push_back(pick(1, 4));
            part.layout.strides.push_back(pick(-6, 12));
        }
        const auto [low, high] = std::ranges::minmax(part.positions());
        if (low >= 0 && high < size) return part;
    }
}

TEST_CASE("a composed layout reaches what its two parts reach in turn") {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
    int composed = 0;
    int refused = 0;
    int wrong = 0;
    for (int round = 0; round < 20'000; ++round) {
        const Part inner = random_part(random, 60);
        const Part outer = random_part(random, element_count(inner.shape));
        const std::optional<Layout> both =
            compose(outer.shape, outer.layout, inner.shape, inner.layout);
        ++(both ? composed : refused);
        if (!both) continue;
        const std::vector<std::int64_t> onward = inner.positions();
        std::vector<std::int64_t> expected = outer.positions();
        for (std::int64_t& position : expected) position = onward[position];
        wrong += Part{outer.shape, *both}.positions() == expected ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(composed > 1000);
    CHECK(refused > 100);
}

TEST_CASE("parts that share an element are never said to be disjoint") {
    std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): it must repeat.
    const Shape whole{3, 4, 5};
    int disjoint = 0;
    int wrong = 0;
    for (int round = 0; round < 20'000; ++round) {
        const Part a = random_part(random, 60);
        const Part b = random_part(random, 60);
        if (may_overlap(whole, {a.shape, a.layout}, {b.shape, b.layout})) continue;
        ++disjoint;
        const std::vector<std::int64_t> first = a.positions();
        wrong += std::ranges::find_first_of(first, b.positions()) == first.end() ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(disjoint > 1000);
}

TEST_CASE("dims keep their values as they grow past the inline storage and shrink back") {
    Dims dims;
    for (int i = 0; i < 10; ++i) dims.push_back(i);
    dims[2] = -2;
    const Dims copy = dims;
    while (dims.size() > 4) dims.pop_back();
    CHECK(dims == Dims{0, 1, -2, 3});
    dims = copy;
    CHECK(to_string(dims) == "(0, 1, -2, 3, 4, 5, 6, 7, 8, 9)");
}

}  // namespace
}  // namespace keel
