#pragma once

#include "backends/cpu/loops/sort_loops.hpp"
#include "backends/cpu/thread_pool.hpp"

#include <cstdint>

// Finding the stable order of uint32 or uint64 keys: for each place in it, where that key is now.

namespace keel::cpu {

/// For each of `rows` rows that follow each other, on this thread.
template <typename Key>
void sort_places(const SortLoopsByWidth& loops, const Key* keys, std::uint64_t* places,
                 std::int64_t rows, std::int64_t length) noexcept;

/// For one row, on all threads.
template <typename Key>
void sort_places(const SortLoopsByWidth& loops, const Key* keys, std::uint64_t* places,
                 std::int64_t length, ThreadPool& pool);

}  // namespace keel::cpu
