#include "backends/cpu/loops/sort_loops.hpp"

#include "backends/cpu/loops/key_register.hpp"
#include "backends/cpu/loops/sorting_network.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

namespace keel::cpu {
namespace {

/// Deals keys to the two ends of a range. Each write is a whole register, so it needs that much
/// room at both ends.
template <typename Key>
class Dealer {
public:
    using Register = KeyRegister<Key>;
    using Keys = typename Register::Keys;

    Dealer(Key* begin, Key* end, Key pivot) noexcept
        : pivot_(Register::all(pivot)), low_(begin), high_(end) {}

    /// Where the keys that are not above the pivot end.
    Key* low() const noexcept { return low_; }

    /// Takes the first `count` lanes.
    void deal(Keys keys, int count = Register::size) noexcept {
        const unsigned above = Register::above(keys, pivot_) & ((1U << count) - 1);
        const Keys both = Register::segregate(keys, above);
        Register::write(low_, both);
        Register::write(high_ - Register::size, both);
        const std::int64_t highs = Register::size == 1 ? above : std::popcount(above);
        low_ += count - highs;
        high_ -= highs;
    }

private:
    Keys pivot_;
    Key* low_;
    Key* high_;
};

/// Registers of keys that have been read, so that their memory is free.
template <typename Key, int Rows>
class Hand {
public:
    using Register = KeyRegister<Key>;
    static constexpr int size = Rows * Register::size;

    explicit Hand(const Key* keys) noexcept {
#pragma GCC unroll 8
        for (int row = 0; row < Rows; ++row)
            rows_[row] = Register::read(keys + row * Register::size);
    }

    /// Asks for the keys that are this many hands further on.
    static void prefetch(const Key* keys, std::int64_t hands) noexcept {
        constexpr std::int64_t bytes = size * sizeof(Key);
#pragma GCC unroll 8
        for (std::int64_t at = 0; at < bytes; at += cache_line_bytes) {
            prefetch_ahead(keys, hands * bytes + at);
        }
    }

