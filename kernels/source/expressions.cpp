#include "kernels/source/expressions.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/opcode.hpp"
#include "kernels/source/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace keel::kernels::source {
namespace {

/// One bit for each DTypeKind.
enum Kinds : std::uint8_t {
    Bools = 1,
    Unsigned = 2,
    Signed = 4,
    Floats = 8,
    Integers = Unsigned | Signed,
    All = Bools | Integers | Floats,
};

/// $a, $b and $c are the operands, $T is their type and $W its width in bits. $U is the type in
/// which $T's arithmetic wraps: unsigned, and too wide to be promoted to int. Text that begins with
/// a line break is the body of a function.
struct Recipe {
    Opcode opcode;
    Kinds kinds;
    std::string_view text;
};

using enum Opcode;

// The first that fits is taken. An opcode with none is the function of its name in <math.h>.
constexpr auto recipes = std::to_array<Recipe>({
    {Select, All, "$a ? $b : $c"},
    {Add, Floats, "$a + $b"},
    {Add, All, "($U)$a + ($U)$b"},
    {Subtract, Floats, "$a - $b"},
    {Subtract, All, "($U)$a - ($U)$b"},
    {Multiply, Floats, "$a * $b"},
    {Multiply, All, "($U)$a * ($U)$b"},
    {Divide, Floats, "\n    return $a / $b;"},
    {Negative, Floats, "-$a"},
    {Negative, All, "0 - ($U)$a"},
    {Abs, Floats, "fabs($a)"},
    {Abs, Signed, "$a < 0 ? 0 - ($U)$a : ($U)$a"},
    {Abs, All, "$a"},
    // Adding 0 keeps NaN, and makes -0 positive.
    {Sign, Floats, "$a > 0 ? ($T)1 : $a < 0 ? ($T)-1 : $a + 0"},
    {Sign, Signed, "($a > 0) - ($a < 0)"},
    {Sign, All, "$a != 0"},
    {Maximum, Floats, "$a > $b || $a != $a ? $a : $b"},
    {Maximum, All, "$a > $b ? $a : $b"},
    {Minimum, Floats, "$a < $b || $a != $a ? $a : $b"},
    {Minimum, All, "$a < $b ? $a : $b"},
    {Round, Floats, "rint($a)"},
    {SignBit, Floats, "signbit($a) != 0"},
    {Equal, All, "$a == $b"},
    {NotEqual, All, "$a != $b"},
    {Less, All, "$a < $b"},
    {LessEqual, All, "$a <= $b"},
    {And, All, "$a & $b"},
    {Or, All, "$a | $b"},
    {Xor, All, "$a ^ $b"},
    {Not, Bools, "$a == 0"},
    {Not, All, "~$a"},
    // With masks, since LLVM 15 crashes on a select between shifts of bytes.
    {ShiftLeft, All, "(($U)$a << ($b & ($W - 1))) & (0 - ($U)(($U)$b < $W))"},
    {ShiftRight, Signed, "$a >> (($b | (0 - ($U)(($U)$b >= $W))) & ($W - 1))"},
    {ShiftRight, All, "($a >> ($b & ($W - 1))) & (0 - ($U)(($U)$b < $W))"},
    {FloorDivide, Unsigned, "$b == 0 ? 0 : $a / $b"},
    {FloorDivide, Signed, R"(
    if (b == 0) return 0;
    if (b == -1) return 0 - ($U)a;
    const $T whole = a / b;
    return whole - ((a < 0) != (b < 0) && whole * b != a);)"},
    // Through the exact remainder: floor(a / b) is one too high where the quotient rounds up.
    {FloorDivide, Floats, R"(
    if (b == 0 || isinf(a) || isinf(b)) return divide_$T(a, b);
    const $T rest = fmod(a, b);
    const $T ratio = divide_$T(a - rest, b) - ($T)(rest != 0 && (rest < 0) != (b < 0));
    if (ratio == 0) return copysign(($T)0, divide_$T(a, b));
    const $T whole = floor(ratio);
    return ratio - whole > 0.5f ? whole + 1 : whole;)"},
    {Remainder, Unsigned, "$b == 0 ? 0 : $a % $b"},
    {Remainder, Signed, R"(
    if (b == 0 || b == -1) return 0;
    const $T rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;)"},
    {Remainder, Floats, R"(
    const $T rest = fmod(a, b);
    if (rest == 0) return copysign(($T)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;)"},
    // CUDA's may be a unit too high, and so overflow for the largest number beside a small one.
    {Hypot, Floats, R"(
    const $T x = fabs(a), y = fabs(b);
    return y <= x * 0x1p-27f ? x : x <= y * 0x1p-27f ? y : hypot(a, b);)"},
    // `b < 0` would draw a warning where b is unsigned.
    {Pow, Integers, R"(
    if (b < 1 && b != 0 && a != 1 && a != ($T)-1) return 0;
    $U factor = a, product = 1;
    for ($U bits = b; bits != 0; bits >>= 1) {
        if (bits & 1) product *= factor;
        factor *= factor;
    }
    return product;)"},
    {RandomBits, Integers, R"(
    const u64 counter = b / (128 / $W);
    u32 w0 = counter, w1 = counter >> 32, w2 = 0, w3 = 0, low = a, high = a >> 32;
    #pragma unroll
    for (int turn = 0; turn < 10; ++turn) {
        const u32 next0 = high_product(0xCD9E8D57u, w2) ^ w1 ^ low;
        const u32 next2 = high_product(0xD2511F53u, w0) ^ w3 ^ high;
        w1 = 0xCD9E8D57u * w2;
        w3 = 0xD2511F53u * w0;
        w0 = next0;
        w2 = next2;
        low += 0x9E3779B9u;
        high += 0xBB67AE85u;
    }
    const u32 skipped = b % (128 / $W) * $W;
    const u64 pair = skipped < 64 ? (u64)w1 << 32 | w0 : (u64)w3 << 32 | w2;
    return pair >> skipped % 64;)"},
    // These four are the conversions of <keel/half.hpp>.
    {PackFloat16, Floats, R"(
    const u32 bits = bits_of_f32(a), size = bits & 0x7FFFFFFFu;
    u32 half_size = size < 0x47800000u ? ((size + 0xFFF + (size >> 13 & 1)) >> 13) - 0x1C000 : 0x7C00;
    if (size < 0x38800000u) half_size = bits_of_f32(fabs(a) + 0.5f) - 0x3F000000u;
    return (bits >> 16 & 0x8000) | (a != a ? 0x7E00 : half_size);)"},
    {UnpackFloat16, Integers, R"(
    const u32 size = a & 0x7FFF, normal = (size << 13) + (size < 0x7C00 ? 0x38000000u : 0x70000000u);
    return f32_from_bits((u32)(a & 0x8000) << 16 |
                         (size < 0x400 ? bits_of_f32((f32)size * 0x1p-24f) : normal));)"},
    {PackBFloat16, Floats, R"(
    const u32 bits = bits_of_f32(a);
    return a != a ? (bits >> 16 & 0x8000) | 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;)"},
    {UnpackBFloat16, Integers, "f32_from_bits((u32)$a << 16)"},
});

struct Mend {
    Opcode opcode;
    DType dtype;
    std::string_view text;
};

// PoCL's exp, sinh and cosh overflow before their results do, its log1p loses the least negative
// number, and its tanh stops short of 1. No mend has a branch, which would keep a loop scalar.
constexpr auto mends = std::to_array<Mend>({
    {Exp, float64, "exp($a > 709.5 ? $a - 1 : $a) * ($a > 709.5 ? M_E : 1.0)"},
    {Sinh, float64,
     "sinh(fabs($a) > 709.5 ? $a - copysign(1.0, $a) : $a) * (fabs($a) > 709.5 ? M_E : 1.0)"},
    {Cosh, float64, "cosh(fabs($a) > 709.5 ? fabs($a) - 1 : $a) * (fabs($a) > 709.5 ? M_E : 1.0)"},
    {Log1p, float32, "select(log1p($a), $a, isless(fabs($a), 0x1p-60f))"},
    {Log1p, float64, "select(log1p($a), $a, (i64)isless(fabs($a), 0x1p-60))"},
    {Tanh, float32, "select(tanh($a), copysign(1.0f, $a), isgreater(fabs($a), 9.1f))"},
});

std::string fill(std::string_view text, DType dtype, const std::vector<std::string>& operands) {
    std::string filled;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '$') {
            filled += text[i];
            continue;
        }
        switch (const char key = text[++i]) {
            case 'T': filled += type_name(dtype); break;
            case 'U': filled += width_of(dtype) == 8 ? "u64" : "u32"; break;
            case 'W': filled += std::to_string(8 * width_of(dtype)); break;
            default: filled += operands.at(static_cast<std::size_t>(key - 'a'));
        }
    }
    return filled;
}

