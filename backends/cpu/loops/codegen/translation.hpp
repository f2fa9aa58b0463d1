#pragma once

#include "backends/cpu/loops/codegen.hpp"
#include "backends/cpu/loops/codegen/vector_code.hpp"

namespace keel::cpu::codegen {

/// As Generator::covers.
bool covers(kernels::Opcode opcode, DType operand, DType result);

/// All that the passage holds must be covered.
VectorCode translate(const Passage& passage);

}  // namespace keel::cpu::codegen
