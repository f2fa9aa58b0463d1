#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "backends/cpu/tiling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

// A stable radix sort of items that have an unsigned `key`. It goes from the most significant digit
// of the range that the keys really span, so it needs few passes however wide they are.

namespace keel::cpu::radix {

/// Up to this many items are sorted by insertion.
inline constexpr std::int64_t few = 24;
inline constexpr int max_digit_bits = 11;

/// For each digit: how many items have it, or where the next of them goes.
using Counts = std::array<std::int64_t, std::size_t{1} << max_digit_bits>;

struct KeyRange {
    std::uint64_t least = UINT64_MAX;
    std::uint64_t greatest = 0;

    template <typename Item>
    static KeyRange of(const Item* items, Interval part) noexcept {
        auto least = items[part.begin].key;
        auto greatest = least;
        for (std::int64_t i = part.begin; i < part.end; ++i) {
            least = std::min(least, items[i].key);
            greatest = std::max(greatest, items[i].key);
        }
        return {least, greatest};
    }
};

/// The leading digit of the keys in a range, with about as many values as there are items.
class Digit {
public:
    Digit(KeyRange range, std::int64_t items) noexcept : least_(range.least) {
        const auto width = [](std::uint64_t n) { return static_cast<int>(std::bit_width(n)); };
        const int bits = std::min(width(static_cast<std::uint64_t>(items)), max_digit_bits);
        shift_ = std::max(width(range.greatest - least_) - bits, 0);
        values_ = of(range.greatest) + 1;
    }

    std::size_t of(std::uint64_t key) const noexcept { return (key - least_) >> shift_; }
    std::size_t values() const noexcept { return values_; }

    template <typename Item>
    void count(const Item* items, Interval part, Counts& counts) const noexcept {
        std::fill_n(counts.begin(), values_, 0);
        for (std::int64_t i = part.begin; i < part.end; ++i) ++counts[of(items[i].key)];
    }

    /// Turns the counts of consecutive parts into their places.
    void place(std::span<Counts> parts) const noexcept {
        std::int64_t next = 0;
        for (std::size_t value = 0; value < values_; ++value) {
            for (Counts& counts : parts) next += std::exchange(counts[value], next);
        }
    }

    template <typename Item>
    void deal(const Item* items, Interval part, Counts& places, Item* to) const noexcept {
        const Digit digit = *this;  // Stores to `places` could otherwise change it.
        for (std::int64_t i = part.begin; i < part.end; ++i) {
            to[places[digit.of(items[i].key)]++] = items[i];
        }
    }

private:
    std::uint64_t least_;
    int shift_;
    std::size_t values_;
};

/// `to` may be `from`.
template <typename Item>
void insert_all(const Item* from, Item* to, std::int64_t count) noexcept {
    for (std::int64_t i = 0; i < count; ++i) {
        const Item item = from[i];
        std::int64_t place = i;
        for (; place > 0 && item.key < to[place - 1].key; --place) to[place] = to[place - 1];
        to[place] = item;
    }
}

/// `spare` has room for as many items. Each level of recursion settles at least five bits.
template <typename Item>
void sort(Item* items, Item* spare, std::int64_t count) noexcept {
    if (count <= few) {
        insert_all(items, items, count);
        return;
    }
    const KeyRange range = KeyRange::of(items, {0, count});
    if (range.least == range.greatest) return;
    const Digit digit(range, count);
    Counts ends;
    digit.count(items, {0, count}, ends);
    digit.place({&ends, 1});
    digit.deal(items, {0, count}, ends, spare);
    std::int64_t begin = 0;
    for (const std::int64_t end : std::span(ends).first(digit.values())) {
        if (end - begin > few) sort(spare + begin, items + begin, end - begin);
        begin = end;
    }
    // One sweep finishes all the small buckets, since no item leaves its own.
    insert_all(spare, items, count);
}

/// Deals the items out by their leading digit, a part for each of `counts`, and then sorts the
/// buckets side by side. The result is in `to`.
template <typename Item>
void sort_in_parallel(Item* items, Item* to, std::int64_t count, KeyRange range,
                      std::span<Counts> counts, ThreadPool& pool) {
    const Digit digit(range, count);
    const std::int64_t parts = std::ssize(counts);
    const auto part = [&](std::int64_t number) {
        return Interval::piece(number, divide_rounding_up(count, parts), count);
    };
    pool.parallel_for(parts, [&](std::int64_t i, int) { digit.count(items, part(i), counts[i]); });
    digit.place(counts);
    pool.parallel_for(parts,
                      [&](std::int64_t i, int) { digit.deal(items, part(i), counts[i], to); });
    const Counts& ends = counts.back();
    pool.parallel_for(static_cast<std::int64_t>(digit.values()), [&](std::int64_t value, int) {
        const std::int64_t begin = value == 0 ? 0 : ends[value - 1];
        sort(to + begin, items + begin, ends[value] - begin);
    });
}

}  // namespace keel::cpu::radix
