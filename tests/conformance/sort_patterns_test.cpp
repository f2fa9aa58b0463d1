#include "conformance/reference/checks.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

// Sorts of keys that are arranged to meet each way in which the CPU divides them. They are
// here because this suite runs once for each instruction set.

namespace keel::reference {
namespace {

using Bits = std::uint64_t;

struct Pattern {
    std::string_view name;
    Bits (*at)(Bits place, Bits noise);
};

const std::vector<Pattern>& patterns() {
    static const std::vector<Pattern> all{
        {"random", [](Bits, Bits noise) { return noise; }},
        {"rising", [](Bits place, Bits) { return place; }},
        {"falling", [](Bits place, Bits) { return ~place; }},
        {"falling in ties", [](Bits place, Bits) { return ~(place / 3); }},
        {"nearly rising", [](Bits place, Bits noise) { return place + noise % 5; }},
        {"saw", [](Bits place, Bits) { return (place % 64) << 20; }},
        {"the same", [](Bits, Bits) { return ~Bits{0}; }},
        {"both ends", [](Bits, Bits noise) { return 0 - noise % 2; }},
        {"few labels", [](Bits, Bits noise) { return 1000 + noise % 7; }},
        {"2048 labels", [](Bits, Bits noise) { return noise % 2048; }},
        {"2049 labels", [](Bits, Bits noise) { return noise % 2049; }},
        {"mostly least", [](Bits, Bits noise) { return noise % 37 == 0 ? noise : 0; }},
        {"mostly greatest", [](Bits, Bits noise) { return noise % 37 == 0 ? noise : ~Bits{0}; }},
        {"powers of two", [](Bits, Bits noise) { return Bits{1} << (noise % 64); }},
        {"one outlier", [](Bits place, Bits noise) { return place == 7 ? ~Bits{0} : noise % 999; }},
        {"clusters", [](Bits, Bits noise) { return noise & 0xE000'0000'0000'003F; }},
    };
    return all;
}

template <typename Key>
void check_rows(const Pattern& pattern, std::int64_t rows, std::int64_t length,
                const Session& session) {
    Random random(length);
    std::vector<Key> keys(rows * length);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = pattern.at(i % length, random.bits());
    std::vector<std::int64_t> order(keys.size());
    std::vector<Key> sorted(keys.size());
    for (std::int64_t start = 0; start < rows * length; start += length) {
        std::vector<std::pair<Key, std::int64_t>> row(length);
        for (std::int64_t i = 0; i < length; ++i) row[i] = {keys[start + i], i};
        std::ranges::sort(row);
        for (std::int64_t i = 0; i < length; ++i)
            std::tie(sorted[start + i], order[start + i]) = row[i];
    }

    const Array x = asarray(keys, {rows, length}, session);
    const Array columns = eval(matrix_transpose(x) + 0);
    std::string problem;
    if (sort(x).to_vector<Key>() != sorted) problem += "sort ";
    if (argsort(x).to_vector<std::int64_t>() != order) problem += "argsort ";
    if (matrix_transpose(sort(columns, 0)).to_vector<Key>() != sorted) problem += "sort down ";
    if (matrix_transpose(argsort(columns, 0)).to_vector<std::int64_t>() != order) {
        problem += "argsort down ";
    }
    check_no_problem(problem, words(pattern.name, dtype_of<Key>, rows, "rows of", length));
}

void check_patterns(std::int64_t rows, std::int64_t length, const Session& session) {
    for (const Pattern& pattern : thinned(patterns(), words(length))) {
        check_rows<std::uint32_t>(pattern, rows, length, session);
        check_rows<std::uint64_t>(pattern, rows, length, session);
    }
}

TEST_CASE("the CPU sorts every length of a few vectors", "[sorting][large][sampled]") {
    const Session session({.device = "cpu"});
    for (std::int64_t length = 2; length <= 530; length += is_sampling() ? 257 : 1) {
        check_rows<std::uint32_t>(patterns().front(), 2, length, session);
        check_rows<std::uint64_t>(patterns().front(), 2, length, session);
    }
}

TEST_CASE("the CPU sorts any pattern in many short rows", "[sorting][large][sampled]") {
    const Session session({.device = "cpu", .threads = 2});
    for (const int length : thinned<int>({3, 16, 100, 257, 1000}, "short rows")) {
        check_patterns(17 + 5000 / length, length, session);
    }
}

TEST_CASE("the CPU sorts any pattern in long rows", "[sorting][large][sampled]") {
    struct Use {
        int threads;
        std::int64_t rows;
        std::int64_t length;
    };
    const std::vector<Use> uses{{2, 1, 32'767}, {2, 1, 32'768}, {3, 2, 33'001}, {7, 1, 50'003}};
    for (const auto& [threads, rows, length] : thinned(uses, "long rows")) {
        check_patterns(rows, length, Session({.device = "cpu", .threads = threads}));
    }
}

}  // namespace
}  // namespace keel::reference
