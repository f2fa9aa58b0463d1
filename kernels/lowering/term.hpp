#pragma once

#include <keel/kernel.hpp>

// Writes scalar programs as C++ expressions: each operator appends one instruction.

namespace keel::kernels {

/// A value of a program in the making, in a primitive dtype.
class Term {
public:
    Term() noexcept = default;
    /// Appends the instruction.
    Term(Program& program, const Instruction& instruction);

    ValueId id() const noexcept { return id_; }
    DType dtype() const noexcept { return program_->code[id_].dtype; }

    /// The opcode on this value, and on those of the others that are not empty.
    Term apply(Opcode opcode, DType result, Term second, Term third) const;
    Term apply(Opcode opcode, DType result) const { return apply(opcode, result, {}, {}); }
    Term apply(Opcode opcode) const { return apply(opcode, dtype()); }
    Term cast(DType to) const { return apply(Opcode::Cast, to); }
    /// A constant of this value's dtype.
    Term literal(double number) const;

private:
    Program* program_ = nullptr;
    ValueId id_ = 0;
};

/// An operand that may be a number, which takes on the dtype of the other.
class TermOrNumber {
public:
    TermOrNumber(Term term) noexcept : term_(term), is_term_(true) {}
    TermOrNumber(double number) noexcept : number_(number) {}

    Term beside(const TermOrNumber& other) const {
        return is_term_ ? term_ : other.term_.literal(number_);
    }

private:
    Term term_;
    double number_ = 0;
    bool is_term_ = false;
};

/// At least one operand must be a Term, here and in all that follow.
Term apply(Opcode opcode, TermOrNumber a, TermOrNumber b);
Term select(Term condition, TermOrNumber a, TermOrNumber b);

// clang-format off
inline Term operator+(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Add, a, b); }
inline Term operator-(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Subtract, a, b); }
inline Term operator*(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Multiply, a, b); }
inline Term operator/(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Divide, a, b); }
inline Term operator&(TermOrNumber a, TermOrNumber b) { return apply(Opcode::And, a, b); }
inline Term operator|(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Or, a, b); }
inline Term operator<(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Less, a, b); }
inline Term operator>(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Less, b, a); }
inline Term equal(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Equal, a, b); }
inline Term copysign(TermOrNumber a, TermOrNumber b) { return apply(Opcode::CopySign, a, b); }
inline Term atan2(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Atan2, a, b); }
inline Term hypot(TermOrNumber a, TermOrNumber b) { return apply(Opcode::Hypot, a, b); }
inline Term operator-(Term a) { return a.apply(Opcode::Negative); }
inline Term operator!(Term a) { return a.apply(Opcode::Not); }
inline Term abs(Term a) { return a.apply(Opcode::Abs); }
inline Term sqrt(Term a) { return a.apply(Opcode::Sqrt); }
inline Term exp(Term a) { return a.apply(Opcode::Exp); }
inline Term log(Term a) { return a.apply(Opcode::Log); }
inline Term log1p(Term a) { return a.apply(Opcode::Log1p); }
inline Term sin(Term a) { return a.apply(Opcode::Sin); }
inline Term cos(Term a) { return a.apply(Opcode::Cos); }
// clang-format on

}  // namespace keel::kernels
