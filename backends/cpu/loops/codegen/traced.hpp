#pragma once

#include "backends/cpu/loops/codegen/vector_code.hpp"
#include "backends/cpu/loops/simd.hpp"
#include "backends/cpu/loops/vector_steps.hpp"

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

// A stand-in for Vector<T> that writes down what is done to it. So the maths functions are written
// once, and generated code takes exactly their steps.

namespace keel::cpu::codegen {

/// The result of a step, or a constant that becomes a step when it is first used.
class Symbol {
public:
    Symbol() = default;
    static Symbol constant(std::uint64_t bits) noexcept { return {nullptr, bits}; }

    /// Adds a step without operands, unless the code has it already.
    static Symbol leaf(VectorCode& code, VectorOp op, std::uint64_t detail) {
        const auto same = std::ranges::find_if(
            code, [&](const VectorStep& step) { return step.op == op && step.detail == detail; });
        const Symbol symbol(&code, static_cast<std::uint64_t>(same - code.begin()));
        if (same == code.end()) code.push_back({.op = op, .detail = detail});
        return symbol;
    }

    /// Adds a step to the code of its operands, which must not all be constants.
    static Symbol apply(VectorOp op, std::initializer_list<Symbol> operands,
                        std::uint64_t detail = 0) {
        VectorCode& code = *std::ranges::find_if(operands, &Symbol::code_)->code_;
        VectorStep step{.op = op, .detail = detail};
        for (Symbol operand : operands) {
            if (operand.code_ == nullptr) operand = leaf(code, VectorOp::Constant, operand.value_);
            step.operands[step.arity++] = static_cast<std::uint32_t>(operand.value_);
        }
        code.push_back(step);
        return {&code, code.size() - 1};
    }

private:
    Symbol(VectorCode* code, std::uint64_t value) noexcept : code_(code), value_(value) {}

    VectorCode* code_ = nullptr;
    std::uint64_t value_ = 0;  // The step's number, or without code the constant.
};

/// A comparison, which is made when something is chosen by it.
struct Condition {
    Test test = Test::Equal;
    Symbol left{};
    Symbol right{};
    bool is_negated = false;

    Condition operator!() const noexcept { return {test, left, right, !is_negated}; }

    Symbol choose(Symbol yes, Symbol no) const {
        return Symbol::apply(VectorOp::Choose,
                             {left, right, is_negated ? no : yes, is_negated ? yes : no},
                             static_cast<std::uint64_t>(test));
    }
};

template <typename T>
class Traced {
    using enum VectorOp;
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    static constexpr bool is_float = std::floating_point<T>;
    static constexpr Word top_bit = Word{1} << ((8 * sizeof(T)) - 1);

public:
    explicit Traced(Symbol symbol) noexcept : symbol_(symbol) {}
    Traced(T constant) noexcept : symbol_(Symbol::constant(std::bit_cast<Word>(constant))) {}
    /// Its lanes must all be the same.
    Traced(Vector<T> constant) noexcept : Traced(T{constant[0]}) {}
    /// Keeps the bits.
    template <typename Other>
    explicit Traced(Traced<Other> other) noexcept : symbol_(other.symbol()) {}

    Symbol symbol() const noexcept { return symbol_; }

    template <std::same_as<Traced>... More>
    Traced step(VectorOp op, More... more) const {
        return Traced(Symbol::apply(op, {symbol_, more.symbol_...}));
    }

    friend Traced operator+(Traced a, Traced b) { return a.step(is_float ? Add : IntAdd, b); }
    friend Traced operator-(Traced a, Traced b) {
        return a.step(is_float ? Subtract : IntSubtract, b);
    }
    friend Traced operator*(Traced a, Traced b) {
        return a.step(is_float ? Multiply : IntMultiply, b);
    }
    friend Traced operator/(Traced a, Traced b) { return a.step(Divide, b); }
    friend Traced operator-(Traced a) { return is_float ? a.with_top_bit_flipped() : T{0} - a; }

    friend Traced operator&(Traced a, Traced b) { return a.step(And, b); }
    friend Traced operator|(Traced a, Traced b) { return a.step(Or, b); }
    friend Traced operator^(Traced a, Traced b) { return a.step(Xor, b); }
    friend Traced operator<<(Traced a, Traced b) { return a.step(ShiftLeft, b); }
    friend Traced operator>>(Traced a, Traced b) {
        return a.step(std::is_signed_v<T> ? ShiftRightSigned : ShiftRight, b);
    }

    friend Condition operator<(Traced a, Traced b) {
        if constexpr (std::is_unsigned_v<T>) {
            a = a.with_top_bit_flipped();
            b = b.with_top_bit_flipped();
        }
        return {is_float ? Test::Less : Test::IntLess, a.symbol_, b.symbol_};
    }
    friend Condition operator<=(Traced a, Traced b) {
        return is_float ? Condition{Test::LessEqual, a.symbol_, b.symbol_} : !(b < a);
    }
    friend Condition operator>=(Traced a, Traced b) { return b <= a; }
    friend Condition equal(Traced a, Traced b) {
        return {is_float ? Test::Equal : Test::IntEqual, a.symbol_, b.symbol_};
    }

    // As in vector_steps.hpp.
    friend Traced select(const Condition& condition, Traced yes, Traced no) {
        return Traced(condition.choose(yes.symbol_, no.symbol_));
    }
    friend Traced multiply_add(Traced a, Traced b, Traced c) { return a.step(MultiplyAdd, b, c); }
    friend Traced at_most(Traced x, Traced high) { return high.step(Min, x); }
    friend Traced at_least(Traced x, Traced low) { return low.step(Max, x); }
    friend Traced square_root(Traced x) { return x.step(Sqrt); }
    friend Traced rough_rsqrt(Traced x) { return x.step(RoughRsqrt); }
    friend Traced scale(Traced x, Traced exponent) { return x.step(Scale, exponent); }
    friend Traced mantissa_of(Traced x) { return x.step(Mantissa); }
    friend Traced exponent_of(Traced x) { return x.step(Exponent); }

private:
    Traced with_top_bit_flipped() const { return step(Xor, Traced(Symbol::constant(top_bit))); }

    Symbol symbol_;
};

}  // namespace keel::cpu::codegen

template <std::floating_point T>
struct keel::cpu::math::RealTraits<keel::cpu::codegen::Traced<T>> {
    using Lane = T;
    using Bits = codegen::Traced<Word<T>>;
};
