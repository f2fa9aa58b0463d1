#include "backends/cpu/sort_keys.hpp"

#include "backends/cpu/tiling.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace keel::cpu {
namespace {

// No thread is given fewer keys at a time.
constexpr std::int64_t least_task = 4096;
static_assert(least_task >= least_partitioned);

// Keys often come in order, or in reverse. Where they do not, that shows in the first few.
template <typename Key>
bool sort_if_monotonic(Key* keys, std::int64_t count) noexcept {
    if (std::is_sorted(keys, keys + count)) return true;
    if (!std::is_sorted(keys, keys + count, std::greater())) return false;
    std::reverse(keys, keys + count);
    return true;
}

/// Splits the keys, round by round, until there are enough pieces to keep all threads busy.
template <typename Key>
class SharedQuicksort {
public:
    SharedQuicksort(const SortLoops<Key>& loops, Key* keys, std::int64_t count,
                    ThreadPool& pool) noexcept
        : loops_(loops),
          keys_(keys),
          count_(count),
          pool_(pool),
          share_(std::max(count / pool.threads(), least_task)) {}

    void run() {
        std::vector<Interval> pieces{{0, count_}};
        // Bad pivots end here too, and leave the rest to the sort that cannot be quadratic.
        const auto rounds = 6 + std::bit_width(static_cast<unsigned>(pool_.threads()));
        for (int round = 0; std::cmp_less(round, rounds); ++round) pieces = split(pieces);
        pool_.parallel_for(std::ssize(pieces), [&](std::int64_t number, int) {
            loops_.sort(keys_ + pieces[number].begin, 1, pieces[number].size());
        });
    }

private:
    /// What one task partitions: a piece, or some of one that is more than a thread's share.
    struct Part {
        Interval keys;
        Interval piece;
        Key pivot;
        std::int64_t middle = 0;  ///< Where the keys above the pivot then begin.
    };

    struct Swap {
        Key* first;
        Key* second;
        std::int64_t count;
    };

    // A piece whose keys are all the same is finished, and has no parts.
    std::vector<Part> parts_of(std::span<const Interval> pieces) const {
        std::vector<std::optional<Key>> pivots(pieces.size());
        pool_.parallel_for(std::ssize(pieces), [&](std::int64_t number, int) {
            pivots[number] = loops_.pivot(keys_ + pieces[number].begin, pieces[number].size());
        });
        std::vector<Part> parts;
        for (std::size_t number = 0; number < pieces.size(); ++number) {
            if (!pivots[number]) continue;
            const Interval piece = pieces[number];
            const std::int64_t count =
                std::max<std::int64_t>((piece.size() + share_ / 2) / share_, 1);
            const auto cut = [&](std::int64_t i) { return piece.begin + piece.size() * i / count; };
            for (std::int64_t i = 0; i < count; ++i) {
                parts.push_back({{cut(i), cut(i + 1)}, piece, *pivots[number]});
            }
        }
        return parts;
    }

    std::vector<Interval> split(const std::vector<Interval>& pieces) const {
        std::vector<Interval> next;
        std::vector<Interval> large;
        for (const Interval piece : pieces) {
            (piece.size() < std::max(share_ / 4, 2 * least_task) ? next : large).push_back(piece);
        }
        std::vector<Part> parts = parts_of(large);
        pool_.parallel_for(std::ssize(parts), [&](std::int64_t number, int) {
            Part& part = parts[number];
            part.middle = part.keys.begin +
                          loops_.partition(keys_ + part.keys.begin, part.keys.size(), part.pivot);
        });

        std::vector<Swap> swaps;
        for (auto first = parts.begin(), part = first; part != parts.end(); ++part) {
            if (part->keys.end != part->piece.end) continue;
            const std::int64_t middle = join({std::exchange(first, part + 1), part + 1}, swaps);
            next.insert(next.end(), {{part->piece.begin, middle}, {middle, part->piece.end}});
        }
        pool_.parallel_for(std::ssize(swaps), [&](std::int64_t number, int) {
            const auto [first, second, count] = swaps[number];
            std::swap_ranges(first, first + count, second);
        });
        return next;
    }

    // Lists the swaps that make one partition of a piece's parts, and returns its middle.
    std::int64_t join(std::span<const Part> parts, std::vector<Swap>& swaps) const {
        std::int64_t middle = parts.front().keys.begin;
        for (const Part& part : parts) middle += part.middle - part.keys.begin;
        auto lender = parts.begin();
        Interval lows;
        for (const Part& part : parts) {
            for (Interval highs{part.middle, std::min(part.keys.end, middle)}; highs.size() > 0;) {
                for (; lows.size() <= 0; ++lender) {
                    lows = {std::max(lender->keys.begin, middle), lender->middle};
                }
                const std::int64_t count = std::min({highs.size(), lows.size(), 4 * least_task});
                swaps.push_back({keys_ + highs.begin, keys_ + lows.begin, count});
                highs.begin += count;
                lows.begin += count;
            }
        }
        return middle;
    }

    const SortLoops<Key>& loops_;
    Key* keys_;
    std::int64_t count_;
    ThreadPool& pool_;
    std::int64_t share_;
};

}  // namespace

template <typename Key>
void sort_keys(const SortLoops<Key>& loops, Key* keys, std::int64_t rows,
               std::int64_t length) noexcept {
    if (length <= least_partitioned) {
        loops.sort(keys, rows, length);
        return;
    }
    for (Key* row = keys; row != keys + rows * length; row += length) {
        if (!sort_if_monotonic(row, length)) loops.sort(row, 1, length);
    }
}

template <typename Key>
void sort_keys(const SortLoops<Key>& loops, Key* keys, std::int64_t length, ThreadPool& pool) {
    if (!sort_if_monotonic(keys, length)) SharedQuicksort(loops, keys, length, pool).run();
}

template void sort_keys(const SortLoops<std::uint32_t>&, std::uint32_t*, std::int64_t,
                        std::int64_t) noexcept;
template void sort_keys(const SortLoops<std::uint64_t>&, std::uint64_t*, std::int64_t,
                        std::int64_t) noexcept;
template void sort_keys(const SortLoops<std::uint32_t>&, std::uint32_t*, std::int64_t, ThreadPool&);
template void sort_keys(const SortLoops<std::uint64_t>&, std::uint64_t*, std::int64_t, ThreadPool&);

}  // namespace keel::cpu
