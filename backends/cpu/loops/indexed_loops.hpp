#pragma once

#include "backends/cpu/loops/element_loop.hpp"

#include <keel/kernel.hpp>

#include <cstdint>

namespace keel::cpu {

/// An Indexed operand.
struct Table {
    void* elements;
    std::uint64_t size;
};

/// Opcode::Gather. Its first operand is the positions, and its second points to a Table.
ElementLoop find_gather_loop(DType dtype) noexcept;

/// Combines the values into the table, in order, skipping positions that it does not have.
using ScatterLoop = void (*)(Table table, const void* positions, const void* values,
                             std::int64_t count);

ScatterLoop find_scatter_loop(kernels::Combiner combiner, DType dtype) noexcept;

/// A range of positions, and where the points within it are listed.
struct Sieve {
    std::uint64_t first;
    std::uint64_t size;
    void* positions;
    void* values;
};

/// Lists those points in order, and returns their number. The lists need room for all `count`.
using SiftLoop = std::int64_t (*)(Sieve sieve, const void* positions, const void* values,
                                  std::int64_t count);

SiftLoop find_sift_loop(DType dtype) noexcept;

}  // namespace keel::cpu
