#include "backends/cpu/loops/codegen/translation.hpp"

#include "backends/cpu/loops/codegen/traced.hpp"
#include "backends/cpu/loops/polynomial_math.hpp"
#include "kernels/program.hpp"

#include <array>
#include <optional>
#include <vector>

namespace keel::cpu::codegen {
namespace {

using kernels::Opcode;

constexpr bool has_avx512 = vector_bytes == 64;

/// A number, or else a bool.
struct Value {
    Value() = default;
    Value(Symbol symbol) noexcept : number(symbol) {}
    template <typename T>
    Value(Traced<T> traced) noexcept : number(traced.symbol()) {}
    Value(const Condition& condition) noexcept : truth(condition) {}

    Symbol number;
    Condition truth;
};

using Operands = std::array<Value, 3>;
using Translated = std::optional<Value>;

Symbol rounded(Symbol x, Rounding rounding) {
    return Symbol::apply(VectorOp::Round, {x}, static_cast<std::uint64_t>(rounding));
}

template <std::floating_point T>
Translated translate_maths(Opcode opcode, Traced<T> x) {
    switch (opcode) {
        case Opcode::Exp: return math::exp(x);
        case Opcode::Rsqrt: return math::rsqrt(x);
        case Opcode::Tanh: return math::tanh(x);
        case Opcode::Erf: return math::erf(x);
        case Opcode::Log:
            // Otherwise it branches, to spare ordinary numbers the steps for the rare ones.
            if constexpr (has_avx512) return math::log(x);
            return std::nullopt;
        default: return std::nullopt;
    }
}

template <std::floating_point T>
Translated translate_own(Opcode opcode, Traced<T> a, Traced<T> b, Traced<T> c) {
    const Condition a_is_nan{Test::Unordered, a.symbol(), a.symbol()};
    switch (opcode) {
        case Opcode::Multiply: return a * b;
        case Opcode::Divide: return a / b;
        case Opcode::Fma: return multiply_add(a, b, c);
        case Opcode::Sqrt: return square_root(a);
        case Opcode::Abs: return math::abs(a);
        case Opcode::CopySign: return math::flip_sign(math::abs(a), math::sign_bit(b));
        case Opcode::Maximum: return select(a_is_nan, a, a.step(VectorOp::Max, b));
        case Opcode::Minimum: return select(a_is_nan, a, a.step(VectorOp::Min, b));
        case Opcode::Floor: return rounded(a.symbol(), Rounding::Down);
        case Opcode::Ceil: return rounded(a.symbol(), Rounding::Up);
        case Opcode::Trunc: return rounded(a.symbol(), Rounding::TowardZero);
        case Opcode::Round: return rounded(a.symbol(), Rounding::Nearest);
        default: return translate_maths(opcode, a);
    }
}

template <std::integral T>
Translated translate_own(Opcode opcode, Traced<T> a, Traced<T> b, Traced<T> /*c*/) {
    // AVX2 can neither multiply 64-bit lanes nor shift in their signs.
    constexpr bool is_complete = has_avx512 || sizeof(T) == 4;
    switch (opcode) {
        case Opcode::Multiply: return is_complete ? Translated(a * b) : std::nullopt;
        case Opcode::And: return a & b;
        case Opcode::Or: return a | b;
        case Opcode::Xor: return a ^ b;
        case Opcode::Not: return a ^ static_cast<T>(-1);
        case Opcode::ShiftLeft: return a << b;
        case Opcode::ShiftRight:
            return is_complete || std::is_unsigned_v<T> ? Translated(a >> b) : std::nullopt;
        case Opcode::Maximum: return select(b < a, a, b);
        case Opcode::Minimum: return select(a < b, a, b);
        default: return std::nullopt;
    }
}

template <typename T>
Translated translate_cast(Traced<T> a, DType to) {
    if (to == bool_) return !equal(a, T{0});
    if constexpr (std::integral<T>) {
        if (to != float32 && to != float64) return a;
        if (has_avx512 || std::same_as<T, std::int32_t>) {
            return a.step(std::is_signed_v<T> ? VectorOp::SignedToFloat
                                              : VectorOp::UnsignedToFloat);
        }
    }
    return std::nullopt;
}

template <typename T>
Translated translate_numbers(Opcode opcode, DType result, const Operands& operands) {
    const Traced<T> a(operands[0].number);
    const Traced<T> b(operands[1].number);
    const Traced<T> c(operands[2].number);
    switch (opcode) {
        case Opcode::Cast: return translate_cast(a, result);
        case Opcode::Bitcast: return a;
        case Opcode::Select: return select(operands[0].truth, b, c);
        case Opcode::Add: return a + b;
        case Opcode::Subtract: return a - b;
        case Opcode::Negative: return -a;
        case Opcode::Equal: return equal(a, b);
        case Opcode::NotEqual: return !equal(a, b);
        case Opcode::Less: return a < b;
        case Opcode::LessEqual: return a <= b;
        default: return translate_own(opcode, a, b, c);
    }
}

Symbol one_of(DType dtype) noexcept {
    if (dtype == float32) return Traced<float>(1.0F).symbol();
    return dtype == float64 ? Traced<double>(1.0).symbol() : Symbol::constant(1);
}

Translated translate_bools(Opcode opcode, DType result, const Operands& operands) {
    const Condition& a = operands[0].truth;
    const Condition& b = operands[1].truth;
    const Symbol no = Symbol::constant(0);
    const Symbol yes = Symbol::constant(1);
    const auto is_set = [&](Symbol flag) { return Condition{Test::IntEqual, flag, yes}; };
    switch (opcode) {
        case Opcode::Not: return !a;
        case Opcode::And: return is_set(a.choose(b.choose(yes, no), no));
        case Opcode::Or: return is_set(a.choose(yes, b.choose(yes, no)));
        case Opcode::Cast: return result == bool_ ? Value(a) : a.choose(one_of(result), no);
        default: return std::nullopt;
    }
}

Translated translate(Opcode opcode, DType operand, DType result, const Operands& operands) {
    switch (operand) {
        case bool_: return translate_bools(opcode, result, operands);
        case int32: return translate_numbers<std::int32_t>(opcode, result, operands);
        case int64: return translate_numbers<std::int64_t>(opcode, result, operands);
        case uint32: return translate_numbers<std::uint32_t>(opcode, result, operands);
        case uint64: return translate_numbers<std::uint64_t>(opcode, result, operands);
        case float32: return translate_numbers<float>(opcode, result, operands);
        case float64: return translate_numbers<double>(opcode, result, operands);
        default: return std::nullopt;
    }
}

}  // namespace

bool covers(Opcode opcode, DType operand, DType result) {
    VectorCode trial;
    Value any = Symbol::leaf(trial, VectorOp::Load, 0);
    any.truth = {Test::Equal, any.number, any.number};
    return translate(opcode, operand, result, {any, any, any}).has_value();
}

VectorCode translate(const Passage& passage) {
    VectorCode code;
    std::vector<Value> values;
    for (const kernels::Instruction& instruction : passage.code) {
        const auto [first, second, third] = instruction.operands;
        if (operands_of(instruction).empty()) {
            const bool is_load = instruction.opcode == Opcode::Load;
            values.emplace_back(
                Symbol::leaf(code, is_load ? VectorOp::Load : VectorOp::Broadcast, first));
        } else {
            const DType operand = passage.code[operands_of(instruction).back()].dtype;
            values.push_back(translate(instruction.opcode, operand, instruction.dtype,
                                       {values[first], values[second], values[third]})
                                 .value_or(Value()));
        }
    }
    for (const Passage::Store& store : passage.stores) {
        Symbol::apply(store.is_summed ? VectorOp::StoreSums : VectorOp::Store,
                      {values[store.value].number}, store.tile);
    }
    return code;
}

}  // namespace keel::cpu::codegen
