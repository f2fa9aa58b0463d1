#pragma once

#include "backends/cpu/loops/codegen.hpp"
#include "backends/cpu/loops/codegen/registers.hpp"
#include "backends/cpu/loops/codegen/vector_code.hpp"
#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace keel::cpu::codegen {

/// Without AVX-512's mask registers, the last vector register does their work.
inline constexpr int available_registers = vector_bytes == 64 ? 32 : 15;

/// As many neighbours as a trip has vectors, and as lie within 16 bytes, where shuffles are cheap.
inline int terms_per_sum(const Passage& passage, const Registers& registers) noexcept {
    return std::min(registers.unroll, 16 / static_cast<int>(passage.width));
}

/// The x86-64 code of a MachineLoop's entry, which runs at any address that is a multiple of 64.
std::vector<std::uint8_t> assemble(const Passage& passage, const VectorCode& code,
                                   const Registers& registers);

}  // namespace keel::cpu::codegen
