#pragma once

#include <keel/kernel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::kernels {

struct OpcodeTraits {
    /// The kinds of operand that an opcode takes, as a bit set.
    enum Takes : std::uint8_t {
        Bools = 1,
        Integers = 2,
        Floats = 4,
        Complexes = 8,
        Bits = Bools | Integers,
        Reals = Integers | Floats,
        Ordered = Bools | Reals,
        Inexact = Floats | Complexes,
        Numbers = Reals | Complexes,
        Anything = Bools | Numbers,
    };

    Opcode opcode;
    std::string_view name;
    int arity;
    Takes takes;
    int cost;  ///< Rough time for an element, in additions.
    bool commutative = false;
};

inline constexpr auto opcode_table = [] {
    using enum Opcode;
    using T = OpcodeTraits;
    return std::to_array<OpcodeTraits>({
        {Load, "load", 0, T::Anything, 2},
        {Position, "position", 0, T::Integers, 0},
        {Scalar, "scalar", 0, T::Anything, 0},
        {Reduced, "reduced", 0, T::Anything, 0},
        {Cast, "cast", 1, T::Anything, 1},
        {Select, "select", 3, T::Anything, 1},
        {RandomBits, "random_bits", 2, T::Integers, 20},
        {Add, "add", 2, T::Numbers, 1, true},
        {Subtract, "subtract", 2, T::Numbers, 1},
        {Multiply, "multiply", 2, T::Numbers, 1, true},
        {Divide, "divide", 2, T::Inexact, 4},
        {FloorDivide, "floor_divide", 2, T::Reals, 40},
        {Remainder, "remainder", 2, T::Reals, 40},
        {Fma, "fma", 3, T::Floats, 1},
        {Negative, "negative", 1, T::Numbers, 1},
        {Abs, "abs", 1, T::Numbers, 1},
        {Sign, "sign", 1, T::Numbers, 2},
        {Maximum, "maximum", 2, T::Ordered, 1},
        {Minimum, "minimum", 2, T::Ordered, 1},
        {Floor, "floor", 1, T::Floats, 1},
        {Ceil, "ceil", 1, T::Floats, 1},
        {Trunc, "trunc", 1, T::Floats, 1},
        {Round, "round", 1, T::Inexact, 1},
        {CopySign, "copysign", 2, T::Floats, 1},
        {SignBit, "signbit", 1, T::Floats, 1},
        {Equal, "equal", 2, T::Anything, 1, true},
        {NotEqual, "not_equal", 2, T::Anything, 1, true},
        {Less, "less", 2, T::Ordered, 1},
        {LessEqual, "less_equal", 2, T::Ordered, 1},
        {And, "and", 2, T::Bits, 1, true},
        {Or, "or", 2, T::Bits, 1, true},
        {Xor, "xor", 2, T::Bits, 1, true},
        {Not, "not", 1, T::Bits, 1},
        {ShiftLeft, "shift_left", 2, T::Integers, 1},
        {ShiftRight, "shift_right", 2, T::Integers, 1},
        {Sqrt, "sqrt", 1, T::Inexact, 5},
        {Pow, "pow", 2, T::Numbers, 60},
        {Exp, "exp", 1, T::Inexact, 12},
        {Expm1, "expm1", 1, T::Inexact, 30},
        {Log, "log", 1, T::Inexact, 15},
        {Log1p, "log1p", 1, T::Inexact, 25},
        {Log2, "log2", 1, T::Inexact, 15},
        {Log10, "log10", 1, T::Inexact, 20},
        {Sin, "sin", 1, T::Inexact, 15},
        {Cos, "cos", 1, T::Inexact, 15},
        {Tan, "tan", 1, T::Inexact, 20},
        {Asin, "asin", 1, T::Inexact, 20},
        {Acos, "acos", 1, T::Inexact, 20},
        {Atan, "atan", 1, T::Inexact, 20},
        {Atan2, "atan2", 2, T::Floats, 25},
        {Sinh, "sinh", 1, T::Inexact, 30},
        {Cosh, "cosh", 1, T::Inexact, 30},
        {Tanh, "tanh", 1, T::Inexact, 10},
        {Asinh, "asinh", 1, T::Inexact, 50},
        {Acosh, "acosh", 1, T::Inexact, 50},
        {Atanh, "atanh", 1, T::Inexact, 40},
        {Hypot, "hypot", 2, T::Floats, 20},
        {Erf, "erf", 1, T::Floats, 12},
        {Literal, "literal", 0, T::Ordered, 0},
        {Gather, "gather", 1, T::Integers, 8},
        {Bitcast, "bitcast", 1, T::Reals, 1},
        {Erfc, "erfc", 1, T::Floats, 60},
        {Exp2, "exp2", 1, T::Inexact, 12},
        {Cbrt, "cbrt", 1, T::Floats, 30},
        {Rsqrt, "rsqrt", 1, T::Floats, 5},
        {PackFloat16, "pack_float16", 1, T::Floats, 4},
        {UnpackFloat16, "unpack_float16", 1, T::Integers, 3},
        {PackBFloat16, "pack_bfloat16", 1, T::Floats, 2},
        {UnpackBFloat16, "unpack_bfloat16", 1, T::Integers, 1},
        {RowSum, "row_sum", 1, T::Reals, 1},
        {RowProduct, "row_product", 1, T::Reals, 1},
        {RowMin, "row_min", 1, T::Ordered, 1},
        {RowMax, "row_max", 1, T::Ordered, 1},
        {MakeComplex, "make_complex", 2, T::Floats, 0},
        {Real, "real", 1, T::Complexes, 0},
        {Imag, "imag", 1, T::Complexes, 0},
    });
}();

static_assert(
    [] {
        std::size_t row = 0;
        for (const OpcodeTraits& entry : opcode_table) {
            if (static_cast<std::size_t>(entry.opcode) != row++) return false;
        }
        return true;
    }(),
    "the table's rows must be in the order of the enumeration");

constexpr const OpcodeTraits& traits(Opcode opcode) noexcept {
    return opcode_table[static_cast<std::size_t>(opcode)];
}

}  // namespace keel::kernels
