#include "backends/cpu/sort_places.hpp"

#include "backends/cpu/loops/simd.hpp"
#include "backends/cpu/sort_keys.hpp"
#include "backends/cpu/tiling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace keel::cpu {
namespace {

using Word = std::uint64_t;

int bits_of(Word number) noexcept {
    return static_cast<int>(std::bit_width(number));
}

/// Sorts keys that span few values by counting them.
template <typename Key>
class Tally {
public:
    static constexpr Word most_values = 2048;

    static bool suits(KeyRange<Key> range, std::int64_t length) noexcept {
        return range.greatest - range.least < std::min(most_values, static_cast<Word>(length / 8));
    }

    void count(const Key* keys, Interval part, KeyRange<Key> range) noexcept {
        least_ = range.least;
        values_ = range.greatest - range.least + 1;
        std::fill_n(counts_.begin(), values_, 0);
        for (std::int64_t i = part.begin; i < part.end; ++i) ++counts_[keys[i] - range.least];
    }

    /// Turns the counts of consecutive parts into where each part's first of each value goes.
    static void allot(std::span<Tally> parts) noexcept {
        std::int64_t next = 0;
        for (std::size_t value = 0; value < parts.front().values_; ++value) {
            for (Tally& part : parts) next += std::exchange(part.counts_[value], next);
        }
    }

    void deal(const Key* keys, Interval part, Word* places) noexcept {
        const Key least = least_;
        for (std::int64_t i = part.begin; i < part.end; ++i) {
            Word* const place = places + counts_[keys[i] - least]++;
            // These are more streams than the processor's own prefetching follows.
            prefetch_ahead(place, cache_line_bytes);
            *place = i;
        }
    }

private:
    Key least_;
    std::size_t values_;
    std::array<std::int64_t, most_values> counts_;
};

/// Puts a key and its place in one word, so that any sort of the words is a stable one of the keys.
/// Where both do not fit, the key's low bits are left out, and words that tie are sorted again.
template <typename Key>
class Packing {
public:
    Packing(const SortLoops<Word>& loops, KeyRange<Key> range, std::int64_t length) noexcept
        : loops_(&loops),
          least_(range.least),
          place_bits_(bits_of(length - 1)),
          left_out_(excess_of(bits_of(range.greatest - range.least))) {}

    void pack(const Key* keys, Interval part, Word* words) const noexcept {
        const Packing packing = *this;  // Stores to `words` could otherwise change it.
        for (std::int64_t i = part.begin; i < part.end; ++i) words[i] = packing.word(keys[i], i);
    }

    /// Of sorted words: the first from `from` on that does not tie with the one before.
    std::int64_t end_of_tie(const Word* words, std::int64_t from, std::int64_t end) const noexcept {
        if (left_out_ == 0) return from;
        return std::upper_bound(words + from, words + end, words[from - 1] | place_mask()) - words;
    }

    /// Turns sorted words into places. None may tie with a word outside the part.
    void unpack(const Key* keys, Interval part, Word* words) const noexcept {
        if (left_out_ > 0) break_ties(keys, words + part.begin, words + part.end);
        const Word mask = place_mask();
        for (std::int64_t i = part.begin; i < part.end; ++i) words[i] &= mask;
    }

private:
    int excess_of(int key_bits) const noexcept { return std::max(key_bits + place_bits_ - 64, 0); }
    Word place_mask() const noexcept { return (Word{1} << place_bits_) - 1; }
    Word word(Key key, Word place) const noexcept {
        return (Word{key - least_} >> left_out_ << place_bits_) | place;
    }

