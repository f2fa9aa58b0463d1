#pragma once

#include "kernels/source/target.hpp"
#include "kernels/source/variant.hpp"

#include <keel/kernel.hpp>

#include <cstdint>

// The sizes of groups and tiles, on which a launch and its code must agree.

namespace keel::kernels::source {

/// The side of MapInTiles' square. Its rows are padded by one, to spread a column over the banks.
inline constexpr int transpose_side = 32;

/// In a reduction and in a sort, each thread fills this many slots of local memory.
inline constexpr int slots_per_thread = 4;

/// In GemmInTiles, a thread computes a square of this side, and a tile is this deep along k.
inline constexpr int gemm_thread_side = 4;
inline constexpr int gemm_depth = 8;

/// How many elements a thread of MergeRuns gives. It divides the length of any two runs.
inline constexpr int merged_per_thread = 2 * slots_per_thread;

/// In RowsInTurns, how many totals of earlier turns can be waiting: one for each bit of an index.
inline int turn_levels(const Variant& variant) noexcept {
    return variant.wide ? 64 : 32;
}

/// Whether what passes hand on is a value with its place.
bool carries_place(const Kernel& kernel) noexcept;

/// The size of what passes hand on for one element, which the code calls a Partial.
std::int64_t partial_bytes(const Kernel& kernel, const Variant& variant) noexcept;

/// The threads in a group: a power of two, and in GemmInTiles a square.
int group_size(const Kernel& kernel, const Variant& variant, const Target& target) noexcept;

/// The side of the square of threads in GemmInTiles.
int gemm_group_side(int group_size) noexcept;

}  // namespace keel::kernels::source
