#pragma once

#include <keel/kernel.hpp>

// The opcodes that go with the combiners Sum, Product, Min and Max.

namespace keel::kernels {

/// What the combiner does with two values.
constexpr Opcode opcode_of(Combiner combiner) noexcept {
    switch (combiner) {
        case Combiner::Sum: return Opcode::Add;
        case Combiner::Product: return Opcode::Multiply;
        case Combiner::Min: return Opcode::Minimum;
        default: return Opcode::Maximum;
    }
}

/// What it does with a row, in a Rows kernel.
constexpr Opcode row_opcode(Combiner combiner) noexcept {
    return static_cast<Opcode>(static_cast<int>(Opcode::RowSum) + static_cast<int>(combiner));
}
static_assert(row_opcode(Combiner::Min) == Opcode::RowMin &&
              row_opcode(Combiner::Max) == Opcode::RowMax);

constexpr bool combines_row(Opcode opcode) noexcept {
    return opcode >= Opcode::RowSum && opcode <= Opcode::RowMax;
}

/// The inverse of row_opcode().
constexpr Combiner row_combiner(Opcode opcode) noexcept {
    return static_cast<Combiner>(static_cast<int>(opcode) - static_cast<int>(Opcode::RowSum));
}

}  // namespace keel::kernels