// Of an opcode that is written as a function.
DType result_dtype(Opcode opcode, DType dtype) noexcept {
    if (opcode == PackFloat16 || opcode == PackBFloat16) return uint16;
    return opcode == UnpackFloat16 ? float32 : dtype;
}

// How many of an integer's bits are not its sign.
int value_bits(DType dtype) noexcept {
    return static_cast<int>(8 * width_of(dtype)) - (kind_of(dtype) == DTypeKind::Signed ? 1 : 0);
}

// Some drivers convert a 64-bit integer to float32 by way of float64, and so round twice. Folding
// the bits that float64 lacks into the one above them makes the first step exact.
std::string rounded_to_odd(std::string_view integer, DType dtype) {
    return fmt::format(
        "{0} >> 53 == 0 || {0} >> 53 == ({1})-1 ? {0} : ({0} | (({0} & 2047) + 2047)) & ~({1})2047",
        integer, type_name(dtype));
}

}  // namespace

std::string Expressions::apply(Opcode opcode, DType dtype,
                               const std::vector<std::string>& operands) {
    const std::string_view recipe = recipe_for(opcode, dtype);
    if (!recipe.empty() && !recipe.starts_with('\n')) return fill(recipe, dtype, operands);
    const std::string function =
        recipe.empty() ? std::string(traits(opcode).name) : define(opcode, dtype, recipe);
    return fmt::format("{}({})", function, fmt::join(operands, ", "));
}

