#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// Between a Passage and machine code: one step for each instruction of the processor, on as many
// registers as it likes.

namespace keel::cpu::codegen {

enum class VectorOp : std::uint8_t {
    Constant,   ///< The detail's bits, in every lane.
    Broadcast,  ///< The first element of the tile that the detail names, in every lane.
    Load,       ///< From that tile.
    Store,      ///< To that tile.
    StoreSums,  ///< As Passage::Store::is_summed says.

    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    MultiplyAdd,
    Min,    ///< The second operand, for a tie or a NaN.
    Max,    ///< Likewise.
    Round,  ///< The detail is a Rounding.

    IntAdd,
    IntSubtract,
    IntMultiply,
    And,
    Or,
    Xor,
    ShiftLeft,  ///< By the width or more, these three shift everything out.
    ShiftRight,
    ShiftRightSigned,
    SignedToFloat,

    Choose,  ///< `test(first, second) ? third : fourth`, where the detail is the Test.

    // Only with AVX-512.
    UnsignedToFloat,
    RoughRsqrt,
    Scale,     ///< `first * 2^second`
    Mantissa,  ///< From 1 to 2, or NaN below zero.
    Exponent,
};

/// These two have the processor's own numbers, where it has any.
enum class Rounding : std::uint8_t { Down = 9, Up = 10, TowardZero = 11, Nearest = 12 };
enum class Test : std::uint8_t {
    Equal = 0,
    Unordered = 3,
    NotEqual = 4,
    Less = 17,
    LessEqual = 18,
    IntEqual = 32,
    IntLess = 33,
};

struct VectorStep {
    VectorOp op = VectorOp::Constant;
    std::uint8_t arity = 0;
    std::array<std::uint32_t, 4> operands{};  ///< Earlier steps.
    std::uint64_t detail = 0;

    std::span<const std::uint32_t> inputs() const noexcept { return {operands.data(), arity}; }
    bool is_invariant() const noexcept { return op <= VectorOp::Broadcast; }
    bool is_store() const noexcept { return op == VectorOp::Store || op == VectorOp::StoreSums; }
};

/// Every step is used, and the stores come last.
using VectorCode = std::vector<VectorStep>;

}  // namespace keel::cpu::codegen
