#pragma once

#include "kernels/opcode.hpp"

#include <keel/dtype.hpp>

#include <cstdint>

namespace keel::cpu {

/// Computes exactly `count` elements from as many contiguous operands as the opcode takes; the
/// other pointers are unused. `out` may equal an operand of the same width, but not overlap one
/// otherwise. Pointers are aligned to their elements only.
using ElementLoop = void (*)(void* out, const void* a, const void* b, const void* c,
                             std::int64_t count);

// Each of these gives null for what it does not cover.

/// The opcodes that are exact or correctly rounded, by the dtype of their last operand.
ElementLoop find_exact_loop(kernels::Opcode opcode, DType dtype) noexcept;
/// Pow on floats, and the maths functions.
ElementLoop find_math_loop(kernels::Opcode opcode, DType dtype) noexcept;
ElementLoop find_cast_loop(DType from, DType to) noexcept;
/// Opcode::RandomBits, by the dtype of its result.
ElementLoop find_random_loop(DType dtype) noexcept;

}  // namespace keel::cpu