std::string_view Expressions::recipe_for(Opcode opcode, DType dtype) {
    if (divides_in_float64_ && dtype == float32 && (opcode == Divide || opcode == Sqrt)) {
        borrowed_float64_ = true;
        return opcode == Divide ? "\n    return (f64)$a / (f64)$b;" : "sqrt((f64)$a)";
    }
    if (mends_maths_) {
        for (const Mend& mend : mends) {
            if (mend.opcode == opcode && mend.dtype == dtype) return mend.text;
        }
    }
    const unsigned kind = 1U << static_cast<unsigned>(kind_of(dtype));
    const auto* const recipe = std::ranges::find_if(recipes, [&](const Recipe& candidate) {
        return candidate.opcode == opcode && (candidate.kinds & kind) != 0;
    });
    return recipe == recipes.end() ? std::string_view() : recipe->text;
}

std::string Expressions::define(Opcode opcode, DType dtype, std::string_view statements) {
    std::string name = fmt::format("{}_{}", traits(opcode).name, type_name(dtype));
    if (defined_.emplace(opcode, dtype).second) {
        if (opcode == FloorDivide && is_float(dtype)) {
            define(Divide, dtype, recipe_for(Divide, dtype));
        }
        const std::string_view type = type_name(opcode == RandomBits ? uint64 : dtype);
        functions_ +=
            fmt::format("FUNCTION {} {}({} a{}) {{{}\n}}\n", type_name(result_dtype(opcode, dtype)),
                        name, type, traits(opcode).arity == 2 ? fmt::format(", {} b", type) : "",
                        fill(statements, dtype, {"a", "b"}));
    }
    return name;
}

std::string cast(std::string_view operand, DType from, DType to) {
    if (to == bool_) return fmt::format("{} != 0", operand);
    if (!is_float(from) && width_of(from) == 8 && to == float32) {
        return fmt::format("(f32)({})", rounded_to_odd(operand, from));
    }
    if (!is_float(from) || is_float(to)) return fmt::format("({}){}", type_name(to), operand);
    // Both bounds are powers of two or 0, so either float type holds them exactly.
    const std::string beyond = fmt::format("0x1p{}f", value_bits(to));
    const std::string lowest = kind_of(to) == DTypeKind::Signed ? fmt::format("-{}", beyond) : "0";
    return fmt::format("{0} != {0} ? 0 : {0} <= {1} ? {2} : {0} >= {3} ? {4} : ({5}){0}", operand,
                       lowest, least_value(to), beyond, greatest_value(to), type_name(to));
}

std::string bitcast(std::string_view operand, DType from, DType to) {
    if (from == to) return std::string(operand);
    if (is_float(from)) return fmt::format("bits_of_{}({})", type_name(from), operand);
    if (is_float(to)) return fmt::format("{}_from_bits({})", type_name(to), operand);
    return fmt::format("({})({})", type_name(to), operand);
}

std::string literal(std::uint64_t bits, DType dtype) {
    const bool is_wide = width_of(dtype) == 8;
    return bitcast(fmt::format("{:#x}{}", bits, is_wide ? "ul" : "u"), is_wide ? uint64 : uint32,
                   dtype);
}

std::string least_value(DType dtype) {
    switch (kind_of(dtype)) {
        case DTypeKind::Float: return fmt::format("-{}", greatest_value(dtype));
        case DTypeKind::Signed: return fmt::format("(-{} - 1)", greatest_value(dtype));
        default: return "0";
    }
}

std::string greatest_value(DType dtype) {
    if (dtype == bool_) return "1";
    if (dtype == float32) return "f32_from_bits(0x7F800000u)";
    if (dtype == float64) return "f64_from_bits(0x7FF0000000000000ul)";
    return fmt::format("({}){:#x}ul", type_name(dtype), UINT64_MAX >> (64 - value_bits(dtype)));
}

}  // namespace keel::kernels::source
