#include "kernels/lowering/term.hpp"

#include "base/failure.hpp"
#include "base/value.hpp"

#include <algorithm>
#include <limits>

namespace keel::kernels {

Term::Term(Program& program, const Instruction& instruction)
    : program_(&program), id_(static_cast<ValueId>(program.code.size())) {
    // The budget keeps graphs far smaller than this.
    if (id_ == std::numeric_limits<ValueId>::max()) {
        fail(StatusCode::Internal, "a lowered kernel has too many instructions");
    }
    program.code.push_back(instruction);
}

Term Term::apply(Opcode opcode, DType result, Term second, Term third) const {
    return {*program_, {opcode, result, {id_, second.id_, third.id_}}};
}

Term Term::literal(double number) const {
    std::vector<std::uint64_t>& literals = program_->literals;
    const std::uint64_t bits = Value::of(number).to(dtype()).bits;
    const auto place = static_cast<ValueId>(std::ranges::find(literals, bits) - literals.begin());
    if (place == literals.size()) literals.push_back(bits);
    return {*program_, {Opcode::Literal, dtype(), {place}}};
}

Term apply(Opcode opcode, TermOrNumber a, TermOrNumber b) {
    const Term first = a.beside(b);
    const bool compares = opcode >= Opcode::Equal && opcode <= Opcode::LessEqual;
    return first.apply(opcode, compares ? bool_ : first.dtype(), b.beside(a), {});
}

Term select(Term condition, TermOrNumber a, TermOrNumber b) {
    const Term first = a.beside(b);
    return condition.apply(Opcode::Select, first.dtype(), first, b.beside(a));
}

}  // namespace keel::kernels