    void break_ties(const Key* keys, Word* first, Word* end) const noexcept {
        const Word mask = place_mask();
        const auto tie = [mask](Word a, Word b) { return (a ^ b) <= mask; };
        // This loses high bits instead, and only such as the keys of a tie have in common.
        Packing finer = *this;
        finer.left_out_ = excess_of(left_out_);
        while ((first = std::adjacent_find(first, end, tie)) != end) {
            const Word leader = *first;
            Word* last = first;
            for (; last != end && tie(leader, *last); ++last) {
                *last = finer.word(keys[*last & mask], *last & mask);
            }
            sort_keys(*loops_, first, 1, last - first);
            if (finer.left_out_ > 0) finer.break_ties(keys, first, last);
            first = last;
        }
    }

    const SortLoops<Word>* loops_;
    Key least_;
    int place_bits_;
    int left_out_;
};

}  // namespace

template <typename Key>
void sort_places(const SortLoopsByWidth& loops, const Key* keys, Word* places, std::int64_t rows,
                 std::int64_t length) noexcept {
    const KeyRange<Key> range = loops.of<Key>().range(keys, rows * length);
    const Interval row{0, length};
    if (Tally<Key>::suits(range, length)) {
        Tally<Key> tally;
        for (std::int64_t start = 0; start < rows * length; start += length) {
            tally.count(keys + start, row, range);
            Tally<Key>::allot({&tally, 1});
            tally.deal(keys + start, row, places + start);
        }
        return;
    }
    const Packing packing(loops.wide, range, length);
    for (std::int64_t start = 0; start < rows * length; start += length) {
        packing.pack(keys + start, row, places + start);
    }
    sort_keys(loops.wide, places, rows, length);
    for (std::int64_t start = 0; start < rows * length; start += length) {
        packing.unpack(keys + start, row, places + start);
    }
}

template <typename Key>
void sort_places(const SortLoopsByWidth& loops, const Key* keys, Word* places, std::int64_t length,
                 ThreadPool& pool) {
    const std::int64_t share = divide_rounding_up(length, 2 * pool.threads());
    std::vector<Interval> parts(divide_rounding_up(length, share));
    const auto for_each_part = [&](const auto& work) {
        pool.parallel_for(std::ssize(parts), [&](std::int64_t number, int) { work(number); });
    };
    std::vector<KeyRange<Key>> ranges(parts.size());
    for_each_part([&](std::int64_t i) {
        parts[i] = Interval::piece(i, share, length);
        ranges[i] = loops.of<Key>().range(keys + parts[i].begin, parts[i].size());
    });
    KeyRange<Key> range = ranges.front();
    for (const auto [least, greatest] : ranges) {
        range = {std::min(range.least, least), std::max(range.greatest, greatest)};
    }

    if (Tally<Key>::suits(range, length)) {
        std::vector<Tally<Key>> tallies(parts.size());
        for_each_part([&](std::int64_t i) { tallies[i].count(keys, parts[i], range); });
        Tally<Key>::allot(tallies);
        for_each_part([&](std::int64_t i) { tallies[i].deal(keys, parts[i], places); });
        return;
    }
    const Packing packing(loops.wide, range, length);
    for_each_part([&](std::int64_t i) { packing.pack(keys, parts[i], places); });
    sort_keys(loops.wide, places, length, pool);
    for (std::size_t i = 1; i < parts.size(); ++i) {
        parts[i - 1].end = parts[i].begin = packing.end_of_tie(places, parts[i].begin, length);
    }
    for_each_part([&](std::int64_t i) { packing.unpack(keys, parts[i], places); });
}

template void sort_places(const SortLoopsByWidth&, const std::uint32_t*, Word*, std::int64_t,
                          std::int64_t) noexcept;
template void sort_places(const SortLoopsByWidth&, const std::uint64_t*, Word*, std::int64_t,
                          std::int64_t) noexcept;
template void sort_places(const SortLoopsByWidth&, const std::uint32_t*, Word*, std::int64_t,
                          ThreadPool&);
template void sort_places(const SortLoopsByWidth&, const std::uint64_t*, Word*, std::int64_t,
                          ThreadPool&);

}  // namespace keel::cpu
