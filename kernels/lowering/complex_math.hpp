#pragma once

#include "kernels/lowering/term.hpp"

#include <keel/kernel.hpp>

namespace keel::kernels {

struct ComplexTerm {
    Term re;
    Term im;
};

/// An opcode that takes and gives complex numbers, in real instructions and without branches. `b`
/// is for those with two operands. Branch cuts and special values are C99's.
ComplexTerm apply_complex(Opcode opcode, ComplexTerm a, ComplexTerm b);

}  // namespace keel::kernels
