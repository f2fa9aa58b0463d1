#pragma once

#include "backends/cpu/loops/sort_loops.hpp"
#include "backends/cpu/thread_pool.hpp"

#include <cstdint>

// Sorting uint32 or uint64 keys in place.

namespace keel::cpu {

/// Sorts each of `rows` rows that follow each other, on this thread.
template <typename Key>
void sort_keys(const SortLoops<Key>& loops, Key* keys, std::int64_t rows,
               std::int64_t length) noexcept;

/// Sorts one row on all threads.
template <typename Key>
void sort_keys(const SortLoops<Key>& loops, Key* keys, std::int64_t length, ThreadPool& pool);

}  // namespace keel::cpu
