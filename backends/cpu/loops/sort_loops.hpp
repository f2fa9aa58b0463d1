#pragma once

#include <cstdint>
#include <optional>

namespace keel::cpu {

template <typename Key>
struct KeyRange {
    Key least;
    Key greatest;
};

/// SortLoops::pivot and SortLoops::partition need at least this many keys.
inline constexpr std::int64_t least_partitioned = 256;

/// A quicksort of uint32 or uint64 keys in place, and its steps for threads that share one.
template <typename Key>
struct SortLoops {
    /// Sorts each of `rows` rows that follow each other. No keys take quadratic time.
    void (*sort)(Key* keys, std::int64_t rows, std::int64_t length) = nullptr;
    /// Of one key or more.
    KeyRange<Key> (*range)(const Key* keys, std::int64_t count) = nullptr;
    /// A guess at the median that some keys are above and some not. None if all are the same.
    std::optional<Key> (*pivot)(const Key* keys, std::int64_t count) = nullptr;
    /// Moves the keys that are above `pivot` to the end, and returns the number of the others.
    std::int64_t (*partition)(Key* keys, std::int64_t count, Key pivot) = nullptr;
};

struct SortLoopsByWidth {
    SortLoops<std::uint32_t> narrow;
    SortLoops<std::uint64_t> wide;

    template <typename Key>
    const SortLoops<Key>& of() const noexcept {
        if constexpr (sizeof(Key) == 4) {
            return narrow;
        } else {
            return wide;
        }
    }
};

const SortLoopsByWidth& find_sort_loops() noexcept;

}  // namespace keel::cpu