    void deal(Dealer<Key>& dealer) const noexcept {
#pragma GCC unroll 8
        for (int row = 0; row < Rows; ++row) dealer.deal(rows_[row]);
    }

private:
    typename Register::Keys rows_[Rows];
};

// A hand from each end makes room. Reading on at the end that has less of it keeps enough at both.
template <typename Key>
[[gnu::flatten]] std::int64_t partition(Key* keys, std::int64_t count, Key pivot) noexcept {
    using Register = KeyRegister<Key>;
    using Full = Hand<Key, 8>;
    constexpr int prefetched_hands = 4;
    static_assert(2 * Full::size <= few_keys<Key> && few_keys<Key> <= least_partitioned);
    Dealer<Key> dealer(keys, keys + count, pivot);
    Key* begin = keys + Full::size;
    Key* end = keys + count - Full::size;
    const Full first(keys);
    const Full last(end);
    const auto take = [&](std::int64_t wanted) {
        const bool at_begin = begin - dealer.low() <= Full::size;
        const Key* const taken = at_begin ? begin : end - wanted;
        begin += at_begin ? wanted : 0;
        end -= at_begin ? 0 : wanted;
        return taken;
    };

    if (const auto odd = static_cast<int>(count % Register::size); odd > 0) {
        dealer.deal(Register::read(take(odd)), odd);
    }
    while ((end - begin) % Full::size != 0) dealer.deal(Register::read(take(Register::size)));
    while (begin != end) {
        const Key* const next = take(Full::size);
        Full::prefetch(next, next == end ? -prefetched_hands : prefetched_hands);
        Full(next).deal(dealer);
    }
    first.deal(dealer);
    last.deal(dealer);
    return dealer.low() - keys;
}

template <typename Key>
KeyRange<Key> range(const Key* keys, std::int64_t count) noexcept {
    Key least = keys[0];
    Key greatest = keys[0];
    for (std::int64_t i = 0; i < count; ++i) {
        least = std::min(least, keys[i]);
        greatest = std::max(greatest, keys[i]);
    }
    return {least, greatest};
}

// Gives the sample's size. Long ranges repay a better one.
template <typename Key>
int take_sample(const Key* keys, std::int64_t count, Key* sample) noexcept {
    using Register = KeyRegister<Key>;
    if (count < 64 * few_keys<Key>) {
        const auto at = [&](int quarter) {
            return Register::read(keys + (count - Register::size) * quarter / 4);
        };
        typename Register::Keys three[]{at(1), at(2), at(3)};
        for (const int i : {0, 1, 0}) Register::order(three[i], three[i + 1]);
        if constexpr (Register::size == 1) {
            std::copy_n(three, 3, sample);
            return 3;
        }
        Register::write(sample, three[1]);
        return Register::size;
    }
    // Steps of the golden ratio fall in with no period that the keys may have.
    constexpr int size = std::min(few_keys<Key>, 64);
    for (int i = 0; i < size; ++i) {
        const std::uint64_t fraction = (i + 1) * std::uint64_t{0x9E3779B97F4A7C15};
        sample[i] = keys[static_cast<std::int64_t>((__uint128_t{fraction} * count) >> 64)];
    }
    return size;
}

template <typename Key>
std::optional<Key> pivot(const Key* keys, std::int64_t count) noexcept {
    std::array<Key, few_keys<Key>> sample;
    const int size = take_sample(keys, count, sample.data());
    sort_few(sample.data(), size);
    const Key median = sample[(size - 1) / 2];
    KeyRange<Key> seen{sample[0], sample[size - 1]};
    if (seen.least == seen.greatest) seen = range(keys, count);
    if (seen.least == seen.greatest) return std::nullopt;
    return std::min<Key>(median, seen.greatest - 1);
}

template <typename Key>
std::optional<Key> middle_of_range(const Key* keys, std::int64_t count) noexcept {
    const auto [least, greatest] = range(keys, count);
    if (least == greatest) return std::nullopt;
    return least + (greatest - least) / 2;
}

constexpr std::int64_t most_spread = 2048;

// Without vectors, short partitions are mostly mispredicted branches. But the keys of a short piece
// tend to be evenly spread, and then their leading bits nearly sort them. Fails if they are not.
template <typename Key>
[[gnu::noinline]] bool sort_by_spreading(Key* keys, std::int64_t count) noexcept {
    constexpr int most_in_bucket = 16;
    const auto [least, greatest] = range(keys, count);
    const auto bits_of = [](std::uint64_t number) {
        return static_cast<int>(std::bit_width(number));
    };
    const int shift = std::max(bits_of(greatest - least) - bits_of(count) - 1, 0);
    const auto bucket_of = [least = least, shift](Key key) { return (key - least) >> shift; };

    std::array<std::uint16_t, 4 * most_spread> memory;
    const std::span buckets(memory.data(), bucket_of(greatest) + 1);
    std::ranges::fill(buckets, 0);
    for (std::int64_t i = 0; i < count; ++i) {
        if (++buckets[bucket_of(keys[i])] > most_in_bucket) return false;
    }
    std::uint16_t next = 0;
    for (std::uint16_t& bucket : buckets) next += std::exchange(bucket, next);
    std::array<Key, most_spread> spread;
    for (std::int64_t i = 0; i < count; ++i) spread[buckets[bucket_of(keys[i])]++] = keys[i];

    for (std::int64_t i = 0; i < count; ++i) {
        std::int64_t place = i;
        for (; place > 0 && spread[i] < keys[place - 1]; --place) keys[place] = keys[place - 1];
        keys[place] = spread[i];
    }
    return true;
}

// After a lopsided split, the next one halves the range of the keys' values. That can happen only
// once for each of their bits, which bounds the time whatever the samples meet.
template <typename Key>
void quicksort(Key* keys, std::int64_t count) noexcept {
    bool halves_range = false;
    while (count > few_keys<Key>) {
        if constexpr (KeyRegister<Key>::size == 1) {
            if (count <= most_spread && sort_by_spreading(keys, count)) return;
        }
        const std::optional<Key> key =
            halves_range ? middle_of_range(keys, count) : pivot(keys, count);
        if (!key) return;
        const std::int64_t lows = partition(keys, count, *key);
        const std::int64_t fewer = std::min(lows, count - lows);
        halves_range = !halves_range && fewer < count / 16;
        quicksort(fewer == lows ? keys : keys + lows, fewer);
        if (fewer == lows) keys += lows;
        count -= fewer;
    }
    sort_few(keys, count);
}

template <typename Key>
void sort_rows(Key* keys, std::int64_t rows, std::int64_t length) noexcept {
    // A load waits for a masked store that only seems to overlap it, so neighbours are kept apart.
    const std::int64_t step = 2 + (KeyRegister<Key>::size - 1) / length;
    for (std::int64_t first = 0; first < step; ++first) {
        for (std::int64_t row = first; row < rows; row += step)
            quicksort(keys + row * length, length);
    }
}

template <typename Key>
constexpr SortLoops<Key> sort_loops_for{sort_rows<Key>, range<Key>, pivot<Key>, partition<Key>};

}  // namespace

const SortLoopsByWidth& find_sort_loops() noexcept {
    static constexpr SortLoopsByWidth loops{sort_loops_for<std::uint32_t>,
                                            sort_loops_for<std::uint64_t>};
    return loops;
}

}  // namespace keel::cpu
